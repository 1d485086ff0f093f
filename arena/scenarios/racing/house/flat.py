"""Vectors that lie end to end in a flat array."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline
from arena.physics.vector import ZERO, Vec3, Vec4

Values: TypeAlias = NDArray[np.float32]

NOTHING = Vec3(ZERO, ZERO, ZERO)
_ONE, _TWO = np.uintp(1), np.uintp(2)  # unsigned indices spare a test for negative ones


@inline
def read(values: Values, index: int) -> Vec3:
    first = np.uintp(3 * index)
    return Vec3(values[first], values[first + _ONE], values[first + _TWO])


@inline
def write(values: Values, index: int, v: Vec3) -> None:
    first = np.uintp(3 * index)
    values[first], values[first + _ONE], values[first + _TWO] = v


@inline
def add(values: Values, index: int, v: Vec3) -> None:
    write(values, index, read(values, index) + v)


@inline
def clear(values: Values) -> None:
    for index in range(len(values)):
        values[index] = ZERO


@inline
def copy(source: Values, target: Values) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inline
def read3(row: Values, column: int) -> Vec3:
    """From a row in which vectors start at any column."""
    return Vec3(row[column], row[column + 1], row[column + 2])


@inline
def read4(row: Values, column: int) -> Vec4:
    return Vec4(row[column], row[column + 1], row[column + 2], row[column + 3])
