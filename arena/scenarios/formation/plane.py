"""Vectors in the plane, for kernels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline
from arena.physics.vector import ONE, ZERO, _compile_operators, clip, f32, root

_TINY = f32(1e-20)


class Vec2(NamedTuple):
    x: f32
    y: f32

    def __add__(self, other: Vec2) -> Vec2:  # type: ignore[override]
        return Vec2(self.x + other.x, self.y + other.y)

    def __sub__(self, other: Vec2) -> Vec2:
        return Vec2(self.x - other.x, self.y - other.y)

    def __rmul__(self, factor: f32) -> Vec2:  # type: ignore[override]
        return Vec2(factor * self.x, factor * self.y)


_compile_operators(Vec2)

ORIGIN = Vec2(ZERO, ZERO)


@inline
def get2(field: NDArray[np.float32], lane: int) -> Vec2:
    return Vec2(field[0, lane], field[1, lane])


@inline
def set2(field: NDArray[np.float32], lane: int, value: Vec2) -> None:
    field[0, lane], field[1, lane] = value


@inline
def dot(a: Vec2, b: Vec2) -> f32:
    return a.x * b.x + a.y * b.y


@inline
def length(v: Vec2) -> f32:
    return root(dot(v, v))


@inline
def capped(v: Vec2, longest: f32) -> Vec2:
    size = length(v)
    return (longest / size if size > longest else ONE) * v


@inline
def boxed(v: Vec2, limit: f32) -> Vec2:
    """Within ±`limit` on each axis."""
    return Vec2(clip(v.x, -limit, limit), clip(v.y, -limit, limit))


@inline
def least(a: f32, b: f32) -> f32:
    return a if a < b else b


@inline
def closest(start: Vec2, move: Vec2) -> Vec2:
    """The point nearest to the origin on a straight `move` from `start`."""
    return start + clip(-dot(start, move) / (dot(move, move) + _TINY), ZERO, ONE) * move
