"""Ordering by several figures, where differences within the solver's tolerance are ties."""

import numpy as np
from numpy.typing import ArrayLike

from arena.rating.arrays import Indices
from arena.rating.nash import TOLERANCE


def best_first(*keys: ArrayLike) -> Indices:
    """Indices by falling first key, with later keys and then the lower index breaking ties."""
    return np.argsort(shared_ranks(*keys), kind="stable")


def shared_ranks(*keys: ArrayLike) -> Indices:
    """Each index's rank from 1 in that order. Those that tie on every key share the best of their ranks."""
    places = np.array([_places(key) for key in keys])
    order = np.lexsort(places[::-1])
    differs = np.diff(places[:, order], prepend=0).any(axis=0)
    ranks = np.empty_like(order)
    ranks[order] = np.maximum.accumulate(differs * np.arange(1, len(order) + 1))
    return ranks


def _places(key: ArrayLike) -> Indices:
    """Each value's place from the top, shared by neighbours within `TOLERANCE`. Rounding would split some of those."""
    distinct, position = np.unique(-np.asarray(key, dtype=np.float64), return_inverse=True)
    return np.cumsum(np.diff(distinct, prepend=-np.inf) > TOLERANCE, dtype=np.intp)[position]
