"""Small vectors and quaternions for kernels. They live in registers, and `p + dt * v` costs what it says."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.extending import overload

from arena.physics.compiler import OPTIONS, inline

# A bare literal is a float64, which halves the vector width and changes the bits: write f32(0.5).
f32: TypeAlias = np.float32

ZERO = f32(0)
HALF = f32(0.5)
ONE = f32(1)
TWO = f32(2)


class Vec3(NamedTuple):
    x: f32
    y: f32
    z: f32

    def __add__(self, other: Vec3) -> Vec3:  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec3) -> Vec3:
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __rmul__(self, factor: f32) -> Vec3:  # type: ignore[override]
        return Vec3(factor * self.x, factor * self.y, factor * self.z)


class Vec4(NamedTuple):
    """A quaternion, or a value for each rotor or each stick."""

    w: f32
    x: f32
    y: f32
    z: f32

    def __add__(self, other: Vec4) -> Vec4:  # type: ignore[override]
        return Vec4(self.w + other.w, self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec4) -> Vec4:
        return Vec4(self.w - other.w, self.x - other.x, self.y - other.y, self.z - other.z)

    def __rmul__(self, factor: f32) -> Vec4:  # type: ignore[override]
        return Vec4(factor * self.w, factor * self.x, factor * self.y, factor * self.z)


Quat: TypeAlias = Vec4


def compile_operators(vector: Any) -> None:
    """Numba does not look at a named tuple's methods, so hand it the vector's own."""
    scale = inline(vector.__rmul__)
    register: Callable[..., Any] = lambda symbol: overload(  # noqa: E731
        symbol, jit_options={**OPTIONS, "forceinline": True}, strict=False
    )

    def is_vector(numba_type: Any) -> bool:
        return getattr(numba_type, "instance_class", None) is vector

    register(operator.add)(lambda self, other: vector.__add__ if is_vector(self) else None)
    register(operator.sub)(lambda self, other: vector.__sub__ if is_vector(self) else None)
    register(operator.mul)(lambda factor, v: (lambda factor, v: scale(v, factor)) if is_vector(v) else None)


compile_operators(Vec3)
compile_operators(Vec4)


def vec3(x: float, y: float, z: float) -> Vec3:
    """For constants, outside kernels."""
    return Vec3(f32(x), f32(y), f32(z))


@inline
def clip(value: f32, low: f32, high: f32) -> f32:
    # Not min and max, whose sign of zero is left to the CPU.
    raised = low if value < low else value
    return high if raised > high else raised


@inline
def lesser(a: f32, b: f32) -> f32:
    return a if a < b else b


@inline
def greater(a: f32, b: f32) -> f32:
    return a if a > b else b


@inline
def dot(a: Vec3, b: Vec3) -> f32:
    return a.x * b.x + a.y * b.y + a.z * b.z


@inline
def dot4(a: Vec4, b: Vec4) -> f32:
    return (a.w * b.w + a.x * b.x) + (a.y * b.y + a.z * b.z)


@inline
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def per_axis(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@inline
def root(value: f32) -> f32:
    return f32(np.sqrt(value))


@inline
def norm(v: Vec3) -> f32:
    return root(dot(v, v))


@inline
def rotate(attitude: Quat, v: Vec3) -> Vec3:
    """From the body's frame to the world's."""
    axis = Vec3(attitude.x, attitude.y, attitude.z)
    twist = TWO * cross(axis, v)
    return v + attitude.w * twist + cross(axis, twist)


@inline
def unrotate(attitude: Quat, v: Vec3) -> Vec3:
    """From the world's frame to the body's."""
    return rotate(Quat(-attitude.w, attitude.x, attitude.y, attitude.z), v)


@inline
def canonical(attitude: Quat) -> Quat:
    """Of the two quaternions of an attitude, the one with w ≥ 0."""
    return (-ONE if attitude.w < ZERO else ONE) * attitude


@inline
def turned(attitude: Quat, angle: Vec3) -> Quat:
    """The attitude after a small turn about the body's axes, to first order and renormalised."""
    axis, half = Vec3(attitude.x, attitude.y, attitude.z), HALF * angle
    moved = axis + attitude.w * half + cross(axis, half)
    rough = Quat(attitude.w - dot(axis, half), moved.x, moved.y, moved.z)
    return (ONE / root(dot4(rough, rough))) * rough
