"""From points to win rates, and from win rates to a zero-sum game."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from arena.rating.arrays import Floats, as_points
from arena.rating.bradley_terry import RIDGE, bradley_terry, expected_scores, has_finite_strengths

PRIOR_GAMES = 1.0
"""How many games the Bradley-Terry prediction counts for in each pair's win rate."""

_LEAST_PRIOR = 1e-300  # a Beta parameter must be positive, even where the prediction underflows


@dataclass(frozen=True)
class Payoffs:
    """What a log says about each pair's win rate: Beta(evidence[i, j], evidence[j, i]) for i against j.

    The prior mean is the Bradley-Terry prediction. With one half in its place, an unplayed pair would count as a
    draw, and an entrant without games would tie the champion.
    """

    theta: Floats
    """The Bradley-Terry strengths behind the prior, shape (n,)."""
    evidence: Floats
    """Points plus the prior's share of `PRIOR_GAMES`, shape (n, n)."""
    games: Floats
    """Those that each pair has played, shape (n, n)."""
    points: Floats
    """Without the prior, shape (n, n)."""

    @classmethod
    def fit(cls, points: ArrayLike) -> Self:
        """Estimate from `points[i, j]`, i's points against j, with a draw worth half each way."""
        scored = as_points(points)
        theta = bradley_terry(scored)
        return cls(theta, scored + cls.prior(theta), scored + scored.T, scored)

    @staticmethod
    def prior(theta: Floats) -> Floats:
        """The points that the prediction adds to each cell, shape (n, n)."""
        return np.maximum(PRIOR_GAMES * expected_scores(theta), _LEAST_PRIOR)

    @classmethod
    def exact(cls, win_rates: Floats) -> Self:
        """Win rates taken as they are, each pair counting as one game. NaN is an unplayed pair, which is predicted.

        The strengths have no ridge, unless some of them would be infinite without it.
        """
        scored = as_points(np.nan_to_num(win_rates))
        games = (scored + scored.T > 0).astype(np.float64)
        theta = bradley_terry(scored, ridge=0 if has_finite_strengths(scored) else RIDGE)
        return cls(theta, np.where(games, scored, expected_scores(theta)), games, scored)

    @property
    def log_odds(self) -> Floats:
        """The game of logit win rates, shape (n, n). It is infinite where an exact win rate is 0 or 1."""
        with np.errstate(divide="ignore"):
            logs = np.log(self.evidence)
        return logs - logs.T

    @property
    def win_rates(self) -> Floats:
        """The posterior mean (S + kQ) / (N + k), shape (n, n), with one half on the diagonal."""
        return self.evidence / (self.evidence + self.evidence.T)


def zero_sum_game(win_rates: Floats) -> Floats:
    """Each win rate's excess over one half. Subtracting 0.5 would not be exactly antisymmetric in floating point."""
    return (win_rates - win_rates.T) / 2
