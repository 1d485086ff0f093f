"""A league's `nash` format: pairing around the equilibrium, made fair to entrants who come and go."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from pydantic import Field

from arena.league.formats.nash import Nash
from arena.league.formats.situation import Situation, ordered
from arena.league.formats.stage import Choice, End
from arena.league.log import Enrolment
from arena.rating import Admission, Ratings, rate
from arena.rating.arrays import Floats, Mask

WINDOW = 4  # pairings for each entrant online, in which an equal share is 8 matches
HOUSE_MEETINGS = 10  # of two of the organizer's own entrants, in an open ladder
_LEAST_CAP = 2  # times an equal share


class Ladder(Nash):
    until: End | None = None
    max_share: float = Field(default=0.5, gt=0, le=1)
    wait_seconds: float = Field(default=60, ge=0)
    min_opponents: int = Field(default=5, ge=0)
    absent_hours: float = Field(default=24, gt=0)
    bench_after: int = Field(default=3, ge=0)
    bench_minutes: float = Field(default=10, gt=0, le=10**6)

    @property
    def is_endless(self) -> bool:
        return self.matches is None and self.until is None

    def remaining(self, situation: Situation) -> int | None:
        return 0 if self.has_expired(situation.attendance.now) else super().remaining(situation)

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        pool, online = situation.pool, situation.active & situation.mask(situation.attendance.online)
        window = situation.recent[: WINDOW * int(online.sum())]
        turns = np.bincount(np.array(window, np.intp).ravel(), minlength=len(online))[pool.ids]
        available = (online & situation.available)[pool.ids]
        within_share = online[pool.ids] & (turns < WINDOW * max(self.max_share * online.sum(), 2 * _LEAST_CAP))
        allowed = self._worth_playing(situation)
        if allowed[np.ix_(within_share, within_share)].any():
            available &= within_share  # even if those are busy, or two quick entrants would play each other meanwhile
        if not allowed[np.ix_(available, available)].any():
            return None

        # One that is absent counts again as soon as it is back, so that newcomers are placed against it.
        in_play = situation.active[pool.ids] & (online[pool.ids] | [not each.absent for each in pool.entrants])
        admission = self.admission(pool.entrants, pool.points + pool.points.T)
        ratings = rate(pool.points, in_play, admission)
        if admission:
            if choice := self._place_newcomer(situation, ratings, admission, available, rng):
                return choice
            ratings = replace(ratings, provisional=ratings.nash_weights == 0)  # all should meet a new champion in time
        overlooked = np.flatnonzero(available & (turns == 0) & allowed[:, available].any(axis=1))
        if len(overlooked) and len(window) == WINDOW * online.sum():
            first = rng.choice(overlooked)
            chances = (ratings.nash_weights + 1e-9) * available * allowed[first]
            return Choice(pool.pair(first, rng.choice(len(chances), p=chances / chances.sum())), "its turn")
        return self.place_or_sample(situation, ratings, available, rng, allowed)

    def fill(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        """Whoever has waited longest meets the idle entrant that it has met least."""
        idle = {each: seconds for each, seconds in situation.demand.idle.items() if situation.active[each]}
        for first in sorted(idle, key=idle.__getitem__, reverse=True):
            if idle[first] < self.wait_seconds:
                break
            # Two who have just played each other come free together, and must not be stuck with each other.
            last = next((pair for pair in situation.recent if first in pair), (first,))
            if others := [each for each in rng.permutation(list(idle)).tolist() if each not in last]:
                pairs = (ordered(first, second) for second in others)
                return Choice(min(pairs, key=situation.league_meetings.__getitem__), "kept waiting")
        return None

    def admission(self, entrants: Sequence[Enrolment], meetings: Floats) -> Admission | None:
        """An entrant needs so many opponents, or all that there are. The versions of a team are one opponent."""
        if not any(each.outsider for each in entrants):
            return None
        _, teams = np.unique([each.entrant.name for each in entrants], return_inverse=True)
        present = np.array([not (each.retired or each.absent) for each in entrants]) & meetings.any(axis=1)
        opponents = np.array([len(set(teams[row > 0].tolist())) for row in meetings])
        needed = np.minimum(self.min_opponents, present.sum() - present)
        joined, renewed = np.array([each.joined for each in entrants]), np.bincount(teams)[teams] > 1
        return Admission(opponents >= np.maximum(needed, 1), joined, renewed)

    def _worth_playing(self, situation: Situation) -> Mask:
        """By pair of the pool. With no budget to stop them, the house would play itself for weeks at full speed."""
        pool = situation.pool
        allowed = ~np.eye(len(pool.ids), dtype=np.bool_)
        if self.matches is None and any(each.outsider and not each.retired for each in pool.entrants):
            own = [place for place, each in enumerate(pool.entrants) if not (each.outsider or each.retired)]
            for first, second in permutations(own, 2):
                allowed[first, second] = situation.league_meetings[pool.pair(first, second)] < HOUSE_MEETINGS
        return allowed

    def _place_newcomer(
        self, situation: Situation, ratings: Ratings, admission: Admission, available: Mask, rng: np.random.Generator
    ) -> Choice | None:
        """First against the support, and then against as many others as a rank needs."""
        pool, meetings = situation.pool, situation.league_meetings
        if owed := self.owed(situation, ratings, available):
            return Choice(pool.pair(*owed[0]), "placement")
        for first in rng.permutation(np.flatnonzero(available & ~admission.qualified)).tolist():
            pairs = [pool.pair(first, second) for second in np.flatnonzero(available).tolist() if second != first]
            unmet = [pair for pair in pairs if not meetings[pair]]
            if unmet and len(pairs) - len(unmet) < max(self.min_opponents, 1):
                rng.shuffle(unmet)
                soonest = max(unmet, key=lambda pair: sum(each in situation.demand.idle for each in pair))
                return Choice(soonest, "placement")
        return None
