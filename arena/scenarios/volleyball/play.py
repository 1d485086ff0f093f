"""Starting rallies and stepping them.

Flight and a few cheap tests run over all of a block's lanes at once. Only the lanes that the tests flag, a few in a
hundred, go to the scalar rules.
"""

import numpy as np
from numpy.typing import NDArray

from arena.outcome import NOBODY, Events
from arena.physics.compiler import kernel, subroutine
from arena.physics.contact import NEVER
from arena.physics.lanes import LANES, Block, Rows, blocks_for, get3, live_lanes, padded
from arena.physics.quadrotor import SUBSTEP, SUBSTEPS, fly, place
from arena.physics.random import jitter3
from arena.physics.vector import ZERO, Vec3, vec3
from arena.scenarios.kernels import Log, Packed, take_commands
from arena.scenarios.volleyball.ball_rules import ball_may_be_judged, begin_possession, follow_ball
from arena.scenarios.volleyball.drone_rules import crowded, first_flying_fault, out_of_bounds
from arena.scenarios.volleyball.ruling import PLAY_ON, earliest, record
from arena.scenarios.volleyball.scenario import Event
from arena.scenarios.volleyball.state import (
    IRIS,
    UNDECIDED,
    Ball,
    Setup,
    clock,
    coast,
    get_ball,
    read_setup,
    reframe_ball,
    set_ball,
)
from arena.scenarios.volleyball.touch_rules import near_ball

_POST_SPREAD = vec3(0.25, 0.25, 0.1)  # m
_TOSS_SPREAD = vec3(0.1, 0.1, 0.1)  # m, and m/s
_BALL, _FLYING = 1, 2  # flags, for the rules that may apply


@kernel
def start(
    rallies: Block,
    drones: Block,
    rows: Rows,
    seeds: NDArray[np.uint64],
    servers: NDArray[np.uint8],
    posts: NDArray[np.float32],  # [3, drones]
    setups: Packed,
) -> None:
    """The rows must be zeroed. Draws go by who serves and not by seat, so either seat can get the same rally."""
    setup = read_setup(setups)
    for index, row in enumerate(rows):
        rally, teams, lane = rallies[row // LANES], drones[row // LANES], row % LANES
        seed, server = seeds[index], int(servers[index])
        for seat in range(2):
            for drone in range(teams.shape[1]):
                offset = jitter3(seed, 2 + 2 * drone + (seat ^ server), _POST_SPREAD)
                place(IRIS, teams[seat, drone], lane, get3(posts, drone) + offset)
        above = get3(teams[server, setup.serving_drone].position, lane) + Vec3(ZERO, ZERO, setup.toss_height)
        toss = Ball(above + jitter3(seed, 0, _TOSS_SPREAD), jitter3(seed, 1, _TOSS_SPREAD))
        set_ball(rally, lane, reframe_ball(toss, server))
        rally.server[lane], rally.last_toucher[lane] = server, server
        rally.winner[lane], rally.culprit[lane] = UNDECIDED, NOBODY
        begin_possession(rally, lane, server, ZERO)


@kernel
def step(
    rallies: Block, drones: Block, actions: NDArray[np.int16], setups: Packed, events: Events, length: NDArray[np.intp]
) -> None:
    count, setup = actions.shape[1], read_setup(setups)
    for block in range(blocks_for(count)):
        rally, teams, first, lanes = rallies[block], drones[block], block * LANES, live_lanes(count, block)
        for seat in range(2):
            for drone in range(teams.shape[1]):
                take_commands(teams[seat, drone].command, actions[seat, first : first + lanes], drone)
            for lane in range(lanes):
                rally.touches_this_tick[seat, lane] = 0
        for _ in range(SUBSTEPS):
            _fly_and_flag(rally, teams, padded(lanes), setup)
            for lane in range(lanes):
                if rally.needs_referee[lane]:
                    _referee(rally, teams, lane, setup, Log(events, length, first + lane))
            for lane in range(padded(lanes)):
                rally.substeps[lane] += 1


@subroutine
def _fly_and_flag(rally: Block, teams: Block, lanes: int, setup: Setup) -> None:
    """Fly every drone one substep, and the ball wherever nothing can happen. Flag the other lanes."""
    flags = rally.needs_referee
    for lane in range(lanes):
        flags[lane] = _BALL * ball_may_be_judged(rally, lane, coast(get_ball(rally, lane), SUBSTEP))
    for seat in range(2):
        for index in range(teams.shape[1]):
            drone = teams[seat, index]
            if setup.direct_rotors:  # outside the loops, so that each is free of branches
                for lane in range(lanes):
                    fly(IRIS, drone, lane, True)
            else:
                for lane in range(lanes):
                    fly(IRIS, drone, lane, False)
            for lane in range(lanes):
                ball = reframe_ball(coast(get_ball(rally, lane), SUBSTEP), seat)
                flags[lane] |= _BALL * near_ball(drone, lane, ball)
                flags[lane] |= _FLYING * out_of_bounds(get3(drone.position, lane), setup)
            for mate in range(index):
                for lane in range(lanes):
                    flags[lane] |= _FLYING * crowded(drone, teams[seat, mate], lane)
    for lane in range(lanes):
        in_play = rally.winner[lane] == UNDECIDED  # a decided rally's ball stays where it was ruled on
        set_ball(rally, lane, coast(get_ball(rally, lane), SUBSTEP if in_play & (flags[lane] == 0) else ZERO))
        flags[lane] = flags[lane] if in_play else 0


@subroutine
def _referee(rally: Block, teams: Block, lane: int, setup: Setup, log: Log) -> None:
    faults = PLAY_ON
    if rally.needs_referee[lane] & _FLYING:
        for seat in range(2):
            faults = earliest(faults, first_flying_fault(teams[seat], seat, lane, setup))
    rally.needs_referee[lane] = 0  # so that a state's checksum does not depend on how tight the cheap tests are
    ruling = follow_ball(rally, teams, lane, setup, log, faults)
    if ruling.at != NEVER:
        rally.winner[lane], rally.culprit[lane] = ruling.winner, ruling.culprit
        time = clock(rally, lane, ruling.at)
        record(log, Event.RULING, time, ruling.winner, ruling.culprit, ruling.ending, get_ball(rally, lane))
