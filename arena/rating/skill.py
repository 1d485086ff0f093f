"""OpenSkill ratings, replayed from a match log."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from openskill.models import PlackettLuce

from arena.errors import ArenaError

Match = tuple[int, int, float, float]


@dataclass(frozen=True)
class Skill:
    """A belief about an entrant's skill. Sigma sets how far a result moves mu, and is not a calibrated error bar."""

    mu: float
    sigma: float

    @property
    def ordinal(self) -> float:
        """The cautious rating mu - 3 sigma, which is 0 before any match."""
        return self.mu - 3 * self.sigma


def openskill_ratings(entrants: int, matches: Iterable[Match]) -> list[Skill]:
    """Each entrant's skill after one Plackett-Luce update per match `(a, b, points_a, points_b)`, in the given order.

    More points win, by whatever margin, and equal points draw. A match of 0 to 0 holds no game that counts, and
    changes nothing. An unknown entrant, self-play, or negative or non-finite points raise `ArenaError`.
    """
    return next(openskill_history(entrants, [matches]))


def openskill_history(entrants: int, stretches: Iterable[Iterable[Match]]) -> Iterator[list[Skill]]:
    """`openskill_ratings` after each stretch of a log."""
    # The library's update takes teams of any number and size, and some 25 microseconds. A game log can have a million
    # lines, so this is its closed form for two players, with its parameters. A test holds the two equal.
    model = PlackettLuce()
    drift, noise = model.tau**2, 2 * model.beta**2
    mus, variances = [model.mu] * entrants, [model.sigma**2] * entrants
    for matches in stretches:
        for a, b, points_a, points_b in matches:
            _check_match(entrants, a, b, points_a, points_b)
            if points_a == points_b == 0:
                continue
            variance_a, variance_b = variances[a] + drift, variances[b] + drift
            spread = math.sqrt(variance_a + variance_b + noise)
            expected = 0.5 + math.tanh((mus[a] - mus[b]) / (2 * spread)) / 2  # the logistic function, without overflow
            surprise = (1.0 if points_a > points_b else 0.0 if points_a < points_b else 0.5) - expected
            mus[a] += variance_a / spread * surprise
            mus[b] -= variance_b / spread * surprise
            learned = expected * (1 - expected) / spread**3
            variances[a] = variance_a * (1 - learned * variance_a**1.5)
            variances[b] = variance_b * (1 - learned * variance_b**1.5)
        yield [Skill(mu, math.sqrt(variance)) for mu, variance in zip(mus, variances, strict=True)]


def _check_match(entrants: int, a: int, b: int, points_a: float, points_b: float) -> None:
    """Refuse what openskill would silently rate."""
    if a == b or not (0 <= a < entrants and 0 <= b < entrants):
        raise ArenaError(f"A match needs two different entrants from 0 to {entrants - 1}, not {a} and {b}.")
    if not (0 <= points_a < math.inf and 0 <= points_b < math.inf):
        raise ArenaError(f"Points must be finite and not negative, but {a} against {b} ended {points_a} to {points_b}.")
