"""What is read from rallies: observations, poses and shaped rewards, each in the order that the scenario declares."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel
from arena.physics.lanes import LANES, Block, blocks_for, get3, get4, live_lanes
from arena.physics.vector import ONE, ZERO, Vec3, canonical, f32, norm
from arena.scenarios.kernels import Packed, put, put_pose
from arena.scenarios.volleyball.scenario import (
    BALL_REWARD,
    FAULT_PENALTY,
    POSE_STEP,
    POST_REWARD,
    RESULT_REWARD,
    TOUCH_REWARD,
)
from arena.scenarios.volleyball.state import (
    clock,
    get_ball,
    may_touch,
    read_setup,
    reframe,
    reframe_attitude,
    reframe_ball,
)

_MOTION = 14  # values for each drone of either team: position, attitude, velocity, body rates, may_touch
_POSE_SCALE = f32(1 / POSE_STEP)


@kernel
def observe(rallies: Block, drones: Block, seat: int, setups: Packed, out: NDArray[np.float32]) -> None:
    n, setup = drones.shape[2], read_setup(setups)
    for block in range(blocks_for(len(out))):
        rally, rows = rallies[block], out[block * LANES : block * LANES + live_lanes(len(out), block)]
        for across in range(2):  # the seat's own team, then the one across the net
            first = across * n * _MOTION
            for index in range(n):
                drone = drones[block, seat ^ across, index]
                for lane in range(len(rows)):
                    row = rows[lane]
                    put(row, first + 3 * index, reframe(get3(drone.position, lane), across))
                    attitude = canonical(get4(drone.attitude, lane))  # in its own frame: no flips in level flight
                    put(row, first + 3 * n + 4 * index, reframe_attitude(attitude, across))
                    put(row, first + 7 * n + 3 * index, reframe(get3(drone.velocity, lane), across))
                    put(row, first + 10 * n + 3 * index, get3(drone.body_rates, lane))
                    put(row, first + 13 * n + index, (f32(may_touch(rally, lane, seat ^ across, index, setup)),))
                    if not across:
                        put(row, 2 * n * _MOTION + 4 * index, get4(drone.rotor_thrust, lane))
        first = n * (2 * _MOTION + 4)
        for lane in range(len(rows)):
            ball, time = reframe_ball(get_ball(rally, lane), seat), clock(rally, lane, ZERO)
            possession, crossings = f32(rally.holder[lane] == seat), f32(rally.crossings[lane])
            put(rows[lane], first, ball.position)
            put(rows[lane], first + 3, ball.velocity)
            put(rows[lane], first + 6, (possession, f32(crossings == ZERO), f32(rally.touches[lane]), crossings))
            put(rows[lane], first + 10, (time - rally.possession_began[lane], time))


@kernel
def pose(rallies: Block, drones: Block, out: NDArray[np.int16]) -> None:
    """In seat 0's frame."""
    n = drones.shape[2]
    for block in range(blocks_for(len(out))):
        rows = out[block * LANES : block * LANES + live_lanes(len(out), block)]
        for lane in range(len(rows)):
            put_pose(rows[lane], 0, get3(rallies[block].ball_position, lane), _POSE_SCALE)
        for seat in range(2):
            for index in range(n):
                drone, slot = drones[block, seat, index], seat * n + index
                for lane in range(len(rows)):
                    put_pose(rows[lane], 3 + 3 * slot, reframe(get3(drone.position, lane), seat), _POSE_SCALE)
                    attitude = reframe_attitude(get4(drone.attitude, lane), seat)
                    put_pose(rows[lane], 3 + 6 * n + 4 * slot, attitude, _POSE_SCALE)


@kernel
def reward(rallies: Block, drones: Block, posts: NDArray[np.float32], setups: Packed, out: NDArray[np.float32]) -> None:
    setup = read_setup(setups)
    for row in range(len(out)):
        rally, lane = rallies[row // LANES], row % LANES
        for seat in range(2):
            won, lost = rally.winner[lane] == seat, rally.winner[lane] == 1 - seat
            ball = reframe(get3(rally.ball_position, lane), seat)
            for index in range(drones.shape[2]):
                position = get3(drones[row // LANES, seat, index].position, lane)
                terms = (
                    f32(RESULT_REWARD) * (f32(won) - f32(lost)),
                    f32(TOUCH_REWARD) * f32(rally.touches_this_tick[seat, lane]),
                    f32(-FAULT_PENALTY) if lost and rally.culprit[lane] == index else ZERO,
                    f32(BALL_REWARD) * _closeness(ball, position)
                    if may_touch(rally, lane, seat, index, setup)
                    else ZERO,
                    f32(POST_REWARD) * _closeness(get3(posts, index), position),
                )
                put(out[row, seat, index], 0, terms)


@inline
def _closeness(a: Vec3, b: Vec3) -> f32:
    return ONE / (ONE + norm(a - b))
