"""Ratings and pairings as pure functions of results.

Entrants are indices. `points[i, j]` is i's points against j: 1 for a win and a half each way for a draw.


SciPy's parts are named through `scipy`, which loads each on first use: most commands need none.
"""

from arena.rating.admission import Admission
from arena.rating.bradley_terry import ELO_SCALE, bradley_terry
from arena.rating.intervals import Interval, held_out
from arena.rating.nash import Equilibrium, maxent_nash
from arena.rating.payoff import Payoffs, zero_sum_game
from arena.rating.ranking import Ratings, placement_pairs, rate
from arena.rating.sampler import pair_probabilities, sample_pair
from arena.rating.skill import Skill, openskill_ratings

__all__ = [
    "ELO_SCALE",
    "Admission",
    "Equilibrium",
    "Interval",
    "Payoffs",
    "Ratings",
    "Skill",
    "bradley_terry",
    "held_out",
    "maxent_nash",
    "openskill_ratings",
    "pair_probabilities",
    "placement_pairs",
    "rate",
    "sample_pair",
    "zero_sum_game",
]
