"""Tracks: the built-in ones, and those that organizers write."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field

from arena.errors import ArenaError, suggest
from arena.validation import Settings, read_toml

MAX_PASSES = 200  # gates times laps
MAX_CHOICES = 100  # tracks in one draw

Choice: TypeAlias = str | dict[str, Any]  # a built-in track's name, or the content of a track file

REPORT = ("straight_3", "straight_5", "straight_10", "slalom_3", "slalom_5", "random_5")  # ICARUS's six
MIXED = (*REPORT, "random_10", "split_s", "alphapilot")
MIXED_RANDOM = ("random_3", "random_5", "random_10")

_SPACING, _HEIGHT, _SWING = 5, 2, 1.5  # m
_RANDOM_HEIGHT, _RANDOM_RISE = 2.5, 1  # m: the middle, and how far either way
_RANDOM_GATES, _RANDOM_SIDEWAYS, _RANDOM_YAW = (3, 5, 10), (1.5, 3, 4.5), (15, 30, 50)  # wilder as they get longer


class Gate(NamedTuple):
    x: float
    y: float
    z: float
    yaw: float  # degrees from +x to the direction of flight, anticlockwise seen from above


@dataclass(frozen=True)
class Track:
    name: str
    start: tuple[float, ...]
    gates: tuple[Gate, ...]
    laps: int = 1
    spread: Gate = Gate(0, 0, 0, 0)  # noqa: RUF009  # each heat moves each gate by up to this much, either way

    @property
    def passes(self) -> int:
        return len(self.gates) * self.laps


_SPLIT_S = (
    *((-1.1, -1.6, 3.6, 0), (9.2, 6.6, 1.0, -20), (9.2, -4.0, 1.2, -130), (-4.5, -6.0, 3.5, 180)),
    *((-4.5, -6.0, 0.8, 0), (4.75, -0.9, 1.2, 70), (-2.8, 6.8, 1.2, 200)),
)
_ALPHAPILOT = (
    *((17.3, 3.6, 6.3, 90), (16.7, 39.6, 6.8, 135), (2.3, 27.9, 2.5, -90), (2.2, 9.0, 2.0, -90)),
    *((-7.3, -12.1, 3.2, -90), (-7.6, -28.5, 2.6, -45), (0, -33.9, 2.1, 0), (5.9, -28.4, 2.6, 45)),
    *((7.2, -11.8, 2.5, 90), (-10.2, 7.8, 2.0, 90), (-10.0, 30.6, 2.9, 90)),
)
_PUBLISHED = {
    "split_s": Track("split_s", (-5, 4.5, 1.2), tuple(map(Gate._make, _SPLIT_S)), laps=3),
    "alphapilot": Track("alphapilot", (18, -23, 5.3), tuple(map(Gate._make, _ALPHAPILOT))),
}


class _GateTable(Settings):
    position: list[float] = Field(min_length=3, max_length=3, description="its centre in metres, such as [5, 0, 2]")
    yaw: float = Field(ge=-360, le=360, description="its direction in degrees from +x, such as yaw = 90")


class _TrackFile(Settings):
    name: str = Field(default="own", min_length=1, max_length=64)
    start: list[float] = Field(min_length=3, max_length=3, description="a point in metres, such as [0, 0, 2]")
    laps: int = Field(default=1, ge=1)
    gate: list[dict[str, Any]] = Field(min_length=1, description="one or more tables, each headed [[gate]]")


def settle(choice: object, folder: Path | None) -> Choice:
    """A track as it is stored and sent: a name in its one spelling, or all that a file says. Raises ArenaError."""
    if isinstance(choice, Mapping):
        return _own(choice, "")
    if not isinstance(choice, str | Path):
        raise ArenaError(f"should be a track's name, a .toml file or a list of those, not {choice!r:.60}.")
    text = str(choice).strip()
    if not text.lower().endswith(".toml"):
        name = re.sub(r"[-\s]", "_", text.lower())
        return name if name == "mixed" else _built_in(name).name
    if folder is None:
        raise ArenaError("cannot name a file here.")
    path = folder / os.path.expanduser(text)  # noqa: PTH111  # which leaves an unknown ~user as it is
    values = read_toml(path, "track", "Head each gate with [[gate]].")
    return _own({"name": path.stem[:64]} | values, f"{path}: ")


def build(choice: Choice) -> Track:
    if isinstance(choice, str):
        return _built_in(choice)
    gates = tuple(Gate._make([*gate["position"], gate["yaw"]]) for gate in choice["gate"])
    return Track(choice["name"], tuple(choice["start"]), gates, choice["laps"])


def _own(values: Mapping[str, Any], where: str) -> dict[str, Any]:
    tables = values.get("gate")
    for number, table in enumerate(tables if isinstance(tables, list) else (), 1):
        if isinstance(table, dict) and (strays := table.keys() & {"start", "laps"}):
            raise ArenaError(f"{where}gate {number}: '{min(strays)}' belongs at the top, above every [[gate]].")
    track = _TrackFile.parse(values, where.removesuffix(": "))
    _check_length(len(track.gate) * track.laps, where)
    gates = [_GateTable.parse(table, f"{where}gate {number}") for number, table in enumerate(track.gate, 1)]
    return track.model_dump() | {"gate": [gate.model_dump() for gate in gates]}


def _built_in(name: str) -> Track:
    if name in _PUBLISHED:
        return _PUBLISHED[name]
    family = re.fullmatch(r"(straight|slalom|random)_([0-9]{1,9})", name)
    if not family:
        hint = suggest(name, ["mixed", *MIXED])
        raise ArenaError(f"there is no track '{name}'. {hint} A track of your own is a .toml file.")
    kind, count = family[1], int(family[2])
    _check_length(count, "")
    sideways: Sequence[float] = [0, *[_SWING, -_SWING] * count] if kind == "slalom" else [0] * count
    height, spread = float(_HEIGHT), Gate(0, 0, 0, 0)
    if kind == "random":
        y, yaw = (float(np.interp(count, _RANDOM_GATES, ranges)) for ranges in (_RANDOM_SIDEWAYS, _RANDOM_YAW))
        height, spread = _RANDOM_HEIGHT, Gate(0, y, _RANDOM_RISE, yaw)
    gates = tuple(Gate(_SPACING * (index + 1), sideways[index], height, 0) for index in range(count))
    return Track(f"{kind}_{count}", (0, 0, _HEIGHT), gates, spread=spread)


def _check_length(passes: int, where: str) -> None:
    if not 1 <= passes <= MAX_PASSES:
        raise ArenaError(f"{where}a race passes 1 to {MAX_PASSES} gates, laps included, not {passes}.")
