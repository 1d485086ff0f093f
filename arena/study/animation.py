"""A recorded game as a GIF. It is drawn from the stored poses, and nothing is simulated."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil
from numbers import Real
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.outcome import RULING
from arena.replay.container import ReplayError
from arena.replay.playback import seats_of
from arena.replay.reader import Replay
from arena.scenarios import Scenario, find_scenario, load_scenario
from arena.study.draft import drafted
from arena.study.gif import MAGIC, Pixels, write_gif
from arena.study.scoreboard import Scoreboard

_FRAME_MILLISECONDS, _RULING_MILLISECONDS = 40, 2500
_SPEEDS = 0.05, 20
_MAX_MINUTES = 30


def export_gif(path: str | PathLike[str], game: int, out: str | PathLike[str], *, speed: float = 1) -> float:
    """Write one game, at `speed` times real time, and return the GIF's seconds. It loops, and rests on the ruling.

    Raises ArenaError, and writes nothing, for a bad argument, a damaged file or a sport that cannot be drawn.
    """
    if not isinstance(speed, Real) or not _SPEEDS[0] <= speed <= _SPEEDS[1]:
        raise ArenaError(f"The speed is from {_SPEEDS[0]} to {_SPEEDS[1]}, not {speed!r}.")
    with drafted(Path(out), ".gif", _is_gif) as file:
        film = _Film(Replay(Path(path)), game, float(speed))
        write_gif(file, film.frames(), [film.frame(each) for each in (film.last // 3, 2 * film.last // 3, film.last)])
    return (film.last * _FRAME_MILLISECONDS + _RULING_MILLISECONDS) / 1000


class _Film:
    """Frames 0 to `last`, which shows the game's last pose."""

    def __init__(self, replay: Replay, number: int, speed: float) -> None:
        game, self._scenario, self._replay = replay.game(number), _drawing_scenario(replay), replay
        if not 1e-4 <= replay.spec.tick_seconds <= 10:
            raise ReplayError(replay.path, f"its ticks of {replay.spec.tick_seconds:g} s cannot be shown")
        self._seats, self._scenery = seats_of(replay, self._scenario), game.scenery
        ticks, ticks_per_frame = len(game.actions), speed * _FRAME_MILLISECONDS / 1000 / replay.spec.tick_seconds
        if ticks / ticks_per_frame * _FRAME_MILLISECONDS > _MAX_MINUTES * 60_000:
            raise ArenaError(f"At a speed of {speed:g}, game {number} would last over {_MAX_MINUTES} minutes.")
        step = min(1, ticks_per_frame)  # in ticks: where frames outnumber them, poses are put between them
        self._moments = np.minimum(np.arange(ceil(ticks / step - 1e-6) + 1) * step, ticks)
        self._poses = {name: _between(values, self._moments) for name, values in game.poses.items()}
        self._stride, self.last = ticks_per_frame / step, ceil(ticks / ticks_per_frame - 1e-6)
        self._board = Scoreboard(replay, number, self._seats, speed, self._picture(0).shape[1])
        same_rules = self._scenario.rules_version == replay.rules_version
        self._ruling = self._board.ruling(game, self._scenario.rulings.get(game.ending, "") if same_rules else "")
        self._events = np.sort(game.events[game.events["kind"] != RULING], order="time")
        self._news = lru_cache(1)(lambda count: self._board.news(self._events[count - 1] if count else None))

    def frames(self) -> Iterator[tuple[Pixels, int]]:
        for index in range(self.last + 1):
            yield self.frame(index), _RULING_MILLISECONDS if index == self.last else _FRAME_MILLISECONDS

    def frame(self, index: int) -> Pixels:
        moment = min(round(index * self._stride), len(self._moments) - 1)
        seconds = self._moments[moment] * self._replay.spec.tick_seconds
        past = int(self._events["time"].searchsorted(seconds + 1e-4))
        return self._board.frame(
            self._picture(moment), seconds, self._ruling if index == self.last else self._news(past)
        )

    def _picture(self, moment: int) -> Pixels:
        poses = {name: values[: moment + 1] for name, values in self._poses.items()}
        try:
            return self._scenario.draw(poses, self._scenery, self._seats)
        except (LookupError, ValueError, TypeError, OverflowError) as error:
            raise ReplayError(self._replay.path, f"this release cannot draw its poses ({error!r})") from error


def _drawing_scenario(replay: Replay) -> Scenario:
    try:
        return load_scenario(replay.scenario, replay.settings)
    except ArenaError:
        # Today's rules may refuse an old replay's settings, and a picture needs few of them.
        return find_scenario(replay.scenario).as_told(replay.settings)


def _between(values: NDArray[np.float32], moments: NDArray[np.float64]) -> NDArray[np.float32]:
    """[ticks + 1, ...] at these moments, which count ticks."""
    before = moments.astype(np.intp)
    share = (moments - before).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] + share * (values[np.minimum(before + 1, len(values) - 1)] - values[before]))


def _is_gif(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
