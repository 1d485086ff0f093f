"""Whether a track can be flown."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.scenarios.racing.measures import (
    BAR_WIDTH,
    DRONE_RADIUS,
    FRAME_HALF_DEPTH,
    SECRET_SHIFT,
    SLOT_OFFSET,
    STALL_SECONDS,
    START_SPREAD,
    TOP_SPEED,
)
from arena.scenarios.racing.tracks import Track

MAX_COORDINATE = 1500  # m

_TOUCHING = 0.001  # m: frames that share an edge, as in a stack, do not overlap
_LONGEST_LEG = 0.8 * TOP_SPEED * float(STALL_SECONDS)  # m, with time to get up to speed


class _Boxes(NamedTuple):
    """Upright boxes of one size."""

    centres: NDArray[np.float64]  # [boxes, 3]
    axes: NDArray[np.float64]  # [boxes, 3, 3], a row each
    half_size: tuple[float, float, float]


def inspect_track(track: Track, gate_opening: float, time_limit: float, *, shifted: bool) -> None:
    """Raises ArenaError with the first gate that is in the way, or out of reach."""
    start, gates, half = np.array(track.start), np.array(track.gates), gate_opening / 2
    centres, axes = gates[:, :3], _axes(gates[:, 3])

    def refuse(faults: NDArray[np.bool_], cause: str) -> None:
        if faults.any():
            numbers = np.argwhere(faults)[0] + 1
            raise ArenaError(f"the track {track.name!r} cannot be flown: {cause.format(*numbers)}.")

    room = float(DRONE_RADIUS + START_SPREAD) + 0.1
    refuse(start[2:] < room - _TOUCHING, f"the start must be at least {room:.1f} m above the ground")
    refuse(abs(start) > MAX_COORDINATE, f"the start is over {MAX_COORDINATE} m from the origin")
    refuse(abs(centres) > MAX_COORDINATE, f"gate {{}} is over {MAX_COORDINATE} m from the origin")
    sunken = centres[:, 2] - track.spread.z < half - _TOUCHING
    refuse(sunken, f"the opening of gate {{}} reaches under the ground. Its centre must be {half:g} m up, or more")

    outer, depth, others = half + float(BAR_WIDTH), float(FRAME_HALF_DEPTH), ~np.eye(len(gates), dtype=bool)
    frames = _Boxes(centres, axes, (depth, outer, outer))
    refuse(_overlap(frames, frames) & others, f"gates {{}} and {{}} overlap. A frame is {2 * outer:.2f} m across")
    passages = _Boxes(centres, axes, (depth + 2 * float(DRONE_RADIUS), half, half))
    refuse(_overlap(passages, frames) & others, "the opening of gate {} is blocked by gate {}")
    to_first = centres[0] - start
    facing = _axes(np.degrees(np.arctan2(to_first[1:2], to_first[:1])))
    slots = _Boxes(start[None], facing, (room, room + float(SLOT_OFFSET), room))
    sideways, up, turn = SECRET_SHIFT if shifted else (0, 0, 0)
    swept = frames._replace(half_size=(depth + turn * outer, outer + sideways, outer + up))
    refuse(_overlap(slots, swept)[0], "the start is too close to gate {}")

    legs = np.linalg.norm(np.diff([start, *np.tile(centres, (track.laps, 1))], axis=0), axis=1)
    too_far = (legs > _LONGEST_LEG).reshape(track.laps, -1).any(axis=0)
    refuse(too_far, f"gate {{}} is over {_LONGEST_LEG:.0f} m from the one before, too far for {STALL_SECONDS:g} s")
    too_late = (legs.cumsum() > TOP_SPEED * time_limit).reshape(track.laps, -1)
    refuse(too_late, f"in lap {{}}, gate {{}} cannot be reached within the 'time_limit' of {time_limit:g} s")


def _axes(yaws: NDArray[np.float64]) -> NDArray[np.float64]:
    cos, sin, zero = np.cos(np.radians(yaws)), np.sin(np.radians(yaws)), np.zeros(len(yaws))
    return np.array([[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero + 1]]).transpose(2, 0, 1)


def _overlap(first: _Boxes, second: _Boxes) -> NDArray[np.bool_]:
    """[first, second]: upright boxes overlap unless they lie apart along an axis of one of them."""

    def apart(own: _Boxes, other: _Boxes) -> NDArray[np.bool_]:
        gaps = abs(np.einsum("aij,abj->abi", own.axes, other.centres - own.centres[:, None]))
        reach = abs(np.einsum("aij,bkj->abik", own.axes, other.axes)) @ other.half_size + own.half_size
        return np.asarray((gaps > reach - _TOUCHING).any(axis=-1))

    return ~(apart(first, second) | apart(second, first).T)
