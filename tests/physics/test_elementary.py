import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.physics import elementary

f32 = np.float32
direction = numba.njit(lambda degrees: elementary.direction(degrees))
bearing = numba.njit(lambda x, y: elementary.bearing(x, y))
decayed = numba.njit(lambda x: elementary.decayed(x))


@given(st.floats(-720, 720, width=32))
def test_a_direction_and_its_bearing_are_good_to_the_last_few_bits(degrees):
    cosine, sine = direction(f32(degrees))
    assert (cosine, sine) == pytest.approx((math.cos(math.radians(degrees)), math.sin(math.radians(degrees))), abs=2e-7)
    assert math.remainder(bearing(f32(3 * cosine), f32(3 * sine)) - degrees, 360) == pytest.approx(0, abs=5e-5)


def test_right_angles_and_the_origin_are_exact():
    assert [direction(f32(degrees)) for degrees in (0, 90, 180, -90)] == [(1, 0), (0, 1), (-1, 0), (0, -1)]
    assert bearing(f32(0), f32(0)) == 0


@given(st.floats(0, 0.25, width=32))
def test_decay_is_the_exponentials(x):
    assert decayed(f32(x)) == pytest.approx(-math.expm1(-x), rel=3e-7, abs=1e-30)
