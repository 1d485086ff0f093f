"""Pairing around the Nash equilibrium."""

import numpy as np
from pydantic import Field

from arena.league.formats.situation import Situation
from arena.league.formats.stage import Choice, Stage
from arena.rating import Ratings, placement_pairs, rate, sample_pair
from arena.rating.arrays import Mask

_CONTENDER = 0.495  # a Nash-averaged win rate from which an entrant may well belong to the support
_PLACEMENT_SHARE = 0.25  # of the matches, for placing the others


class Nash(Stage):
    """Places newcomers against the equilibrium's support, then samples pairs around the equilibrium."""

    matches: int | None = Field(default=None, ge=1)

    @property
    def is_endless(self) -> bool:
        return self.matches is None

    def remaining(self, situation: Situation) -> int | None:
        return None if self.matches is None else max(0, self.matches - situation.stage_meetings.total())

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        pool = situation.pool
        ratings = rate(pool.points, situation.active[pool.ids])
        return self.place_or_sample(situation, ratings, (situation.active & situation.available)[pool.ids], rng)

    def place_or_sample(
        self,
        situation: Situation,
        ratings: Ratings,
        available: Mask,
        rng: np.random.Generator,
        allowed: Mask | bool = True,
    ) -> Choice:
        """`ratings`, `available` and the pairs that are `allowed` to be sampled run over the situation's pool."""
        pool, owed, remaining = situation.pool, self.owed(situation, ratings, available), self.remaining(situation)
        if rng.random() >= _PLACEMENT_SHARE and (remaining is None or remaining > 2 * len(owed)):
            # While the support is unsettled, placing everyone against each new member would be a round robin.
            has_played = (pool.points + pool.points.T).any(axis=1)
            can_wait = ratings.provisional & has_played & (ratings.nash_win_rates < _CONTENDER)
            owed = [places for places in owed if not can_wait[list(places)].any()]
        if owed:
            return Choice(pool.pair(*owed[0]), "placement")
        first, second, probability = sample_pair(pool.points, available, rng, allowed)
        return Choice(pool.pair(first, second), f"sampled with probability {probability:.3g}")

    @staticmethod
    def owed(situation: Situation, ratings: Ratings, available: Mask) -> list[tuple[int, int]]:
        """The placements that are yet to be booked, as places in the pool."""
        pool = situation.pool
        unplayed = placement_pairs(pool.points, ratings, available)
        return [places for places in unplayed if not situation.league_meetings[pool.pair(*places)]]
