"""How far the equilibrium, and each score against it, could be from their estimates."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from arena.rating.arrays import Floats
from arena.rating.nash import gains_against
from arena.rating.payoff import Payoffs
from arena.rating.plausible import drawn_equilibrium, plausible_games
from arena.rating.ranking import Ratings
from arena.rating.tally import Tally

# The least prior, in games won, for each side of a pair that has met. The prediction alone would rule out upsets by
# an entrant that has lost every game. A third keeps the posterior's median at about the observed win rate.
_LEAST_WINS = 1 / 3
_LIKELY = 0.02  # who has been in this share of the supports so far starts the next solve; it affects only speed


@dataclass(frozen=True)
class NashUncertainty:
    """Arrays run over all entrants."""

    low: Floats
    high: Floats
    support_chance: Floats


def nash_uncertainty(
    tally: Tally, theta: Floats, ratings: Ratings, rng: np.random.Generator, draws: int, level: float
) -> NashUncertainty:
    """Limits on each Nash-averaged win rate, from plausible games that are each solved among the ranked entrants.

    They are quantiles, stretched where need be to hold the estimate: a score piles up at its ceiling of one half, so
    the estimate can lie in a tail. There must be at least one ranked entrant and one draw.
    """
    prior = np.maximum(Payoffs.prior(theta), _LEAST_WINS * (tally.games > 0))
    games = plausible_games(tally.worth * tally.wins + prior, tally.worth * tally.draws, rng)
    scores, in_support = np.empty((draws, len(theta))), np.zeros(len(theta))
    for draw, game in enumerate(islice(games, draws)):
        weights = drawn_equilibrium(game, ratings.ranked, (ratings.nash_weights > 0) | (in_support > _LIKELY * draw))
        scores[draw] = 0.5 + gains_against(game, weights)
        in_support += weights > 0
    # These are the quantiles beyond which one more draw falls with the stated chance. The default ones lie inside.
    low, high = np.quantile(scores, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    estimate = ratings.nash_win_rates
    return NashUncertainty(np.minimum(low, estimate), np.maximum(high, estimate), in_support / draws)
