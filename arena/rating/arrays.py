"""The arrays that the rating functions take, and the checks that they pass on the way in."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.errors import ArenaError

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


def as_square(values: ArrayLike, name: str) -> Floats:
    """A copy of `values` as a finite square matrix. `name` says what it is in the error."""
    matrix = np.array(values, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ArenaError(f"The {name} must be a square matrix, not of shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise ArenaError(f"The {name} must be finite, but cell [{row}, {column}] is {matrix[row, column]}.")
    return matrix


def as_points(values: ArrayLike) -> Floats:
    """A checked copy of a points table, with the diagonal cleared because self-play never counts."""
    points = as_square(values, "points table")
    if (points < 0).any():
        row, column = np.argwhere(points < 0)[0]
        raise ArenaError(f"Points cannot be negative, but cell [{row}, {column}] is {points[row, column]}.")
    np.fill_diagonal(points, 0.0)
    return points


def as_mask(values: ArrayLike, entrants: int, name: str) -> Mask:
    """One boolean per entrant. Integers are refused, since a list of indices would be misread as flags."""
    mask = np.asarray(values)
    if mask.shape != (entrants,) or (entrants and mask.dtype != np.bool_):
        raise ArenaError(f"'{name}' must hold one boolean for each of the {entrants} entrants.")
    return mask.astype(np.bool_)


def check_chance(chance: float, name: str) -> None:
    if not 0 < chance < 1:
        raise ArenaError(f"'{name}' must lie between 0 and 1, not {chance}.")


def as_counts(**named: ArrayLike) -> list[Floats]:
    """Counts of games, broadcast to one shape. The keywords name them in the error."""
    arrays = [np.asarray(values, dtype=np.float64) for values in named.values()]
    for name, counts in zip(named, arrays, strict=True):
        if not (np.isfinite(counts) & (counts >= 0)).all():
            raise ArenaError(f"'{name}' must be finite and not negative.")
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = ", ".join(f"'{name}' has {counts.shape}" for name, counts in zip(named, arrays, strict=True))
        raise ArenaError(f"The counts must have one shape, but {shapes}.") from None
