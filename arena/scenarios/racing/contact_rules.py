"""Contact between the two drones: when it counts, and whose fault it is."""

from enum import IntEnum

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.contact import NEVER, comes_within
from arena.physics.lanes import Block, get3
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, dot, f32, norm
from arena.scenarios.racing.measures import DRONE_RADIUS
from arena.scenarios.racing.state import RACING, Moment, Race, gates_passed, position_at, velocity_at

_TOUCHING = TWO * DRONE_RADIUS  # m, between centres
_PARTED = f32(1)  # m
_SLOW = f32(2)  # m/s: a slower drone cannot be touched, so parking in a gate wins nothing
_AT_THE_GATE = f32(2)  # m: nor can one that is a gate behind and farther from it, which has cut across to lie in wait
_CLEARLY_FASTER = f32(1)  # m/s
_CLEARLY_BEHIND = f32(0.2)  # m


class Fault(IntEnum):
    SWERVED = 0
    RAMMED = 1
    CHASED = 2
    NONE = 3


@inline
def may_touch(race: Race, traces: Block, lane: int) -> bool:
    """A cheap test: never false if contact, or the end of an excused one, is possible in this tick."""
    near = True
    for axis in range(3):
        gap = abs(traces[0].middle[axis, lane] - traces[1].middle[axis, lane])
        near &= gap <= _TOUCHING + traces[0].reach[axis, lane] + traces[1].reach[axis, lane]
    return bool(race.runs[0].raced[lane] & race.runs[1].raced[lane] & (near | race.heat.excused[lane]))


@inline
def first_contact(race: Race, traces: Block, lane: int, substep: int) -> f32:
    """When in the substep the drones touch, if that counts."""
    heat, first, second = race.heat, race.runs[0], race.runs[1]
    if heat.excused[lane] or first.stop[lane] != RACING or second.stop[lane] != RACING:
        return NEVER
    lead = gates_passed(heat, first, lane) - gates_passed(heat, second, lane)
    behind = int(lead > 0)
    to_go = norm(get3(race.runs[behind].aim, lane) - get3(traces[behind].path[substep], lane))
    if abs(lead) > 1 or (lead and to_go > _AT_THE_GATE):
        return NEVER
    for trace in traces:
        if norm(velocity_at(trace, lane, Moment(substep, ZERO))) < _SLOW:
            return NEVER
    return comes_within(_separation(traces, lane, substep), _separation(traces, lane, substep + 1), _TOUCHING)


@inline
def forget_excuse(race: Race, traces: Block, lane: int, substep: int) -> None:
    """Once the drones have parted, by the end of this substep."""
    if race.runs[0].stop[lane] == race.runs[1].stop[lane] == RACING:
        race.heat.excused[lane] &= norm(_separation(traces, lane, substep + 1)) < _PARTED


@subroutine
def at_fault(race: Race, traces: Block, lane: int, moment: Moment) -> tuple[int, int]:
    """The seat, or NOBODY, and the Fault. Swapping the seats changes only signs, so it swaps the answer exactly."""
    a, b = position_at(traces[0], lane, moment), position_at(traces[1], lane, moment)
    velocity_a, velocity_b = velocity_at(traces[0], lane, moment), velocity_at(traces[1], lane, moment)
    lead = gates_passed(race.heat, race.runs[0], lane) - gates_passed(race.heat, race.runs[1], lane)
    gate = get3(race.runs[int(lead > 0)].aim, lane)  # that of the one behind

    line, closing = _unit(gate - HALF * (a + b)), velocity_a - velocity_b
    if norm(_across(line, closing)) > abs(dot(line, closing)):
        excess = norm(_across(line, velocity_a)) - norm(_across(line, velocity_b))
        # Not on to the other rules: by those, a drone just ahead could lean on its rival and have it blamed.
        return (
            (int(excess < ZERO), Fault.SWERVED.value) if abs(excess) > _CLEARLY_FASTER else (NOBODY, Fault.NONE.value)
        )

    excess = dot(velocity_a + velocity_b, _unit(b - a))  # a's speed toward b, less b's toward a
    if abs(excess) > _CLEARLY_FASTER:
        return int(excess < ZERO), Fault.RAMMED.value

    if lead:
        return int(lead > 0), Fault.CHASED.value
    excess = norm(gate - a) - norm(gate - b)
    if abs(excess) >= _CLEARLY_BEHIND:
        return int(excess < ZERO), Fault.CHASED.value
    return NOBODY, Fault.NONE.value


@inline
def _separation(traces: Block, lane: int, point: int) -> Vec3:
    return get3(traces[0].path[point], lane) - get3(traces[1].path[point], lane)


@inline
def _unit(v: Vec3) -> Vec3:
    """Zero for zero."""
    length = norm(v)
    return (ONE / length if length > ZERO else ZERO) * v


@inline
def _across(line: Vec3, v: Vec3) -> Vec3:
    return v - dot(line, v) * line
