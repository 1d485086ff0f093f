"""Vectors in the plane, for kernels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline
from arena.physics.lanes import unmasked
from arena.physics.vector import ONE, ZERO, clip, compile_operators, f32, root


class Vec2(NamedTuple):
    x: f32
    y: f32

    def __add__(self, other: Vec2) -> Vec2:  # type: ignore[override]
        return Vec2(self.x + other.x, self.y + other.y)

    def __sub__(self, other: Vec2) -> Vec2:
        return Vec2(self.x - other.x, self.y - other.y)

    def __rmul__(self, factor: f32) -> Vec2:  # type: ignore[override]
        return Vec2(factor * self.x, factor * self.y)


compile_operators(Vec2)

ORIGIN = Vec2(ZERO, ZERO)


@inline
def get2(field: NDArray[np.float32], lane: int) -> Vec2:
    return Vec2(field[0, lane], field[1, lane])


@inline
def set2(field: NDArray[np.float32], lane: int, value: Vec2) -> None:
    field[0, lane], field[1, lane] = value


@inline
def set2_where(wanted: bool, field: NDArray[np.float32], lane: int, value: Vec2) -> None:
    old = get2(field, lane)
    set2(field, lane, Vec2(unmasked(value.x if wanted else old.x), unmasked(value.y if wanted else old.y)))


@inline
def dot(a: Vec2, b: Vec2) -> f32:
    return a.x * b.x + a.y * b.y


@inline
def cross(a: Vec2, b: Vec2) -> f32:
    return a.x * b.y - a.y * b.x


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
def squared_miss(end: Vec2, move: Vec2) -> f32:
    """How near a straight `move` to `end` comes to the origin, squared. Its start counts with the move before it."""
    receding, squared_move, aside = dot(end, move), dot(move, move), cross(end, move)
    passing = aside * aside / squared_move
    return passing if (receding > ZERO) & (receding < squared_move) else dot(end, end)
