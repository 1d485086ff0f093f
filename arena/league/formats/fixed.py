"""Formats in which given pairs meet a given number of times."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import ClassVar

import numpy as np
from pydantic import Field

from arena.league.formats.situation import Pair, Situation, ordered
from arena.league.formats.stage import Appointed, Choice, End, Figure
from arena.league.log import Enrolment
from arena.rating import Admission
from arena.rating.arrays import Floats, Mask


class _Fixed(Appointed):
    rounds: int = Field(default=1, ge=1)

    @property
    def fixes_versions(self) -> bool:
        return self.deadline is None

    @abstractmethod
    def pairs(self, situation: Situation, among: Mask) -> Iterator[Pair]:
        """Those that are to meet, in the order of play."""

    def remaining(self, situation: Situation) -> int | None:
        meetings = situation.stage_meetings
        owed = [max(0, self.rounds - meetings[pair]) for pair in self._every_pair(situation)]
        return sum(owed) if owed or meetings.total() else None  # with no pair yet, it waits for entrants

    def awaited(self, situation: Situation) -> set[int]:
        meetings = situation.stage_meetings
        return {each for pair in self._every_pair(situation) if meetings[pair] < self.rounds for each in pair}

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        meetings = situation.stage_meetings
        pair = min(self.pairs(situation, situation.available), key=meetings.__getitem__, default=None)
        return Choice(pair, f"round {meetings[pair] + 1}") if pair and meetings[pair] < self.rounds else None

    def fill(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        return self.choose(situation, rng)

    def _every_pair(self, situation: Situation) -> Iterator[Pair]:
        return self.pairs(situation, situation.mask(situation.current.values()))


class RoundRobin(_Fixed):
    """Every two entrants meet."""

    def pairs(self, situation: Situation, among: Mask) -> Iterator[Pair]:
        return circle(np.flatnonzero(among & situation.active).tolist())

    def _every_pair(self, situation: Situation) -> Iterator[Pair]:
        return combinations(
            np.flatnonzero(situation.active).tolist(), 2
        )  # where order does not matter, this is quicker


class Gauntlet(_Fixed):
    """Every entrant meets each of the `opponents`, and nobody else. With `until`, it takes entrants up to then."""

    figure: ClassVar[Figure] = "win_rate"

    opponents: list[str] = Field(min_length=1, description='a list of entrants\' names, such as opponents = ["pro"]')
    until: End | None = None

    @property
    def examiners(self) -> Collection[str]:
        return self.opponents

    def pairs(self, situation: Situation, among: Mask) -> Iterator[Pair]:
        opponents = [situation.current[name] for name in dict.fromkeys(self.opponents) if name in situation.current]
        challengers = np.flatnonzero(among & situation.active & ~situation.mask(opponents)).tolist()
        return (ordered(each, opponent) for opponent in opponents if among[opponent] for each in challengers)

    def remaining(self, situation: Situation) -> int | None:
        if self.until:
            return 0 if self.has_expired(situation.attendance.now) else None
        return super().remaining(situation)

    def awaited(self, situation: Situation) -> set[int]:
        return set() if self.until else super().awaited(situation)

    def admission(self, entrants: Sequence[Enrolment], meetings: Floats) -> Admission:
        """Leaving after the easy opponents earns no rank."""
        opponents = [each.entrant.name in self.opponents and not each.retired for each in entrants]
        has_run_it = (meetings[:, opponents] >= self.rounds).all(axis=1)
        return Admission(np.logical_or(has_run_it, opponents), np.zeros(len(entrants), np.intp))


def circle(entrants: list[int]) -> Iterator[Pair]:
    """Every pair, by the circle method, so that those next to each other can play at the same time."""
    ring: list[int | None] = [*entrants, None] if len(entrants) % 2 else [*entrants]
    for _ in range(len(ring) - 1):
        for first, second in zip(ring[: len(ring) // 2], reversed(ring), strict=False):
            if first is not None and second is not None:
                yield ordered(first, second)
        ring.insert(1, ring.pop())
