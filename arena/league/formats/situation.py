"""All that a format may go by."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from arena.league.log import Draw, Enrolment, LoggedMatch, Pairing, Points, scored
from arena.rating.arrays import Floats, Mask

Pair = tuple[int, int]  # entrant ids, the lower first


@dataclass(frozen=True)
class Attendance:
    """Who can play, by entrant id."""

    entrants: Sequence[Enrolment]
    online: Collection[int]
    slots: Mapping[int, int] = field(default_factory=dict)  # the matches that each takes at once, unless in a worker
    paused: bool = False
    now: datetime = field(default_factory=partial(datetime.now, UTC))


class Demand(NamedTuple):
    """How busy the connected entrants are, by id."""

    crowded: Collection[int] = ()  # have their share of the queue
    idle: Mapping[int, float] = {}  # could start a match now, and for how many seconds they have waited
    queue_is_full: bool = False  # so only a match that can start now is wanted


class Pool(NamedTuple):
    """The entrants that ratings are computed over. Its arrays, and all that derives from them, go by their places."""

    entrants: list[Enrolment]
    ids: list[int]
    points: Floats

    def pair(self, first: int, second: int) -> Pair:
        """Of ids, from places."""
        return ordered(self.ids[first], self.ids[second])


@dataclass(frozen=True)
class Situation:
    """Masks are by entrant id. Counts include matches not yet finished, and leave out void ones."""

    attendance: Attendance
    demand: Demand
    draw: Draw | None
    results: Points
    stage_meetings: Counter[Pair]
    league_meetings: Counter[Pair]
    league_games: Counter[Pair]  # of an unfinished match, only if its format sized it
    recent: Sequence[Pair]  # the league's latest pairings, the last first
    stage_log: Sequence[LoggedMatch | Pairing]  # in a tournament: its matches, or their pairings if not yet seen

    @cached_property
    def current(self) -> dict[str, int]:
        """Each team's version that is not retired."""
        return {each.entrant.name: each.id for each in self.attendance.entrants if not each.retired}

    @cached_property
    def active(self) -> Mask:
        """Not retired, and in this stage."""
        names = self.draw.seeds if self.draw else self.current
        return self.mask([self.current[name] for name in names if name in self.current])

    @cached_property
    def available(self) -> Mask:
        """Who can be paired now."""
        return self.mask(self.attendance.online) & ~self.mask(self.demand.crowded)

    @cached_property
    def pool(self) -> Pool:
        entrants = scored(self.attendance.entrants)
        ids = [each.id for each in entrants]
        return Pool(entrants, ids, self.results.table(ids))

    def mask(self, ids: Collection[int]) -> Mask:
        mask = np.zeros(len(self.attendance.entrants), np.bool_)
        mask[list(ids)] = True
        return mask


def ordered(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)
