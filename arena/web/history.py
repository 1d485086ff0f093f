"""OpenSkill ratings over the course of a league, and their chart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rating.skill import openskill_history
from arena.report.results import MatchLog
from arena.report.totals import scores

_POINTS = 100
_TICKS = 5  # on an axis, at most


class History(NamedTuple):
    matches: list[int]  # how many had counted by each point, from 0
    ratings: NDArray[np.float32]  # [points, entrant ids]


class Chart(NamedTuple):
    """Places are percentages of the plot, from its top left."""

    lines: dict[int, str]  # by entrant id, as SVG points
    x_ticks: list[tuple[float, float]]  # the value, and its place
    y_ticks: list[tuple[float, float]]


def rating_history(log: MatchLog) -> History:
    ends = np.unique(np.linspace(0, len(log.matches), _POINTS + 1).round().astype(int))
    skills = openskill_history(len(log.entrants), map(scores, np.split(log.matches, ends)[:-1]))
    return History(ends.tolist(), np.array([[each.ordinal for each in point] for point in skills], np.float32))


def chart(history: History, ids: Sequence[int]) -> Chart | None:
    """None while there is nothing to draw."""
    ids = [each for each in ids if each < history.ratings.shape[1]]
    if not ids or len(history.matches) < 2:
        return None
    ratings, last = history.ratings[:, ids], history.matches[-1]
    y_step, x_step = _step(float(np.ptp(ratings))), _step(last)
    low, high = np.floor(ratings.min() / y_step) * y_step, (np.floor(ratings.max() / y_step) + 1) * y_step
    xs, ys = (100 * np.array(history.matches) / last).tolist(), (100 * (high - ratings.T) / (high - low)).tolist()
    return Chart(
        {each: " ".join(map("{:.1f},{:.1f}".format, xs, line)) for each, line in zip(ids, ys, strict=True)},
        [(x, 100 * x / last) for x in range(0, last + 1, x_step)],
        [(y, 100 * (high - y) / (high - low)) for y in range(round(low), round(high) + 1, y_step)],
    )


def _step(span: float) -> int:
    return next(step for power in range(12) for each in (1, 2, 5) if (step := each * int(10**power)) * _TICKS >= span)
