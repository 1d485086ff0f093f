"""A rally, seen from a corner of the hall. Seat 0's half is on the right."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from arena.scenarios.canvas import FAINT, INK, SEAT_COLOURS, Canvas, paler
from arena.scenarios.scenario import Arrays
from arena.scenarios.volleyball.court import BALL_RADIUS, COURTS, DRONE_RADIUS, NET_HEIGHT, Court

_AZIMUTH, _ELEVATION = 18, 20  # degrees
_BALL_COLOUR = (240, 190, 30)
_BALL_TRAIL, _DRONE_TRAIL = 40, 15  # ticks
_HEADROOM = 3.5  # m more than the toss: room for most sets, though not for a high lob
_MARGIN = 0.8  # m beyond the end lines
_NET_BAND = 1  # m: the rules' net reaches the floor, but drawn so it would hide the play
_CIRCLE = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.linspace(0, 2 * np.pi, 20, endpoint=False)])


def draw(poses: Arrays) -> NDArray[np.uint8]:
    ball, positions, attitudes = poses["ball_position"], poses["position"], poses["attitude"]
    team_size = positions.shape[2]
    court = COURTS[team_size]
    canvas = Canvas([*_corners(court, _MARGIN), (0, 0, court.toss_height + _HEADROOM)], _AZIMUTH, _ELEVATION)
    for colour, side in zip(SEAT_COLOURS, (1, -1), strict=True):
        canvas.polygon(np.maximum(_corners(court), (0, -np.inf, 0)) * (side, 1, 1), paler(colour, 0.1))
    canvas.line([*_corners(court), _corners(court)[0]], INK)
    canvas.line([(0, -court.half_width, 0), (0, court.half_width, 0)], FAINT)
    for position in positions[-1].reshape(-1, 3):
        _shadow(canvas, position, float(DRONE_RADIUS))
    _shadow(canvas, ball[-1], float(BALL_RADIUS))
    for seat, drone in product((1, 0), range(team_size)):  # the far half first
        if (seat, drone) == (0, 0):
            _net(canvas, court)
        canvas.line(positions[-_DRONE_TRAIL:, seat, drone], paler(SEAT_COLOURS[seat]))
        canvas.drone(positions[-1, seat, drone], attitudes[-1, seat, drone], float(DRONE_RADIUS), SEAT_COLOURS[seat])
    canvas.line(ball[-_BALL_TRAIL:], paler(_BALL_COLOUR), 2)
    canvas.disc(ball[-1], float(BALL_RADIUS), _BALL_COLOUR, INK)
    return canvas.pixels()


def _corners(court: Court, margin: float = 0) -> list[tuple[float, float, float]]:
    x, y = court.half_length + margin, court.half_width
    return [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)]


def _shadow(canvas: Canvas, position: NDArray[np.float32], radius: float) -> None:
    """With a plumb line, since without perspective height and depth look alike."""
    below = position * (1, 1, 0)
    canvas.polygon(below + radius * _CIRCLE, paler(FAINT))
    canvas.line([below, position], paler(FAINT), 0.5)


def _net(canvas: Canvas, court: Court) -> None:
    top, side = float(NET_HEIGHT), court.half_width
    for y in np.linspace(-side, side, 13):
        canvas.line([(0, y, top - _NET_BAND), (0, y, top)], FAINT, 0.5)
    for z in np.linspace(top - _NET_BAND, top, 6):
        canvas.line([(0, -side, z), (0, side, z)], FAINT, 0.5)
    canvas.line([(0, -side, 0), (0, -side, top), (0, side, top), (0, side, 0)], INK, 1.5)
