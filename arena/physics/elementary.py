"""Sines, angles and decay from + − × ÷ alone: a maths library's last bits differ from one machine to the next."""

import numpy as np

from arena.physics.compiler import inline
from arena.physics.vector import HALF, ONE, ZERO, f32, root

RADIANS = f32(np.pi / 180)  # in a degree
_DEGREES = f32(180 / np.pi)
# Taylor series, from the highest power down.
_SINE = (f32(1 / 362880), f32(-1 / 5040), f32(1 / 120), f32(-1 / 6), ONE)
_COSINE = (f32(1 / 40320), f32(-1 / 720), f32(1 / 24), -HALF, ONE)
_ARCTANGENT = (f32(-1 / 15), f32(1 / 13), f32(-1 / 11), f32(1 / 9), f32(-1 / 7), f32(1 / 5), f32(-1 / 3), ONE)
_DECAY = (f32(-1 / 720), f32(1 / 120), f32(-1 / 24), f32(1 / 6), -HALF, ONE)


@inline
def direction(degrees: f32) -> tuple[f32, f32]:
    """The cosine and the sine, exact at every right angle."""
    quarters = np.int32(degrees / f32(90) + (HALF if degrees > ZERO else -HALF))
    rest = degrees - f32(90) * f32(quarters)
    cosine, sine = small_cosine(rest), _small_sine(rest)
    if quarters & 1:
        cosine, sine = ZERO - sine, cosine
    return (ZERO - cosine, ZERO - sine) if quarters & 2 else (cosine, sine)


@inline
def small_cosine(degrees: f32) -> f32:
    """Of an angle within ±45°."""
    angle = degrees * RADIANS
    return _polynomial(_COSINE, angle * angle)


@inline
def bearing(x: f32, y: f32) -> f32:
    """The angle of (x, y) from the x axis, in degrees from −180 to 180; 0 at the origin."""
    wide, tall = f32(abs(x)), f32(abs(y))
    longer, shorter = (wide, tall) if wide > tall else (tall, wide)
    slope = shorter / longer if longer > ZERO else ZERO
    halved = slope / (ONE + root(ONE + slope * slope))  # the tangent of half the angle
    angle = f32(2) * _DEGREES * halved * _polynomial(_ARCTANGENT, halved * halved)
    angle = f32(90) - angle if tall > wide else angle
    angle = f32(180) - angle if x < ZERO else angle
    return -angle if y < ZERO else angle


@inline
def decayed(time_constants: f32) -> f32:
    """1 − exp(−x), for x from 0 to 0.3."""
    return time_constants * _polynomial(_DECAY, time_constants)


@inline
def _small_sine(degrees: f32) -> f32:
    angle = degrees * RADIANS
    return angle * _polynomial(_SINE, angle * angle)


@inline
def _polynomial(coefficients: tuple[f32, ...], x: f32) -> f32:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total
