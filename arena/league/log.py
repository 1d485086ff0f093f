"""What the league's log says of entrants and matches."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.outcome import Entrant

MAX_REPLACED = 100
_MAX_LABEL = 64  # characters
_JOINERS = dict.fromkeys([0x200C, 0x200D])  # invisible, but part of some scripts and emoji


def check_label(text: str, what: str) -> None:
    """Names and versions are shown in tables and logs. Raises ArenaError for one that would garble them."""
    shown = unicodedata.normalize("NFKC", text).translate(_JOINERS)  # every kind of space becomes a plain one
    if not 0 < len(text) <= _MAX_LABEL or not shown.isprintable() or not shown or shown != shown.strip():
        rule = f"1 to {_MAX_LABEL} printable characters, with no space at either end"
        raise ArenaError(f"{what} must be {rule}, not {text[: 2 * _MAX_LABEL]!r}.")


def folded(name: str) -> str:
    """Two names that are the same in this form would be taken for each other."""
    return unicodedata.normalize("NFKC", name).casefold()


class Enrolment(NamedTuple):
    """An entrant's row. Ids count from 0 and are the indices of the league's tables."""

    id: int
    entrant: Entrant  # the version is empty until the entrant first joins
    retired: bool
    joined: int = 0  # higher for a version that joined later
    absent: bool = False  # this and the rest are of its team
    outsider: bool = False  # not the organizer's own code
    disqualified: bool = False


def by_age(entrants: Iterable[Enrolment]) -> list[Enrolment]:
    """The oldest first, and each team's present version after all its others."""
    return sorted(entrants, key=lambda each: (not each.retired, each.joined))


def scored(entrants: Sequence[Enrolment]) -> list[Enrolment]:
    """Those that get ratings: each team's latest version, and only the latest of the versions before them.

    Ratings cost the square of their number, and a long ladder sees thousands of versions.
    """
    in_order = by_age(entrants)
    latest = {each.entrant.name: each for each in in_order}
    replaced = [each for each in in_order if each is not latest[each.entrant.name]]
    return sorted([*latest.values(), *replaced[-MAX_REPLACED:]])


class Draw(NamedTuple):
    """Who is in a stage that is not open to all."""

    seeds: tuple[str, ...]  # names, the best first
    others: Mapping[str, int]  # the rank that each of the rest had then, if it had one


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
    replay: str  # relative to the league's folder; empty if none is kept
    void: bool = False
    counts: bool = True  # toward ratings: it is not void, and has no disqualified entrant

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

    def flat(self) -> dict[str, object]:
        """For a row of a table. A suffix of 0 or 1 is the seat."""
        names, versions = zip(*self.entrants, strict=True)
        pairs = {"entrant": names, "version": versions, "wins": self.wins, "forfeits": self.forfeits}
        by_seat = {
            f"{key}{seat}": pair[seat] for seat in (0, 1) for key, pair in (pairs | {"fault": self.faults}).items()
        }
        return {key: value for key, value in self._asdict().items() if not isinstance(value, tuple)} | by_seat

    def brief(self) -> dict[str, object]:
        """For people to read."""
        faults = (f"{each.name}: {fault}" for each, fault in zip(self.entrants, self.faults, strict=True) if fault)
        return {
            "match": self.number,
            "stage": self.stage,
            "seat 0": self.entrants[0].name,
            "score": f"{self.wins[0]}-{self.wins[1]}",
            "seat 1": self.entrants[1].name,
            "reason": self.reason,
            "remarks": ", ".join([*["void"] * self.void, *faults]),
        }


class Points:
    """A running total of each entrant's points against each other."""

    def __init__(self) -> None:
        self._totals: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, match: LoggedMatch) -> None:
        if match.counts:
            first, second = match.pairing.seats
            self._totals[first][second] += match.points[0]
            self._totals[second][first] += match.points[1]

    def table(self, ids: Sequence[int]) -> NDArray[np.float64]:
        """Among these entrants, in their order."""
        points, places = np.zeros((len(ids), len(ids))), {each: place for place, each in enumerate(ids)}
        for row, entrant in zip(points, ids, strict=True):
            totals = self._totals[entrant]
            opponents = totals.keys() & places.keys()
            row[[places[each] for each in opponents]] = [totals[each] for each in opponents]
        return points
