"""What is read from games: observations, poses and shaped rewards, each in the order that the scenario declares."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel, macro, subroutine
from arena.physics.elementary import RADIANS
from arena.physics.lanes import LANES, Block, blocks_for, live_lanes
from arena.physics.plane import Vec2, get2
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
    """A row is written in parts, each from the top of the sheet, which then stays in the nearest cache."""
    n, m = drones.shape[2], obstacles.shape[1]
    view = (out.shape[1] - (6 * n + 4 * m + 4)) // n  # the width of a drone's `paper_view`, or 0
    for block in range(blocks_for(len(out))):
        layout, team, rows = layouts[block], drones[block, seat], out[block * LANES : (block + 1) * LANES]
        if view:
            locate_centre(team, surveys[0])
            for index in range(n):
                _put_paper_view(sheet, layout, team, index, obstacles[block], surveys[0].centre)
                rows = _turn(sheet, view, rows)
        _put_team(sheet, team, slots)
        rows = _turn(sheet, 6 * n, rows)
        for index, obstacle in enumerate(obstacles[block]):
            _put_point(sheet[2 * index :], obstacle.position)
        rows = _turn(sheet, 2 * m, rows)
        for index, obstacle in enumerate(obstacles[block]):
            _put_point(sheet[2 * index :], obstacle.velocity)
        _put_progress(sheet[2 * m :], layout, flights[block, seat])
        write_rows(sheet, rows)


@macro
def _turn(sheet: Sheet, width: int, rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Fill the first `width` columns of the rows, and return the rest."""
    write_rows(sheet, rows[:, :width])
    return rows[:, width:]


@subroutine
def _put_team(sheet: Sheet, team: Block, slots: NDArray[np.float32]) -> None:
    n = len(team)
    for index, drone in enumerate(team):
        _put_point(sheet[2 * index :], drone.position)
        _put_point(sheet[2 * (n + index) :], drone.velocity)
        _put_everywhere(sheet[2 * (2 * n + index) :], get2(slots, index))


@subroutine
def _put_progress(sheet: Sheet, layout: Block, flight: Block) -> None:
    _put_point(sheet, layout.target)
    for lane in range(LANES):
        sheet[2, lane], sheet[3, lane] = is_flying(flight, lane), TICK * f32(layout.ticks[lane])


@subroutine
def _put_paper_view(sheet: Sheet, layout: Block, team: Block, index: int, obstacles: Block, centre: Points) -> None:
    n, drone = len(team), team[index]
    _put_point(sheet, drone.position)
    _put_point(sheet[2:], drone.velocity)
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
def _put_everywhere(sheet: Sheet, point: Vec2) -> None:
    for axis in range(2):
        for lane in range(sheet.shape[1]):
            sheet[axis, lane] = point[axis]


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
    for block in range(blocks_for(len(out))):
        for seat in range(2):
            for drone in range(out.shape[2]):
                write_rows(flights[block, seat].reward[:], out[block * LANES : (block + 1) * LANES, seat, drone])
