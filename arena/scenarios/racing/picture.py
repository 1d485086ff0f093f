"""A heat, seen from above and to one side."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.scenarios.canvas import FAINT, FLOOR, INK, SEAT_COLOURS, Canvas, paler
from arena.scenarios.racing.measures import BAR_WIDTH
from arena.scenarios.scenario import Arrays

_Table: TypeAlias = tuple[tuple[float, ...], ...]

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_DRONE_RADIUS = 0.4  # m: twice life size
_APRON = 2  # m of ground around the track


def draw(poses: Arrays, scenery: Arrays, seats: Sequence[int], gate_opening: float) -> NDArray[np.uint8]:
    gates = np.hstack([scenery["gate_position"], scenery["gate_heading"]])[: int(scenery["gate_count"])]
    canvas = _track(_frozen(gates), _frozen(poses["position"][0]), gate_opening).copy()
    for seat in reversed(seats):  # seat 0 on top
        trail, colour = poses["position"][:, seat], SEAT_COLOURS[seat]
        canvas.line(trail, paler(colour), 1.5)
        canvas.disc(trail[-1] * (1, 1, 0), _DRONE_RADIUS / 2, FAINT)
        canvas.drone(trail[-1], poses["attitude"][-1, seat], _DRONE_RADIUS, colour)
    return canvas.pixels()


@lru_cache(maxsize=4)
def _track(gates: _Table, starts: _Table, gate_opening: float) -> Canvas:
    """It is most of the work, and the same in every picture of a heat. A gate is its centre and then its heading."""
    centres, headings = np.hsplit(np.array(gates), [3])
    half = (gate_opening + float(BAR_WIDTH)) / 2
    lefts = np.stack([-headings[:, 1], headings[:, 0], np.zeros(len(gates))], axis=1)
    frames = centres[:, None] + half * (_SQUARE[:, :1] * lefts[:, None] + _SQUARE[:, 1:] * (0, 0, 1))
    frames[..., 2] = frames[..., 2].clip(0)

    places = np.concatenate([centres, np.array(starts)])[:, :2]
    low, high = places.min(axis=0) - _APRON, places.max(axis=0) + _APRON
    ground = np.pad(np.where(_SQUARE > 0, high, low), ((0, 0), (0, 1)))
    lengthways = 0 if high[0] - low[0] >= high[1] - low[1] else 90
    canvas = Canvas(np.concatenate([ground, *frames]), azimuth=lengthways - 25, elevation=35)

    canvas.polygon(ground, FLOOR)
    for frame in frames:
        for corner in frame[:2]:
            canvas.line([corner, corner * (1, 1, 0)], FAINT)
    for number, frame in enumerate(frames, 1):
        canvas.polygon(frame, None, INK, width=2)
        canvas.label(frame[2:].mean(axis=0) + np.array([0, 0, 0.3]), str(number))
    return canvas


def _frozen(rows: NDArray[np.float32]) -> _Table:
    return tuple(map(tuple, rows.tolist()))
