"""One game as a house team knows it: a row of the observation, and the public settings of the match."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline
from arena.physics.plane import ORIGIN, Vec2, boxed, length
from arena.physics.vector import ONE, f32
from arena.scenarios.formation.dimensions import MAX_SPEED
from arena.scenarios.formation.motion import KICK

Row: TypeAlias = NDArray[np.float32]  # [state_size]

_TINY = f32(1e-9)


class Columns(NamedTuple):
    """Where the observation's fields of these names begin in a row."""

    position: int
    velocity: int
    slot: int
    obstacle_position: int
    obstacle_velocity: int
    target: int
    flying: int


class Briefing(NamedTuple):
    """What stays the same throughout a match."""

    columns: Columns
    drones: int
    obstacles: int
    damping: f32


@inline
def read2(row: Row, start: int, index: int) -> Vec2:
    """One of the vectors that lie end to end from `start` on."""
    first = np.uint32(start + 2 * index)  # unsigned, to spare a test for negative indices
    return Vec2(row[first], row[first + 1])


@inline
def mean2(row: Row, start: int, count: int) -> Vec2:
    total = ORIGIN
    for index in range(count):
        total = total + read2(row, start, index)
    return (ONE / f32(count)) * total


@inline
def full_speed(toward: Vec2) -> Vec2:
    return (MAX_SPEED / (length(toward) + _TINY)) * toward


@inline
def command_for(wanted: Vec2, velocity: Vec2, damping: f32) -> Vec2:
    """The action that comes nearest to the `wanted` velocity in one tick."""
    return boxed((ONE / KICK) * (wanted - (ONE - damping) * velocity), ONE)
