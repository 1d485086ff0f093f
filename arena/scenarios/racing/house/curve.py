"""A leg's curve: the polynomial of degree 7 that leads from one motion to another.

It is a weighted sum of seven shapes, in the share of the leg's duration that has gone by. The weights are the way from
start to end, and the velocity, acceleration and jerk at each, so one leg joins the next with no jump in the body rates.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from arena.physics.compiler import subroutine
from arena.physics.lanes import Block
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, f32, greater
from arena.scenarios.racing.house.flat import NOTHING, Values, clear, read, write

SAMPLES = 16  # points of a leg at which its limits are checked
SHAPES, _POWERS = 7, 8

_GONE = Polynomial([0, 1])
_LEFT = 1 - _GONE
_LEAVING = (  # each has one derivative that is not 0 at the start, and none at the end
    _GONE * _LEFT**4 * (1 + 4 * _GONE + 10 * _GONE**2),
    _GONE**2 * _LEFT**4 * (1 + 4 * _GONE) / 2,
    _GONE**3 * _LEFT**4 / 6,
)
_SHAPES = (
    _GONE**4 * (1 + 4 * _LEFT + 10 * _LEFT**2 + 20 * _LEFT**3),
    *_LEAVING,
    *((-1) ** order * leaving(_LEFT) for order, leaving in enumerate(_LEAVING, 1)),
)
_COEFFICIENTS = np.array([each.coef for each in _SHAPES], f32)

_EVEN = np.arange(SAMPLES) / (SAMPLES - 1)
_SHARES = (_EVEN + _EVEN * _EVEN * (3 - 2 * _EVEN)) / 2  # closer together near the gates
SAMPLED = np.array([[each.deriv(order)(_SHARES) for each in _SHAPES] for order in range(5)], f32)  # by derivative
PER_GAP = np.append(1 / np.diff(_SHARES), 0).astype(f32)  # 1 over the share from each sample to the next

# A stretch of flight, in powers of the time since it began.
PIECE = np.dtype([("duration", "f4"), ("powers", "f4", (3 * _POWERS,))])


class Motion(NamedTuple):
    position: Vec3
    velocity: Vec3
    acceleration: Vec3
    jerk: Vec3


@subroutine
def weigh(weights: Values, start: Motion, end: Motion, duration: f32) -> None:
    write(weights, 0, end.position - start.position)
    scale = ONE
    for order in range(1, 4):
        scale *= duration
        write(weights, order, scale * start[order])
        write(weights, 3 + order, scale * end[order])


@subroutine
def shape(piece: Block, start: Vec3, weights: Values, duration: f32) -> None:
    """Make the piece a leg with these weights."""
    piece.duration, scale = duration, ONE
    write(piece.powers, 0, start)
    for power in range(1, _POWERS):
        total, scale = NOTHING, scale / duration
        for index in range(SHAPES):
            total = total + _COEFFICIENTS[index, power] * read(weights, index)
        write(piece.powers, power, scale * total)


@subroutine
def coast(piece: Block, motion: Motion, duration: f32) -> None:
    """Make the piece go on from this motion with a steady jerk."""
    piece.duration = duration
    clear(piece.powers)
    for power, share in enumerate((ONE, ONE, HALF, f32(1 / 6))):
        write(piece.powers, power, share * motion[power])


@subroutine
def motion_at(piece: Block, time: f32) -> Motion:
    """Past the piece's end, the acceleration holds."""
    over = greater(time - piece.duration, ZERO)
    time, position, velocity, acceleration, jerk = time - over, NOTHING, NOTHING, NOTHING, NOTHING
    for power in range(_POWERS - 1, -1, -1):  # Horner's rule, which leaves each derivative over its factorial
        jerk, acceleration = time * jerk + acceleration, time * acceleration + velocity
        velocity, position = time * velocity + position, time * position + read(piece.powers, power)
    position = position + over * (velocity + over * acceleration)
    return Motion(position, velocity + (TWO * over) * acceleration, TWO * acceleration, f32(0 if over else 6) * jerk)
