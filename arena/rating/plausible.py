"""Games that the results make plausible, and their equilibria."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import scipy

from arena.rating.arrays import Floats, Mask
from arena.rating.nash import TOLERANCE, maxent_nash

_MOST_FOR_LEAST_SQUARES = 50  # entrants; beyond that the interior-point method is quicker


def plausible_games(wins: Floats, draws: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Endless zero-sum games, with each pair's chances from Dirichlet(wins[i, j], draws[i, j], wins[j, i])."""
    drawn = np.triu(draws)
    while True:
        won, tied = rng.standard_gamma(wins), rng.standard_gamma(drawn)
        total = won + won.T + tied + tied.T
        yield np.divide(won - won.T, 2 * total, out=total, where=total > 0)


def drawn_equilibrium(game: Floats, players: Mask, likely: Mask) -> Floats:
    """The equilibrium among `players` of a game drawn at random, which has only one. Shape (n,).

    It is solved among the `likely` players, of whom there must be one. Whoever beats that solution joins them, until
    nobody does. So a poor guess costs only time, and a good one leaves a small game however many play.
    """
    candidates = likely & players
    while True:
        weights = np.zeros(len(game))
        weights[candidates] = _sole_equilibrium(game[candidates][:, candidates])
        challengers = players & ~candidates & (game @ weights > TOLERANCE)
        if not challengers.any():
            return weights
        candidates |= challengers


def _sole_equilibrium(game: Floats) -> Floats:
    """With no entropy to maximise, any weights and slacks >= 0 will do that sum to 1 and give A p + s = 0."""
    size = len(game)
    if size <= _MOST_FOR_LEAST_SQUARES:
        system, wanted = np.eye(size + 1, 2 * size, k=size), np.zeros(size + 1)
        system[:size, :size], system[size, :size], wanted[size] = game, 1, 1
        with suppress(RuntimeError):  # out of iterations
            solution, residual = scipy.optimize.nnls(system, wanted, maxiter=20 * size)
            if residual < TOLERANCE / 10:
                return np.where(solution[:size] > TOLERANCE, solution[:size], 0)
    return maxent_nash(game).weights
