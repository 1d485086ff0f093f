"""OpenSkill ratings, replayed from a match log."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from openskill.models import PlackettLuce

from arena.errors import ArenaError


@dataclass(frozen=True)
class Skill:
    """A belief about an entrant's skill. Sigma sets how far a result moves mu, and is not a calibrated error bar."""

    mu: float
    sigma: float

    @property
    def ordinal(self) -> float:
        """The cautious rating mu - 3 sigma, which is 0 before any match."""
        return self.mu - 3 * self.sigma


def openskill_ratings(entrants: int, matches: Iterable[tuple[int, int, float, float]]) -> list[Skill]:
    """Each entrant's skill after one Plackett-Luce update per match `(a, b, points_a, points_b)`, in the given order.

    More points win, by whatever margin, and equal points draw. A match of 0 to 0 holds no game that counts, and
    changes nothing. An unknown entrant, self-play, or negative or non-finite points raise `ArenaError`.
    """
    model = PlackettLuce()
    ratings = [model.rating() for _ in range(entrants)]
    for a, b, points_a, points_b in matches:
        _check_match(entrants, a, b, points_a, points_b)
        if points_a == points_b == 0:
            continue
        ranks: list[float] = [2 if points_a < points_b else 1, 2 if points_b < points_a else 1]
        [ratings[a]], [ratings[b]] = model.rate([[ratings[a]], [ratings[b]]], ranks=ranks)
    return [Skill(rating.mu, rating.sigma) for rating in ratings]


def _check_match(entrants: int, a: int, b: int, points_a: float, points_b: float) -> None:
    """Refuse what openskill would silently rate."""
    if a == b or not (0 <= a < entrants and 0 <= b < entrants):
        raise ArenaError(f"A match needs two different entrants from 0 to {entrants - 1}, not {a} and {b}.")
    if not (0 <= points_a < math.inf and 0 <= points_b < math.inf):
        raise ArenaError(f"Points must be finite and not negative, but {a} against {b} ended {points_a} to {points_b}.")
