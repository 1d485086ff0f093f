"""What every sport's kernels need at their edges: reading actions, and writing observations, poses and events."""

from functools import cache
from typing import Any, NamedTuple, TypeAlias, get_type_hints

import numpy as np
from numpy.typing import NDArray

from arena.outcome import ACTION_SCALE, Events
from arena.physics.compiler import inline, subroutine
from arena.physics.vector import HALF, ONE, ZERO, Vec3, clip, f32

FULL_SCALE = f32(ACTION_SCALE)
_POSE_LIMIT = f32(32767)

Packed: TypeAlias = NDArray[np.void]  # [1]


def packed(settings: NamedTuple) -> Packed:
    """For a kernel, where `[0]` has the same attributes. Numba would spend 0.2 µs a call on each field of the tuple."""
    return np.array([settings], _record(type(settings)))


@cache  # or Numba would compare equal dtypes, field by field, on every call
def _record(kind: type[Any]) -> np.dtype[np.void]:
    hints = get_type_hints(kind).items()
    return np.dtype([(name, _record(hint) if issubclass(hint, tuple) else hint) for name, hint in hints], align=True)


@inline
def nearest_int16(value: f32) -> np.int16:
    return np.int16(np.int32(value + (HALF if value > ZERO else -HALF)))


@inline
def action_value(quantized: np.int16) -> f32:
    return f32(quantized) * (ONE / FULL_SCALE)


@inline
def take_commands(command: NDArray[np.float32], actions: NDArray[np.int16], drone: int) -> None:
    """One drone's share of a block's `actions`, [lanes, drones, controls], into its `command`, [controls, lanes]."""
    for control in range(len(command)):
        for lane in range(len(actions)):
            command[control, lane] = action_value(actions[lane, drone, control])


# Unsigned indices spare a test for negative ones on every store.


@inline
def put(row: NDArray[np.float32], column: int, values: tuple[f32, ...]) -> None:
    for offset, value in enumerate(values):
        row[np.uintp(column + offset)] = value


@inline
def put_pose(row: NDArray[np.int16], column: int, values: tuple[f32, ...], steps_per_unit: f32) -> None:
    """A value beyond the range of an int16 is stored as its limit."""
    for offset, value in enumerate(values):
        row[np.uintp(column + offset)] = nearest_int16(clip(steps_per_unit * value, -_POSE_LIMIT, _POSE_LIMIT))


class Log(NamedTuple):
    """Where one game's events go."""

    events: Events
    length: NDArray[np.intp]  # one element
    row: int


@subroutine
def log_event(log: Log, kind: int, time: f32, seat: int, drone: int, detail: int, position: Vec3, speed: f32) -> None:
    event = log.events[log.length[0]]
    log.length[0] += 1
    event.game, event.time, event.kind = log.row, time, kind
    event.seat, event.drone, event.detail = seat, drone, detail
    event.position[0], event.position[1], event.position[2] = position
    event.speed = speed
