"""How far the equilibrium, and each score against it, could be from their estimates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arena.rating.arrays import Floats
from arena.rating.bradley_terry import expected_scores
from arena.rating.nash import maxent_nash
from arena.rating.payoff import PRIOR_GAMES
from arena.rating.ranking import Ratings
from arena.rating.tally import Tally


@dataclass(frozen=True)
class NashUncertainty:
    """Arrays run over all entrants."""

    low: Floats
    high: Floats
    support_chance: Floats


def nash_uncertainty(
    tally: Tally, theta: Floats, ratings: Ratings, rng: np.random.Generator, draws: int, level: float
) -> NashUncertainty:
    scores, members = np.empty((draws, len(theta))), np.zeros(len(theta))
    for draw, game in enumerate(plausible_games(tally, theta, rng, draws)):
        weights = np.zeros(len(theta))
        weights[ratings.ranked] = maxent_nash(game[np.ix_(ratings.ranked, ratings.ranked)]).weights
        scores[draw] = 0.5 + game @ weights
        members += weights > 0
    low, high = np.quantile(scores, [(1 - level) / 2, (1 + level) / 2], axis=0)
    estimate = ratings.nash_win_rates
    return NashUncertainty(np.minimum(low, estimate), np.maximum(high, estimate), members / draws)


def plausible_games(tally: Tally, theta: Floats, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
    wins = tally.worth * tally.wins + np.maximum(PRIOR_GAMES * expected_scores(theta), 1e-300)
    drawn = np.triu(tally.worth * tally.draws)
    for _ in range(draws):
        won, tied = rng.standard_gamma(wins), rng.standard_gamma(drawn)
        yield (won - won.T) / (2 * (won + won.T + tied + tied.T))
