"""The maximum-entropy Nash equilibrium of a symmetric zero-sum game.

The equilibria of an antisymmetric game A are the distributions p with A p <= 0. That set has no interior, which
costs general convex solvers their accuracy. So we first find who appears in any equilibrium, and then maximise
entropy among those entrants alone, where there is an interior to work in.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from arena.errors import ArenaError
from arena.rating.arrays import Floats, Mask, as_square
from arena.rating.entropy import maximise_entropy
from arena.rating.steps import interior_step

TOLERANCE = 1e-9
"""The most that anyone may gain against a certified equilibrium, as a share of the game's largest payoff."""

# (duality gap, smallest singular value that counts). A pass can fail where entrants differ by about its threshold.
# The finer ones then tell them apart, and the last takes them for clones.
_PASSES = ((1e-14, 1e-10), (1e-26, 1e-13), (1e-30, 1e-14), (1e-14, 1e-8))
_MAX_STEPS = 100


@dataclass(frozen=True)
class Equilibrium:
    """A distribution over entrants that none of them beats."""

    weights: Floats
    """Shape (n,). Sums to 1, and is exactly zero outside the support."""
    certified: bool
    """Whether the method ran to its end and nobody gains `TOLERANCE` against the weights. If not, they are the
    interior-point estimate: close to an equilibrium, but perhaps not the one of greatest entropy."""


def maxent_nash(game: ArrayLike) -> Equilibrium:
    """The equilibrium of greatest entropy, where `game[i, j]` is what i gains from j.

    Raises `ArenaError` unless the game is a finite antisymmetric matrix with at least one entrant.
    """
    payoffs = np.ascontiguousarray(_normalised(game))
    entrants = len(payoffs)
    if not payoffs.any():
        return Equilibrium(np.full(entrants, 1 / entrants), certified=True)

    beats_everyone = (payoffs > TOLERANCE).sum(axis=1) == entrants - 1
    if beats_everyone.any():  # the usual case in a small league, and it needs no solver
        return Equilibrium(beats_everyone.astype(np.float64), certified=True)

    # Between near-clones rounding can move weight, so the order of work must come from the payoffs, not the caller.
    order = np.argsort((np.sort(payoffs, axis=1) * np.sqrt(np.arange(1, entrants + 1))).sum(axis=1), kind="stable")
    solved = _solve(payoffs[np.ix_(order, order)])
    return Equilibrium(solved.weights[np.argsort(order)], solved.certified)


def equilibrium_among(members: Mask, game: Floats) -> Equilibrium:
    """The equilibrium of the game between `members`, with weights over all entrants."""
    inner = maxent_nash(game[np.ix_(members, members)])
    weights = np.zeros(len(game))
    weights[members] = inner.weights
    return Equilibrium(weights, inner.certified)


def _solve(payoffs: Floats) -> Equilibrium:
    for gap, rank_threshold in _PASSES:
        mass, support = _largest_support(payoffs, gap)
        against_support = payoffs[:, support]
        best = maximise_entropy(against_support[support], against_support[~support], mass[support], rank_threshold)
        if best is not None and _is_equilibrium(against_support, best):
            return Equilibrium(_spread(best, support), certified=True)
    return Equilibrium(_spread(mass[support], support), certified=False)


def maxent_minimax(scores: Floats) -> tuple[Equilibrium, Equilibrium]:
    """The optimal mixtures of greatest entropy for rows that maximise `scores` and columns that minimise them."""
    rows, columns = scores.shape
    positive = 1 + (scores - scores.min()) / (np.ptp(scores) or 1.0)
    # In this symmetric game every equilibrium holds an optimal mixture for each side, at a scale that the value fixes.
    upper = np.zeros((rows + columns + 1, rows + columns + 1))
    upper[:rows, rows:-1], upper[:rows, -1], upper[rows:-1, -1] = positive, -1, 1
    joint = maxent_nash(upper - upper.T)
    first, second = (Equilibrium(part / part.sum(), joint.certified) for part in np.split(joint.weights[:-1], [rows]))
    return first, second


def gains_against(game: Floats, weights: Floats) -> Floats:
    """What each row gains against an equilibrium. For its members that is exactly 0, not a rounding error."""
    support = weights > 0
    gains = game[:, support] @ weights[support]  # a payoff against anyone else may be infinite
    return np.where(support & (np.abs(gains) < TOLERANCE), 0.0, gains)


def _normalised(game: ArrayLike) -> Floats:
    """The game, exactly antisymmetric and scaled so that its largest payoff is 1 (or all are 0)."""
    payoffs = as_square(game, "game")
    if not payoffs.size:
        raise ArenaError("A game needs at least one entrant.")
    payoffs /= np.abs(payoffs).max() or 1.0
    if np.abs(payoffs + payoffs.T).max() > TOLERANCE:
        raise ArenaError("The game must be antisymmetric. For win rates P, pass (P - P.T) / 2.")
    return (payoffs - payoffs.T) / 2


def _largest_support(payoffs: Floats, gap: float) -> tuple[Floats, Mask]:
    """A near-equilibrium, and the entrants who appear in any equilibrium.

    Predictor-corrector steps drive every product mass * slack to zero together, where slack = value - payoffs @ mass.
    At the end of that path exactly one of an entrant's mass and slack is positive.
    """
    entrants = len(payoffs)
    point = np.empty((2, entrants))
    mass, slack = point  # views, which follow the updates to the point
    mass[:] = 1 / entrants
    gains = payoffs @ mass
    slack[:] = gains.max() + 1 - gains

    # The last column is for the change in the value, and the last row keeps the total mass at 1.
    system = np.ones((entrants + 1, entrants + 1), order="F")
    system[:-1, :-1] = -payoffs
    system[-1, -1] = 0.0
    diagonal = np.diag_indices(entrants)

    for _ in range(_MAX_STEPS):
        products = mass * slack
        total = products.sum()
        if total < gap:
            break
        system[diagonal] = slack / mass
        factors, pivots, singular = scipy.linalg.lapack.dgetrf(system)
        if singular:
            break
        predictor = _newton_change(factors, pivots, point, -products)
        reached = point + interior_step(point, predictor) * predictor
        target = (reached[0] @ reached[1] / total) ** 3 * total / entrants  # Mehrotra's rule
        corrector = _newton_change(factors, pivots, point, target - products - predictor[0] * predictor[1])
        point += interior_step(point, corrector) * corrector
    return mass, mass > slack


def _newton_change(factors: Floats, pivots: ArrayLike, point: Floats, wanted: Floats) -> Floats:
    """The change in (mass, slack), shape (2, n), that moves their products by `wanted` to first order."""
    mass, slack = point
    solution, _ = scipy.linalg.lapack.dgetrs(factors, pivots, np.concatenate([wanted / mass, [0.0]]))
    mass_change = solution[:-1]
    # Taken from the products, not the payoffs, so that a slack far below rounding error keeps its digits.
    return np.array([mass_change, (wanted - slack * mass_change) / mass])


def _is_equilibrium(payoffs: Floats, weights: Floats) -> bool:
    return bool(weights.min() >= 0 and abs(weights.sum() - 1) < TOLERANCE and (payoffs @ weights).max() < TOLERANCE)


def _spread(mass: Floats, support: Mask) -> Floats:
    """A distribution over all entrants from the masses of the support's members."""
    weights = np.zeros(len(support))
    weights[support] = mass / mass.sum()
    return weights
