"""Where drones may fly. Every limit is measured at a drone's centre."""

from arena.physics.compiler import inline, subroutine
from arena.physics.contact import comes_within, falls_below, may_come_within, rises_above
from arena.physics.lanes import Block, get3
from arena.physics.quadrotor import SUBSTEP, position_at
from arena.physics.vector import ZERO, Vec3, dot
from arena.scenarios.volleyball.court import CEILING, MIN_DRONE_HEIGHT, MIN_TEAMMATE_DISTANCE, RUN_OFF
from arena.scenarios.volleyball.ruling import PLAY_ON, Ruling, against, earliest
from arena.scenarios.volleyball.scenario import Ending
from arena.scenarios.volleyball.state import Setup


@subroutine
def first_flying_fault(team: Block, seat: int, lane: int, setup: Setup) -> Ruling:
    """The earliest fault in the substep that this team has just flown."""
    ruling = PLAY_ON
    for drone in range(len(team)):
        start, end = position_at(team[drone], lane, ZERO), get3(team[drone].position, lane)
        if out_of_bounds(end, setup):
            strayed = min(
                rises_above(start.x, end.x, setup.half_length + RUN_OFF),
                rises_above(abs(start.y), abs(end.y), setup.half_width + RUN_OFF),
                rises_above(start.z, end.z, CEILING),
            )
            for at, ending in (
                (falls_below(start.z, end.z, MIN_DRONE_HEIGHT), Ending.DRONE_TOO_LOW),
                (falls_below(start.x, end.x, ZERO), Ending.DRONE_AT_NET),
                (strayed, Ending.DRONE_STRAYED),
            ):
                ruling = earliest(ruling, against(seat, ending, at, drone))
        for mate in range(drone):
            if crowded(team[drone], team[mate], lane):
                apart = start - position_at(team[mate], lane, ZERO)
                at = comes_within(apart, end - get3(team[mate].position, lane), MIN_TEAMMATE_DISTANCE)
                culprit = drone if _closes_faster(team[drone], team[mate], lane, apart) else mate
                ruling = earliest(ruling, against(seat, Ending.DRONES_TOO_CLOSE, at, culprit))
    return ruling


@inline
def out_of_bounds(position: Vec3, setup: Setup) -> bool:
    along = (position.x < ZERO) | (position.x > setup.half_length + RUN_OFF)
    across = abs(position.y) > setup.half_width + RUN_OFF
    return bool(along | across | (position.z < MIN_DRONE_HEIGHT) | (position.z > CEILING))


@inline
def crowded(drone: Block, mate: Block, lane: int) -> bool:
    """Whether the two may have come too close in this substep."""
    move = SUBSTEP * (get3(drone.velocity, lane) - get3(mate.velocity, lane))
    return may_come_within(get3(drone.position, lane) - get3(mate.position, lane), move, MIN_TEAMMATE_DISTANCE)


@inline
def _closes_faster(drone: Block, mate: Block, lane: int, apart: Vec3) -> bool:
    return bool(dot(get3(drone.velocity, lane) + get3(mate.velocity, lane), apart) < ZERO)
