import numba
import numpy as np
import pytest

from arena.physics.contact import NEVER, Solid, comes_within, may_come_within, sweep_sphere
from arena.physics.vector import f32, vec3

CYLINDER = Solid(vec3(0, 0, 0.055), f32(0.33))
sweep = numba.njit(lambda start, end: sweep_sphere(CYLINDER, start, end, f32(0.1)))
within = numba.njit(
    lambda start, end: (comes_within(start, end, f32(0.5)), may_come_within(end, end - start, f32(0.5)))
)


def distance_to_cylinder(points):
    outward = np.maximum(np.hypot(points[..., 0], points[..., 1]) - 0.33, 0)
    return np.hypot(outward, np.maximum(abs(points[..., 2]) - 0.055, 0))


@pytest.mark.parametrize(
    ("start", "end", "fraction"),
    [
        ((0, 0, 1), (0, 0, -1), 0.845 / 2),
        ((1, 0, 0), (-1, 0, 0), 0.57 / 2),
        ((0.39, 0, 1), (0.39, 0, -1), (1 - 0.055 - 0.08) / 2),  # the rim: 0.06 out and 0.08 up
        ((0.44, 0, 1), (0.44, 0, -1), NEVER),
        ((0, 0, 0.15), (0, 0, 1), NEVER),  # leaving
        ((0, 0, 0.15), (0, 0, 0.14), 0),
        ((0, 0, 1), (0, 0, 1), NEVER),
    ],
)
def test_a_sphere_meets_a_cylinder_where_geometry_says(start, end, fraction):
    assert sweep(vec3(*start), vec3(*end)) == pytest.approx(fraction, abs=1e-4)


def test_sweeps_agree_with_dense_sampling():
    rng, fractions, hits = np.random.default_rng(0), np.linspace(0, 1, 4001), 0
    for start, end in rng.uniform(-1, 1, (1000, 2, 3)):
        path = start + fractions[:, None] * (end - start)
        gaps, apart = distance_to_cylinder(path) - 0.1, np.linalg.norm(path, axis=1) - 0.5
        if gaps[0] > 0 and abs(gaps.min()) > 1e-3:
            hits += gaps.min() < 0
            expected = fractions[np.argmax(gaps <= 0)] if gaps.min() < 0 else NEVER
            assert sweep(vec3(*start), vec3(*end)) == pytest.approx(expected, abs=1e-3)
        if abs(apart.min()) > 1e-3:
            fraction, flagged = within(vec3(*start), vec3(*end))
            assert fraction == pytest.approx(fractions[np.argmax(apart <= 0)] if apart.min() < 0 else NEVER, abs=1e-3)
            assert flagged or fraction == NEVER
    assert hits > 100
