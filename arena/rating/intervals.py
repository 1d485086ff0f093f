"""Intervals for a score against opponents whose weights are fixed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arena.errors import ArenaError
from arena.rating.arrays import Floats, as_counts, check_chance

LEVEL = 0.95

_SAMPLES = 4000


class Interval(NamedTuple):
    """Arrays of one shape, with low <= value <= high."""

    value: Floats
    low: Floats
    high: Floats


def held_out(
    wins: ArrayLike,
    draws: ArrayLike,
    losses: ArrayLike,
    weights: ArrayLike,
    rng: np.random.Generator,
    level: float = LEVEL,
) -> Interval:
    """Each agent's expected score against a member drawn by `weights`, from its games [agents, members].

    The value is the weighted mean of the observed scores, with no prior. The limits are quantiles of a Bayesian
    bootstrap that is given one more loss (for the lower) or win (for the upper) where it would count most. Against
    one member and without draws, that is the Clopper-Pearson interval. The weights are taken as exact.

    All three are NaN for an agent that has not played every member with weight.
    """
    check_chance(level, "level")
    results = np.stack(as_counts(wins=wins, draws=draws, losses=losses), axis=-1)
    [shares] = as_counts(weights=weights)
    if results.ndim != 3 or shares.shape != results.shape[1:2]:
        shapes = f"{results.shape[:-1]} and {shares.shape}"
        raise ArenaError(f"The games must be [agents, members] and the weights [members], not {shapes}.")
    if abs(shares.sum() - 1) > 1e-6:
        raise ArenaError(f"The weights must sum to 1, not {shares.sum():g}.")
    figures = [_against(agent[shares > 0], shares[shares > 0], rng, level) for agent in results]
    return Interval(*np.reshape(figures, (-1, 3)).T)


def _against(results: Floats, weights: Floats, rng: np.random.Generator, level: float) -> tuple[float, float, float]:
    """`results` is [members, 3]: wins, draws and losses."""
    games, worth = results.sum(axis=1), np.array([1, 0.5, 0])
    if not games.all():
        return np.nan, np.nan, np.nan
    value = weights @ (results @ worth / games)
    resampled = rng.standard_gamma(results, size=(_SAMPLES, *results.shape))
    extra = np.zeros((_SAMPLES, len(games)))
    extra[:, np.argmax(weights / games)] = rng.standard_exponential(_SAMPLES)
    points, total = resampled @ worth, resampled.sum(axis=2) + extra
    low = np.quantile(points / total @ weights, (1 - level) / 2)
    high = np.quantile((points + extra) / total @ weights, (1 + level) / 2)
    return value, min(low, value), max(high, value)
