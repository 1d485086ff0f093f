"""Poses and shaped rewards, each in the order that the scenario declares."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.lanes import LANES, Block, blocks_for, get3, get4, live_lanes
from arena.physics.vector import ZERO, f32, lesser
from arena.scenarios.kernels import put, put_pose
from arena.scenarios.racing.scenario import ATTITUDE_STEP
from arena.scenarios.racing.state import (
    Blocks,
    block_of,
    gates_passed,
)
from arena.scenarios.racing.terms import CRASH_PENALTY, CRASHES, GATE_REWARD, PROGRESS_REWARD, TICK_PENALTY, Event

_ATTITUDE_SCALE = f32(1 / ATTITUDE_STEP)


@kernel
def pose(blocks: Blocks, steps_per_metre: f32, out: NDArray[np.int16]) -> None:
    for block in range(blocks_for(len(out))):
        race, rows = block_of(blocks, block), out[block * LANES : block * LANES + live_lanes(len(out), block)]
        for seat in range(2):
            drone = race.drones[seat]
            for lane in range(len(rows)):
                put_pose(rows[lane], 3 * seat, get3(drone.position, lane), steps_per_metre)
                put_pose(rows[lane], 6 + 4 * seat, get4(drone.attitude, lane), _ATTITUDE_SCALE)
                rows[lane, 14 + seat] = gates_passed(race.heat, race.runs[seat], lane)


@kernel
def reward(runs: Block, jerk_penalty: f32, jerk_clip: f32, out: NDArray[np.float32]) -> None:
    for row in range(len(out)):
        for seat in range(2):
            run, lane = runs[row // LANES, seat], row % LANES
            stop, raced = run.stop[lane], f32(run.raced[lane])
            crashed = stop in CRASHES or stop == Event.DISQUALIFIED.value
            terms = (
                f32(PROGRESS_REWARD) * run.gained[lane],
                f32(GATE_REWARD) * f32(run.new_gates[lane]),
                ZERO - f32(CRASH_PENALTY) * raced * f32(crashed),
                ZERO - f32(TICK_PENALTY) * raced,
                ZERO - jerk_penalty * lesser(run.jerk[lane], jerk_clip),
            )
            put(out[row, seat, 0], 0, terms)
