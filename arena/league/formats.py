"""Formats. Each maps what has been played, and who is online, to the next pairing."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from arena.league.log import Points
from arena.rating import placement_pairs, rate, sample_pair
from arena.validation import Settings

Pair = tuple[int, int]  # entrant ids, the lower first

_CONTENDER = 0.495  # a Nash-averaged win rate from which an entrant may well belong to the support
_PLACEMENT_SHARE = 0.25  # of the matches, for placing the others


@dataclass(frozen=True)
class Situation:
    """All that a format may go by. Masks are by entrant id, and counts include matches not yet finished."""

    active: NDArray[np.bool_]  # not retired
    online: NDArray[np.bool_]
    results: Points
    stage_meetings: Counter[Pair]
    league_meetings: Counter[Pair]
    league_games: Counter[Pair]  # of an unfinished match, only if its format sized it

    @cached_property
    def points(self) -> NDArray[np.float64]:
        return self.results.table(len(self.active))


class Choice(NamedTuple):
    pair: Pair
    reason: str
    games: int | None = None  # by default the league's
    seats: tuple[int, int] | None = None  # by default they are drawn by lot


class Stage(Settings):
    """A subclass's fields are the keys of its [[stage]] table."""

    format: str

    @property
    def is_endless(self) -> bool:
        return False

    @abstractmethod
    def remaining(self, situation: Situation) -> int | None:
        """How many more pairings there are to make; None if there is no end to them."""

    @abstractmethod
    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        """The next pairing among those online, of whom there are at least two; None if it must wait for others."""


class Nash(Stage):
    """Places newcomers against the equilibrium's support, then samples pairs around the equilibrium."""

    matches: int | None = Field(default=None, ge=1)

    @property
    def is_endless(self) -> bool:
        return self.matches is None

    def remaining(self, situation: Situation) -> int | None:
        return None if self.matches is None else max(0, self.matches - situation.stage_meetings.total())

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice:
        points = situation.points
        ratings = rate(points, situation.active)
        owed = [
            pair for pair in placement_pairs(points, ratings, situation.online) if not situation.league_meetings[pair]
        ]
        remaining = self.remaining(situation)
        if rng.random() >= _PLACEMENT_SHARE and (remaining is None or remaining > 2 * len(owed)):
            # While the support is unsettled, placing everyone against each new member would be a round robin.
            can_wait = ratings.provisional & (points + points.T).any(axis=1) & (ratings.nash_win_rates < _CONTENDER)
            owed = [pair for pair in owed if not can_wait[list(pair)].any()]
        if owed:
            return Choice(owed[0], "placement")
        first, second, probability = sample_pair(points, situation.online, rng)
        return Choice((first, second), f"sampled with probability {probability:.3g}")


class RoundRobin(Stage):
    """Every two active entrants meet `rounds` times."""

    rounds: int = Field(default=1, ge=1)

    def remaining(self, situation: Situation) -> int:
        entrants, active = int(situation.active.sum()), situation.active.tolist()
        played = (
            min(count, self.rounds) for (a, b), count in situation.stage_meetings.items() if active[a] and active[b]
        )
        return self.rounds * entrants * (entrants - 1) // 2 - sum(played)

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        meetings = situation.stage_meetings
        pair = min(circle(np.flatnonzero(situation.online).tolist()), key=meetings.__getitem__)
        return Choice(pair, f"round {meetings[pair] + 1}") if meetings[pair] < self.rounds else None


def circle(entrants: list[int]) -> Iterator[Pair]:
    """Every pair, by the circle method, so that those next to each other can play at the same time."""
    ring: list[int | None] = [*entrants, None] if len(entrants) % 2 else [*entrants]
    for _ in range(len(ring) - 1):
        for first, second in zip(ring[: len(ring) // 2], reversed(ring), strict=False):
            if first is not None and second is not None:
                yield min(first, second), max(first, second)
        ring.insert(1, ring.pop())


FORMATS: dict[str, type[Stage]] = {"nash": Nash, "round_robin": RoundRobin}
