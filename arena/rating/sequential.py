"""Intervals and a test that stay valid however often they are looked at.

For a score with mean m, the likelihood under a Beta(½, ½) mixture of means, divided by that under m, is a
supermartingale. By Ville's inequality it ever reaches 1 / alpha with a chance of at most alpha.
"""

import math
from enum import IntEnum

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from arena.rating.arrays import Floats, as_counts, check_chance

_BISECTIONS = 40  # leaves an error under 1e-12


class Verdict(IntEnum):
    WORSE = -1
    UNDECIDED = 0
    BETTER = 1


def confidence_sequence(won: ArrayLike, lost: ArrayLike, alpha: float = 0.05) -> tuple[Floats, Floats]:
    """Lower and upper limits on the mean score, from the points won and lost so far. A draw is half of each.

    With a chance of 1 − alpha the true mean lies within them after every game at once. No games give 0 and 1.
    """
    check_chance(alpha, "alpha")
    points, conceded = as_counts(won=won, lost=lost)
    return _lower_limit(points, conceded, alpha), 1 - _lower_limit(conceded, points, alpha)


def verdict(wins: ArrayLike, losses: ArrayLike, alpha: float = 0.05) -> NDArray[np.int8]:
    """The value of a `Verdict` for each running total of wins and losses. Draws are left out.

    Stop at the first that is not undecided. An agent that is no better is then called better, and one that is no
    worse is called worse, with a chance of at most alpha; between equals, alpha covers both errors together. Where a
    side has an advantage, look only when both agents have had it equally often.
    """
    check_chance(alpha, "alpha")
    won, lost = as_counts(wins=wins, losses=losses)
    decided = _log_likelihood(won, lost, 0.5) <= _threshold(won, lost, alpha)
    return np.where(decided, np.sign(won - lost), Verdict.UNDECIDED).astype(np.int8)


def _log_likelihood(won: Floats, lost: Floats, mean: Floats | float) -> Floats:
    return np.asarray(scipy.special.xlogy(won, mean) + scipy.special.xlog1py(lost, -mean))


def _threshold(won: Floats, lost: Floats, alpha: float) -> Floats:
    """The log-likelihood at and below which a mean is ruled out."""
    return np.asarray(scipy.special.betaln(won + 0.5, lost + 0.5) - scipy.special.betaln(0.5, 0.5) + math.log(alpha))


def _lower_limit(won: Floats, lost: Floats, alpha: float) -> Floats:
    threshold = _threshold(won, lost, alpha)
    # The likelihood rises all the way from 0 to the observed mean, which is never ruled out.
    limit, step = np.zeros(won.shape), np.divide(won, won + lost, out=np.zeros(won.shape), where=won > 0)
    for _ in range(_BISECTIONS):
        step /= 2
        limit += step * (_log_likelihood(won, lost, limit + step) <= threshold)
    return limit
