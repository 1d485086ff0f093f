"""One game as a house team knows it: a row of the observation, and the public measures of the match."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline
from arena.physics.vector import Quat, Vec3, Vec4, f32
from arena.scenarios.volleyball.state import Ball

Row: TypeAlias = NDArray[np.float32]  # [state_size]


class Columns(NamedTuple):
    """Where the observation's fields of these names begin in a row."""

    position: int
    attitude: int
    velocity: int
    body_rates: int
    may_touch: int
    rotor_thrust: int
    opponent_position: int
    ball_position: int
    ball_velocity: int
    possession: int
    touches: int
    crossings: int


class Layout(NamedTuple):
    """What stays the same throughout a match."""

    columns: Columns
    drones: int
    half_length: f32
    half_width: f32
    direct_rotors: bool


class Drone(NamedTuple):
    position: Vec3
    attitude: Quat
    velocity: Vec3
    body_rates: Vec3
    rotor_thrust: Vec4


@inline
def read_drone(row: Row, columns: Columns, index: int) -> Drone:
    return Drone(
        read3(row, columns.position, index),
        _read4(row, columns.attitude, index),
        read3(row, columns.velocity, index),
        read3(row, columns.body_rates, index),
        _read4(row, columns.rotor_thrust, index),
    )


@inline
def read_ball(row: Row, columns: Columns) -> Ball:
    return Ball(read3(row, columns.ball_position, 0), read3(row, columns.ball_velocity, 0))


@inline
def read3(values: NDArray[np.float32], start: int, index: int) -> Vec3:
    """One of the vectors that lie end to end from `start` on."""
    first = np.uint32(start + 3 * index)  # unsigned, to spare a test for negative indices
    return Vec3(values[first], values[first + 1], values[first + 2])


@inline
def _read4(row: Row, start: int, index: int) -> Vec4:
    first = np.uint32(start + 4 * index)
    return Vec4(row[first], row[first + 1], row[first + 2], row[first + 3])
