"""What is read from games: observations, poses and shaped rewards, each in the order that the scenario declares."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel, subroutine
from arena.physics.elementary import RADIANS
from arena.physics.lanes import LANES, Block, blocks_for, live_lanes
from arena.physics.plane import get2
from arena.physics.transpose import write_rows
from arena.physics.vector import f32
from arena.scenarios.formation.dimensions import TICK
from arena.scenarios.formation.scenario import POSE_STEP
from arena.scenarios.formation.state import is_flying
from arena.scenarios.formation.survey import heading_error, locate_centre
from arena.scenarios.kernels import put_pose

Sheet: TypeAlias = NDArray[np.float32]  # [state_size, LANES]: working space for one block's observations
Points: TypeAlias = NDArray[np.float32]  # [2, LANES]

_POSE_SCALE = f32(1 / POSE_STEP)


@kernel
def observe(
    layouts: Block,
    obstacles: Block,
    flights: Block,
    drones: Block,
    seat: int,
    slots: NDArray[np.float32],
    surveys: Block,
    sheet: Sheet,
    out: NDArray[np.float32],
) -> None:
    n, m = drones.shape[2], obstacles.shape[1]
    first = len(sheet) - (6 * n + 4 * m + 4)  # the column of `position`, after `paper_view` if there is one
    for index in range(n):
        for axis in range(2):
            for lane in range(LANES):
                sheet[first + 4 * n + 2 * index + axis, lane] = slots[axis, index]
    for block in range(blocks_for(len(out))):
        layout, team = layouts[block], drones[block, seat]
        if first:
            locate_centre(team, surveys[0])
            for index in range(n):
                _put_paper_view(sheet[index * first // n :], layout, team, index, obstacles[block], surveys[0].centre)
        _put_motion(sheet[first:], team)
        _put_motion(sheet[first + 6 * n :], obstacles[block])
        _put_point(sheet[-4:], layout.target)
        for lane in range(LANES):
            sheet[-2, lane], sheet[-1, lane] = is_flying(flights[block, seat], lane), TICK * f32(layout.ticks[lane])
        write_rows(sheet, out[block * LANES : block * LANES + live_lanes(len(out), block)])


@subroutine
def _put_motion(sheet: Sheet, bodies: Block) -> None:
    for index, body in enumerate(bodies):
        _put_point(sheet[2 * index :], body.position)
        _put_point(sheet[2 * (len(bodies) + index) :], body.velocity)


@subroutine
def _put_paper_view(sheet: Sheet, layout: Block, team: Block, index: int, obstacles: Block, centre: Points) -> None:
    n, drone = len(team), team[index]
    _put_motion(sheet, team[index : index + 1])
    _put_offset(sheet[4:], drone.position, layout.target)
    for step in range(1, n):
        _put_offset(sheet[4 + 2 * step :], drone.position, team[(index + step) % n].position)
    _put_offset(sheet[4 + 2 * n :], drone.position, centre)
    for other, obstacle in enumerate(obstacles):
        _put_offset(sheet[6 + 2 * (n + other) :], drone.position, obstacle.position)
    angles = sheet[6 + 2 * (n + len(obstacles))]
    for lane in range(LANES):
        course = get2(layout.target, lane) - get2(centre, lane)
        angles[lane] = RADIANS * heading_error(get2(drone.velocity, lane), course)


# These vectorise only with one axis to a loop, and with a count of lanes that the compiler cannot unroll.


@inline
def _put_point(sheet: Sheet, point: Points) -> None:
    for axis in range(2):
        for lane in range(sheet.shape[1]):
            sheet[axis, lane] = point[axis, lane]


@inline
def _put_offset(sheet: Sheet, origin: Points, point: Points) -> None:
    for axis in range(2):
        for lane in range(sheet.shape[1]):
            sheet[axis, lane] = point[axis, lane] - origin[axis, lane]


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
