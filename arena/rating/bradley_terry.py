"""Bradley-Terry strengths: i is expected to score sigmoid(theta[i] - theta[j]) against j."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from arena.errors import ArenaError
from arena.rating.arrays import Floats, as_points
from arena.rating.steps import damped_step

ELO_SCALE = 400 / math.log(10)
"""Elo points per unit of strength."""

_CONVERGED = 1e-7  # a Newton step this small leaves an error of about its square
_MAX_STEPS = 500


def bradley_terry(points: ArrayLike, ridge: float = 0.1) -> Floats:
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
    groups, group = connected_components(played, directed=False)
    if ridge == 0 and connected_components(scored > 0, connection="strong")[0] > groups:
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
        change = np.linalg.solve(np.diag(information.sum(axis=1)) - information + base_curvature, gradient)
        reach = np.subtract.outer(change, change).max(where=played, initial=0.0)
        theta += damped_step(reach) * change
        if reach < _CONVERGED:
            break
    return theta


def expected_scores(theta: Floats) -> Floats:
    """The model's expected score for each row against each column, shape (n, n)."""
    return expit(np.subtract.outer(theta, theta))
