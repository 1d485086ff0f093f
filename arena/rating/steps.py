"""How much of a Newton step to take."""

import math

from arena.rating.arrays import Floats

_BOUNDARY_SHARE = 0.99


def interior_step(values: Floats, change: Floats) -> float:
    """The share of `change`, at most all of it, that takes positive `values` at most 99% of the way to zero."""
    fastest_fall = -float((change / values).min())
    return _BOUNDARY_SHARE / max(fastest_fall, _BOUNDARY_SHARE)


def damped_step(reach: float) -> float:
    """A share of a Newton step that is sure to lower a sum of exponential or logistic losses.

    `reach` is the most that the full step would move any exponent. Curvature grows by at most exp(reach) on the way,
    and this share minimises the bound that follows. It tends to 1 near the optimum, so convergence stays quadratic,
    and unlike a line search it does not compare losses whose difference is lost in rounding.
    """
    return math.log1p(reach) / reach if reach > 0 else 1.0
