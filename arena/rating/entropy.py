"""The distribution of greatest entropy under homogeneous linear constraints."""

import numpy as np
import scipy

from arena.rating.arrays import Floats, Mask
from arena.rating.steps import damped_step, interior_step

_BARRIER_WEIGHTS = np.geomspace(1e-2, 1e-12, 11)  # any lower, and the Newton systems lose all their digits
_MAX_BARRIER_STEPS = 30  # for each weight
_MAX_DUAL_STEPS = 100
_ROUNDING = 1e-14  # a constraint broken by less than this holds
_ENTROPY_SLACK = 1e-10


def maximise_entropy(equalities: Floats, inequalities: Floats, start: Floats, rank_threshold: float) -> Floats | None:
    """The distribution p of greatest entropy with `equalities @ p = 0` and `inequalities @ p <= 0`.

    Singular values of the equalities under `rank_threshold` count as zero. Once projected onto the equalities,
    `start` must be positive and meet every inequality strictly; the answer is None if it does not.
    """
    fixed, free = _split_space(equalities, rank_threshold)
    inside = free.T @ (free @ start)
    if not ((inside > 0).all() and (inequalities @ inside < 0).all()):
        return None
    inside /= inside.sum()
    if len(free) == 1:
        return inside

    unconstrained = _solve_dual(fixed)
    if _is_feasible(unconstrained, fixed, inequalities):  # as with clones, which only share out their weight
        return unconstrained

    # The barrier leaves an error of up to the root of its last weight, but shows which inequalities are tight.
    rough, tight = _follow_barrier(free, inequalities, inside)
    fixed, _ = _split_space(np.vstack([fixed, inequalities[tight]]), rank_threshold)
    exact = _solve_dual(fixed)
    # An inequality that is only nearly tight can be misjudged, and forcing it costs entropy or feasibility.
    entr = scipy.special.entr
    if _is_feasible(exact, fixed, inequalities) and entr(exact).sum() > entr(rough).sum() - _ENTROPY_SLACK:
        return exact
    return rough


def _split_space(rows: Floats, rank_threshold: float) -> tuple[Floats, Floats]:
    """Orthonormal rows that span the given ones, and orthonormal rows that span their null space."""
    try:
        _, singular_values, basis = scipy.linalg.svd(rows)
    except np.linalg.LinAlgError:  # the fast driver can fail on repeated singular values, which these games have
        _, singular_values, basis = scipy.linalg.svd(rows, lapack_driver="gesvd")
    rank = np.count_nonzero(singular_values > rank_threshold)
    return basis[:rank], basis[rank:]


def _is_feasible(weights: Floats, equalities: Floats, inequalities: Floats) -> bool:
    return bool((np.abs(equalities @ weights) < _ROUNDING).all() and (inequalities @ weights < _ROUNDING).all())


def _solve_dual(equalities: Floats) -> Floats:
    """The distribution of greatest entropy that is orthogonal to some orthonormal rows, if there is one.

    Its logarithm lies in their span, up to a constant. Newton steps move that logarithm, so a mass can be tiny.
    """
    log_weights = np.zeros(equalities.shape[1])
    ridge = np.finfo(np.float64).eps * np.eye(len(equalities))  # vanishing masses would make the Hessian singular
    for _ in range(_MAX_DUAL_STEPS):
        weights = scipy.special.softmax(log_weights)
        residual = equalities @ weights
        change = -np.linalg.solve((equalities * weights) @ equalities.T + ridge, residual) @ equalities
        log_weights += damped_step(change.max()) * change
        if (np.abs(residual) < _ROUNDING).all():
            break
    return scipy.special.softmax(log_weights)


def _follow_barrier(free: Floats, inequalities: Floats, start: Floats) -> tuple[Floats, Mask]:
    """A primal-dual barrier method within the span of `free`. Returns its last point and the tight inequalities."""
    size = len(start)
    moves = free.T @ scipy.linalg.null_space(free.sum(axis=1)[np.newaxis])  # columns that keep the total mass
    # The weights are the slacks of their own bounds, so they come first and the inequalities' slacks follow.
    slack = np.concatenate([start, -inequalities @ start])
    slack_moves = np.vstack([moves, -inequalities @ moves])
    prices = _BARRIER_WEIGHTS[0] / slack

    for barrier in _BARRIER_WEIGHTS:
        for _ in range(_MAX_BARRIER_STEPS):
            pull, curvature = barrier / slack, prices / slack
            pull[:size] -= np.log(slack[:size])
            curvature[:size] += 1 / slack[:size]
            # Least squares on the Hessian's square root, which has half as many digits to lose as the Hessian.
            root = np.sqrt(curvature)
            change = slack_moves @ np.linalg.lstsq(root[:, np.newaxis] * slack_moves, pull / root, rcond=None)[0]
            price_change = (barrier - prices * change) / slack - prices
            slack += interior_step(slack, change) * change
            prices += interior_step(prices, price_change) * price_change
            if curvature @ change**2 < barrier:
                break
    return slack[:size], (prices > slack)[size:]
