"""What a report shows, whatever it is of. The terminal, LaTeX, HTML and the figures each draw this."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile

import numpy as np
from numpy.typing import NDArray

MISSING = "-"


@dataclass(frozen=True)
class Measure:
    """One figure for every row, ready to print."""

    columns: Sequence[tuple[str, Sequence[str]]]  # heading and cells of the figure, then of its interval if it has one
    in_paper: bool  # whether it earns a place in a table as wide as a page


@dataclass(frozen=True, eq=False)
class Headline:
    """The figure that decides the rank, from 0 to 1. Arrays are by row, with NaN where there is no figure."""

    name: str
    values: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    weights: NDArray[np.float64]  # Nash weights
    par: float  # what the equilibrium itself scores
    level: float | None  # of the intervals


@dataclass(frozen=True, eq=False)
class Matrix:
    title: str
    columns: Sequence[str] | None  # None where they are the rows
    values: NDArray[np.float64]  # [rows, columns], from 0 to 1; NaN where not played
    games: NDArray[np.int64] | None = None
    are_win_rates: bool = True


@dataclass(frozen=True, eq=False)
class Listing:
    """A further table, whose rows are not those of the ranking."""

    title: str
    row_heading: str
    labels: Sequence[str]
    measures: Sequence[Measure]


@dataclass(frozen=True, eq=False)
class View:
    title: str
    row_heading: str
    labels: Sequence[str]  # best first, and all different
    ranks: Sequence[int | None]
    remarks: Sequence[str]  # such as "provisional", or empty
    measures: Sequence[Measure]  # the most telling first
    headline: Headline
    matrix: Matrix
    listings: Sequence[Listing] = ()
    notes: Sequence[str] = ()


def figure(value: float | None, form: str) -> str:
    return MISSING if value is None or math.isnan(value) else format(value, form)


def measure(
    heading: str,
    values: Iterable[float | None],
    form: str,
    bounds: Iterable[tuple[float | None, float | None]] = (),
    level: float | None = None,
    *,
    in_paper: bool = True,
) -> list[Measure]:
    """The measure, or nothing if no row has the figure. A heading may have two lines."""
    cells = [figure(value, form) for value in values]
    ends = [[figure(end, form).removesuffix("%") for end in pair] for pair in bounds]
    intervals = [MISSING if MISSING in pair else f"[{pair[0]}, {pair[1]}]" for pair in ends]
    columns = [(heading, cells), (f"{figure(level, '.0%')}\ninterval", intervals)]
    known = [column for column in columns if set(column[1]) - {MISSING}]
    return [Measure(known, in_paper)] if known else []


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def shortened(labels: Sequence[str], width: int) -> list[str]:
    """Cut to the width by ellipses, placed so that the labels stay different. If none can be, they are kept whole."""
    long = [label for label in labels if len(label) > width]
    if not long:
        return list(labels)
    best = 0 if any("/" in label for label in long) else width // 2  # a path is known by its end
    heads = sorted(range(width), key=lambda head: abs(head - best))
    shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*long, strict=False)))
    cuts = ([label[:head] + "…" + label[len(label) - width + head + 1 :] for label in labels] for head in heads)
    for cut in chain(cuts, [[f"…{label[shared : shared + width - 2]}…" for label in labels]]):
        short = [label if len(label) <= width else each for label, each in zip(labels, cut, strict=True)]
        if len(set(short)) == len(set(labels)):
            return short
    return list(labels)
