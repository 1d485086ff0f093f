"""A replay as the viewer reads it: a sheet for the match and a tape for each game, both fit for JSON.

Neither holds a seed, an action or a setting that a league may withhold.
"""

from base64 import b64encode
from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from zlib_ng import zlib_ng

from arena.errors import ArenaError
from arena.outcome import FORFEITS
from arena.replay.reader import RecordedGame, Replay
from arena.scenarios import find_scenario

_DRAWN_SETTINGS = ("camera", "contact", "gate_opening", "shape")
_EVENT_FIELDS = ("kind", "seat", "drone", "detail")


def sheet(replay: Replay) -> dict[str, Any]:
    """What a match's games share. The second name is empty where seat 0 plays alone."""
    return {
        "scenario": replay.scenario,
        "tick_seconds": _rounded(replay.spec.tick_seconds, 12),
        "entrants": [entrant.name for entrant in replay.entrants],
        "games": replay.games,
        "event_kinds": list(replay.event_kinds),
        "endings": dict(_rulings(replay.scenario)),
        "settings": {name: value for name in _DRAWN_SETTINGS if _is_plain(value := replay.settings.get(name))},
    }


def tape(replay: Replay, game: RecordedGame) -> dict[str, Any]:
    """One game, or as much as has been played of one whose `ending` is empty."""
    events = game.events
    columns = {name: events[name].tolist() for name in _EVENT_FIELDS}
    columns |= {name: _rounded(events[name]) for name in ("time", "position", "speed")}
    return {
        "side": game.side,
        "winner": game.winner,
        "ending": game.ending,
        "forfeit": game.ending in FORFEITS,
        "scores": [_rounded(seat["score"]) for seat in game.metrics if isfinite(seat.get("score", np.nan))],
        "events": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
        "scenery": {name: _rounded(values) for name, values in game.scenery.items()},
        "poses": {name: _packed(values, replay.pose_steps[name]) for name, values in game.poses.items()},
    }


def _packed(values: NDArray[np.float32], step: float) -> dict[str, Any]:
    """`data` is base64 of zlib of little-endian int16: for each value in turn, its second differences over the ticks.

    They wrap round, so two running sums in 16 bits give back the stored multiples of `step` exactly.
    """
    series = np.moveaxis(np.rint(values / step), 0, -1).astype("<i2")
    for _ in range(2):  # flight is smooth, so these are nearly all 0 or ±1
        series = np.diff(series, prepend=np.int16(0))
    data = zlib_ng.compress(series.tobytes(), 4)  # a quarter of zlib's usual time, for a twentieth more bytes
    return {"shape": list(values.shape), "step": step, "data": b64encode(data).decode()}


def _rulings(scenario: str) -> Mapping[str, str]:
    try:
        return find_scenario(scenario).rulings
    except ArenaError:
        return {}


def _is_plain(setting: object) -> bool:
    return isinstance(setting, str | int) or (isinstance(setting, float) and isfinite(setting))


def _rounded(values: ArrayLike, decimals: int = 4) -> Any:
    """A number or nested lists of them, with 0 for what JSON cannot say."""
    return np.nan_to_num(np.asarray(values, np.float64), posinf=0, neginf=0).round(decimals).tolist()
