"""What the league's log says of entrants and matches."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.outcome import Entrant

_MAX_LABEL = 64  # characters
_JOINERS = dict.fromkeys([0x200C, 0x200D])  # invisible, but part of some scripts and emoji


def check_label(text: str, what: str) -> None:
    """Names and versions are shown in tables and logs. Raises ArenaError for one that would garble them."""
    shown = unicodedata.normalize("NFKC", text).translate(_JOINERS)  # every kind of space becomes a plain one
    if not 0 < len(text) <= _MAX_LABEL or not shown.isprintable() or not shown or shown != shown.strip():
        rule = f"1 to {_MAX_LABEL} printable characters, with no space at either end"
        raise ArenaError(f"{what} must be {rule}, not {text[: 2 * _MAX_LABEL]!r}.")


class Enrolment(NamedTuple):
    """An entrant's row. Ids count from 0 and are the indices of the league's tables."""

    id: int
    entrant: Entrant  # the version is empty until the entrant first joins
    retired: bool


@dataclass(frozen=True)
class Pairing:
    number: int  # from 1
    stage: int  # from 0
    seats: tuple[int, int]  # entrant ids
    reason: str  # why the format chose it
    games: int | None = field(default=None, compare=False)  # where the format sizes its matches; it is not stored


@dataclass(frozen=True)
class LoggedMatch:
    """Counts are of games, and pairs are by seat. Games that both seats forfeited are neither wins nor draws."""

    pairing: Pairing
    games: int
    wins: tuple[int, int]
    draws: int
    forfeits: tuple[int, int]
    digest: str
    replay: str  # relative to the league's folder; empty if none was kept

    @property
    def points(self) -> tuple[float, float]:
        return self.wins[0] + self.draws / 2, self.wins[1] + self.draws / 2


class MatchRecord(NamedTuple):
    """A finished match as a list of matches shows it. Counts are of games, and pairs are by seat."""

    number: int
    stage: int  # from 1
    reason: str
    entrants: tuple[Entrant, Entrant]
    games: int
    wins: tuple[int, int]
    draws: int
    forfeits: tuple[int, int]
    faults: tuple[str, str]  # the kind of forfeit, or empty. Its detail can hold a team's private paths.
    recorded_at: str  # RFC 3339, in UTC
    void: bool
    has_replay: bool


class Points:
    """A running total of each entrant's points against each other."""

    def __init__(self) -> None:
        self._totals: defaultdict[tuple[int, int], float] = defaultdict(float)

    def add(self, match: LoggedMatch) -> None:
        first, second = match.pairing.seats
        self._totals[first, second] += match.points[0]
        self._totals[second, first] += match.points[1]

    def table(self, entrants: int) -> NDArray[np.float64]:
        points = np.zeros((entrants, entrants))
        if self._totals:
            points[tuple(np.array(list(self._totals)).T)] = list(self._totals.values())
        return points
