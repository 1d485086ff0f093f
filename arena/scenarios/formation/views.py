"""What is read from games: observations, poses and shaped rewards, each in the order that the scenario declares."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel, subroutine
from arena.physics.lanes import LANES, Block, blocks_for, live_lanes
from arena.physics.vector import f32
from arena.scenarios.formation.dimensions import TICK
from arena.scenarios.formation.plane import Vec2, get2
from arena.scenarios.formation.scenario import POSE_STEP
from arena.scenarios.formation.state import Status
from arena.scenarios.formation.survey import heading_error, locate_centre
from arena.scenarios.kernels import put, put_pose

_POSE_SCALE = f32(1 / POSE_STEP)
_RADIANS = f32(np.pi / 180)


@kernel
def observe(
    layouts: Block,
    obstacles: Block,
    flights: Block,
    drones: Block,
    seat: int,
    slots: NDArray[np.float32],
    surveys: Block,
    angles: NDArray[np.float32],  # working space, [drones, LANES]
    out: NDArray[np.float32],
) -> None:
    n, m, survey = drones.shape[2], obstacles.shape[1], surveys[0]
    view_size = 9 + 2 * (n - 1) + 2 * m
    own, shared = n * view_size, n * (view_size + 6)  # the columns of `position` and `obstacle_position`
    for block in range(blocks_for(len(out))):
        layout, team = layouts[block], drones[block, seat]
        locate_centre(team, survey)
        for index in range(n):
            for lane in range(LANES):
                course = get2(layout.target, lane) - get2(survey.centre, lane)
                angles[index, lane] = _RADIANS * heading_error(get2(team[index].velocity, lane), course)
        for lane in range(live_lanes(len(out), block)):
            row, target, centre = out[block * LANES + lane], get2(layout.target, lane), get2(survey.centre, lane)
            for index in range(m):
                put(row, shared + 2 * index, get2(obstacles[block, index].position, lane))
                put(row, shared + 2 * (m + index), get2(obstacles[block, index].velocity, lane))
            flying = f32(flights[block, seat].status[lane] == Status.FLYING.value)
            put(row, shared + 4 * m, (target.x, target.y, flying, TICK * f32(layout.ticks[lane])))
            for index in range(n):
                position, velocity = get2(team[index].position, lane), get2(team[index].velocity, lane)
                put(row, own + 2 * index, position)
                put(row, own + 2 * (n + index), velocity)
                put(row, own + 2 * (2 * n + index), get2(slots, index))
                view = row[index * view_size : (index + 1) * view_size]
                put(view, 0, position)
                put(view, 2, velocity)
                put(view, 4, target - position)
                for step in range(1, n):
                    mate = index + step if index + step < n else index + step - n
                    put(view, 4 + 2 * step, get2(team[mate].position, lane) - position)
                put(view, 4 + 2 * n, centre - position)
                _put_offsets(view[6 + 2 * n :], row[shared : shared + 2 * m], position)
                put(view, view_size - 1, (angles[index, lane],))


@inline
def _put_offsets(out: NDArray[np.float32], points: NDArray[np.float32], origin: Vec2) -> None:
    """Both arrays hold x and y by turns."""
    for index in range(len(points)):
        out[index] = points[index] - (origin.y if index & 1 else origin.x)


@kernel
def pose(obstacles: Block, drones: Block, out: NDArray[np.int16]) -> None:
    n = drones.shape[2]
    for block in range(blocks_for(len(out))):
        rows = out[block * LANES : block * LANES + live_lanes(len(out), block)]
        for seat in range(2):
            _put_positions(rows, 2 * n * seat, drones[block, seat])
        _put_positions(rows, 4 * n, obstacles[block])


@subroutine
def _put_positions(rows: NDArray[np.int16], column: int, bodies: Block) -> None:
    for index in range(len(bodies)):
        for lane in range(len(rows)):
            put_pose(rows[lane], column + 2 * index, get2(bodies[index].position, lane), _POSE_SCALE)


@kernel
def reward(flights: Block, out: NDArray[np.float32]) -> None:
    for row in range(len(out)):
        for seat in range(2):
            terms = flights[row // LANES, seat].reward
            for drone in range(out.shape[2]):
                for term in range(len(terms)):
                    out[row, seat, drone, term] = terms[term, row % LANES]
