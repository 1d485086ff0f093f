"""Bradley-Terry strengths: i is expected to score sigmoid(theta[i] - theta[j]) against j."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from arena.errors import ArenaError
from arena.rating.arrays import Floats, Indices, as_points
from arena.rating.steps import damped_step
from arena.rating.tally import Tally

ELO_SCALE = 400 / math.log(10)
"""Elo points per unit of strength."""

RIDGE = 0.1
"""Keeps an unbeaten entrant finite. It is a normal prior on strength with a deviation of 550 Elo."""

_CONVERGED = 1e-7  # a Newton step this small leaves an error of about its square
_MAX_STEPS = 500


def bradley_terry(points: ArrayLike, ridge: float = RIDGE) -> Floats:
    """The strengths that maximise the log-likelihood of `points` minus `ridge * |theta|^2 / 2`.

    Each group of entrants linked by games has mean strength 0, so separate groups are not comparable, and an
    entrant without games gets 0. Without a ridge an unbeaten or winless side has no finite strength, which raises
    `ArenaError`.
    """
    scored = as_points(points)
    if not 0 <= ridge < math.inf:
        raise ArenaError(f"The ridge must be finite and not negative, but is {ridge}.")
    games = scored + scored.T
    played = games > 0
    group = linked_groups(games)
    if ridge == 0 and not has_finite_strengths(scored):
        raise ArenaError("Some entrants never dropped a point to the rest, so their strength needs a ridge above 0.")

    # The likelihood is flat along a shift of a whole group. No step goes that way, so curvature there is free, and
    # it keeps the Hessian invertible without a ridge.
    base_curvature = ridge * np.eye(len(scored)) + np.equal.outer(group, group)
    theta = np.zeros(len(scored))
    for _ in range(_MAX_STEPS):
        expected = expected_scores(theta)
        upsets = scored * expected.T  # unlike points minus their expectation, exact for a lopsided pair
        gradient = (upsets - upsets.T).sum(axis=1) - ridge * theta
        information = games * expected * expected.T
        change = np.linalg.solve(_laplacian(information) + base_curvature, gradient)
        reach = np.subtract.outer(change, change).max(where=played, initial=0.0)
        theta += damped_step(reach) * change
        if reach < _CONVERGED:
            break
    return theta


def expected_scores(theta: Floats) -> Floats:
    """The model's expected score for each row against each column, shape (n, n)."""
    return scipy.special.expit(np.subtract.outer(theta, theta))


def linked_groups(games: Floats) -> Indices:
    """A label for each entrant, shared by those whom a chain of games links."""
    return scipy.sparse.csgraph.connected_components(games > 0, directed=False)[1].astype(np.intp)


def has_finite_strengths(points: Floats) -> bool:
    """Whether the fit exists without a ridge: no part of a group took every point from the rest of it."""
    components = scipy.sparse.csgraph.connected_components
    return components(points > 0, connection="strong")[0] == components(points > 0)[0]


def strength_errors(tally: Tally, theta: Floats) -> Floats:
    """The standard error of each strength about its group's mean, for the fit with the default ridge.

    This is a sandwich estimate, so draws narrow it and faults widen it. Its filling is the model's variance of a
    decided game. Squared residuals, the usual filling, vanish for an unbeaten entrant, who is the least certain.

    Poorly measured entrants tend to err the same way, because a schedule drops the unlucky and the ridge lifts the
    winless, and that shifts the mean. So whatever error others have beyond an entrant's own is taken not to cancel.
    """
    games, expected, group = tally.games, expected_scores(theta), linked_groups(tally.games)
    information = games * expected * expected.T
    decided = 1 - tally.draws / (games + 1)  # as if one more game had been decided, so never 0
    ridge, together = RIDGE * np.eye(len(theta)), np.equal.outer(group, group)
    centring = np.eye(len(theta)) - together / together.sum(axis=0)
    bread = np.linalg.solve(_laplacian(information) + ridge, centring)
    filling = _laplacian(information * decided / tally.worth) + ridge
    errors = np.sqrt((bread * (filling @ bread)).sum(axis=0))
    excess = np.maximum(errors - errors[:, np.newaxis], 0).mean(axis=1, where=together)
    widened: Floats = np.hypot(errors, excess)
    return widened


def _laplacian(weights: Floats) -> Floats:
    degrees: Floats = weights.sum(axis=1)
    return np.diag(degrees) - weights
