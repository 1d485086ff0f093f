"""A game seen from above, with both seats' flights laid over the one layout."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.scenarios.canvas import FAINT, FLOOR, INK, PAPER, SEAT_COLOURS, Canvas, paler
from arena.scenarios.formation.dimensions import ARRIVAL_RADIUS, DRONE_RADIUS, HALF_MAP, OBSTACLE_RADIUS
from arena.scenarios.formation.scenario import Shape

_SIZE = (560, 560)  # pixels
_TAIL = 2  # of an obstacle's latest positions: whole paths would hide everything else


def draw_from_above(
    drones: NDArray[np.float32],
    obstacles: NDArray[np.float32],
    target: NDArray[np.float32],
    seats: Sequence[int],
    shape: Shape,
) -> NDArray[np.uint8]:
    """`drones` is [ticks, seats, drones, 2] and `obstacles` is [ticks, obstacles, 2]."""
    corners = _on_floor(HALF_MAP * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]))
    canvas = Canvas(corners, azimuth=0, elevation=90, size=_SIZE)
    canvas.polygon(corners, FLOOR, FAINT)
    canvas.disc(_on_floor(target), float(ARRIVAL_RADIUS), PAPER, INK)
    for seat in reversed(seats):
        for path in _on_floor(drones[:, seat]).swapaxes(0, 1):
            canvas.line(path, paler(SEAT_COLOURS[seat]))
    for tail in _on_floor(obstacles[-_TAIL:]).swapaxes(0, 1):
        canvas.line(tail, FAINT)
        canvas.disc(tail[-1], float(OBSTACLE_RADIUS), INK)
    for seat in reversed(seats):  # seat 0 on top
        team, colour = _on_floor(drones[-1, seat]), SEAT_COLOURS[seat]
        canvas.line([*team, team[0]] if shape == "polygon" else team, colour)
        for position in team:
            canvas.disc(position, float(DRONE_RADIUS), colour)
    return canvas.pixels()


def _on_floor(points: ArrayLike) -> NDArray[np.float64]:
    """[..., 2] to [..., 3]"""
    return np.asarray(np.dot(points, np.eye(2, 3)))
