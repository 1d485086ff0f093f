"""Choosing the next pair so that games go where they sharpen the equilibrium."""

from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from arena.errors import ArenaError
from arena.rating.arrays import Floats, Mask, as_mask
from arena.rating.nash import equilibrium_among
from arena.rating.payoff import Payoffs, zero_sum_game
from arena.rating.plausible import drawn_equilibrium, plausible_games

POSTERIOR_DRAWS = 3
"""Plausible tables solved beside the estimate, so that an entrant who might be in the support gets games."""

UNIFORM_SHARE = 0.2
"""Weight shared equally, so that a lone champion has opponents and early bad luck shuts nobody out."""

_LEAST_VARIANCE = 0.01  # of a game's score: a pair that has been one-sided so far may yet surprise
_PRIOR_GAMES = 32  # so that a pair's first match does not make it look settled


def pair_probabilities(
    points: ArrayLike, available: ArrayLike, rng: np.random.Generator, allowed: Mask | bool = True
) -> Floats:
    """The chance of each pair (i < j) playing next, shape (n, n). The upper triangle sums to 1 and the rest is 0.

    Equilibria are solved among the `available` entrants, of whom there must be two or more. Each of their pairs
    that is `allowed`, shape (n, n), has a positive chance, and no other pair has any; there must be one. The chances
    rest on posterior draws taken from `rng`.
    """
    payoffs = Payoffs.fit(points)
    is_available = as_mask(available, len(payoffs.theta), "available")
    entrants = np.count_nonzero(is_available)
    if entrants < 2:
        raise ArenaError(f"A pairing needs at least two available entrants, not {entrants}.")

    estimate = equilibrium_among(is_available, zero_sum_game(payoffs.win_rates)).weights
    games = islice(plausible_games(payoffs.evidence, np.zeros_like(payoffs.evidence), rng), POSTERIOR_DRAWS)
    likely = np.mean([estimate, *(drawn_equilibrium(game, is_available, estimate > 0) for game in games)], axis=0)
    mixture = (1 - UNIFORM_SHARE) * likely + UNIFORM_SHARE * is_available / entrants
    # A pair's games then grow as its weight times its spread, and one that has had too few by luck soon catches up.
    variance = (payoffs.win_rates * payoffs.win_rates.T + _LEAST_VARIANCE) / (payoffs.games + _PRIOR_GAMES)
    chances: Floats = np.triu(np.outer(mixture, mixture) ** 2 * variance * allowed, k=1)
    chances /= chances.sum()
    return chances


def sample_pair(
    points: ArrayLike, available: ArrayLike, rng: np.random.Generator, allowed: Mask | bool = True
) -> tuple[int, int, float]:
    """A pair (i < j) drawn by `pair_probabilities`, and the chance that it had."""
    chances = pair_probabilities(points, available, rng, allowed)
    i, j = divmod(int(rng.choice(chances.size, p=chances.ravel())), len(chances))
    return i, j, float(chances[i, j])
