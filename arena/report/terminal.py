"""A report as terminal tables, laid out for the width that there is. Names go in as Text, never as markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Column, Table
from rich.text import Text

from arena.report.standings import Standings
from arena.report.style import number_column, plain_table
from arena.report.view import Listing, Measure, View, counted, figure, shortened
from arena.report.views import standings_view

_MAX_ROWS = 20  # of every table but the ranking, which has them all
_MAIN_MEASURES = 3  # for which names are shortened, if need be
_SHORT_NAME = 20  # characters
_GAP = 2  # characters between columns


def render(standings: Standings) -> "Screen":
    return Screen(standings_view(standings))


@dataclass(frozen=True)
class Screen:
    view: View

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        view, width = self.view, options.max_width
        parts = list(_ranking(view, width))
        if np.isfinite(view.matrix.values).any():
            parts += _matrices(view, width)
        for listing in view.listings:
            parts += _listing(listing, width)
        for title, table in parts:
            yield Text(title, "bold")  # apart from the table, which would wrap it to its own width
            yield table
        yield from map(Text, view.notes)


_Part = tuple[str, Table]


def _ranking(view: View, width: int) -> Iterator[_Part]:
    """Every row, with the columns that fit. The other columns follow, for the top rows."""
    ranks, remarks = [str(rank or "") for rank in view.ranks], [f" ({each})" if each else "" for each in view.remarks]
    room = width - _width(["#", *ranks]) - _GAP
    for_names = room - sum(map(_measure_width, view.measures[:_MAIN_MEASURES])) - _width(remarks)
    labels = shortened(view.labels, max(_SHORT_NAME, for_names))
    names = [Text.assemble(label, (remark, "dim")) for label, remark in zip(labels, remarks, strict=True)]
    shown = _fitting(view.measures, room - _width([view.row_heading, *map(str, names)]), at_least=2)
    yield view.title, _table([("#", ranks), (view.row_heading, names)], shown)
    yield from _listing(Listing("Other figures", view.row_heading, view.labels, view.measures[len(shown) :]), width)


def _listing(listing: Listing, width: int) -> Iterator[_Part]:
    """As many tables as its columns need."""
    rest, title = listing.measures, listing.title + _top(_MAX_ROWS, len(listing.labels))
    while rest:
        needed = sum(map(_measure_width, rest)) + 2 * _GAP
        names = shortened(listing.labels, max(_SHORT_NAME, width - needed))[:_MAX_ROWS]
        shown = _fitting(rest, width - _width([listing.row_heading, *names]) - _GAP, at_least=1)
        yield title, _table([(listing.row_heading, [Text(name) for name in names])], shown)
        rest, title = rest[len(shown) :], f"{listing.title}, continued"


def _table(keys: Sequence[tuple[str, Sequence[str | Text]]], measures: Sequence[Measure]) -> Table:
    """The last of the keys holds the names, and is the only column that folds."""
    figures = [column for each in measures for column in each.columns]
    table = plain_table("")
    for place, (heading, _) in enumerate([*keys, *figures], 1):
        is_names = place == len(keys)
        table.add_column(Text(heading), justify="left" if is_names else "right", no_wrap=not is_names, overflow="fold")
    for row in zip(*(cells for _, cells in [*keys, *figures]), strict=False):
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    return table


def _matrices(view: View, width: int) -> Iterator[_Part]:
    """As much of the top left corner as fits, and the games behind it."""
    matrix, square = view.matrix, view.matrix.columns is None
    corner = np.s_[:_MAX_ROWS, :_MAX_ROWS]
    labels = view.labels[:_MAX_ROWS]
    headings = labels if matrix.columns is None else shortened(matrix.columns[:_MAX_ROWS], _SHORT_NAME)
    games = None if matrix.games is None else matrix.games[corner]
    cell = _width([figure(np.nanmax(matrix.values), ".0%"), "" if games is None else str(games.max())])

    def fitting(names: Sequence[str], columns: Sequence[str]) -> int:
        ends = np.cumsum([max(cell, _width([each])) for each in columns])
        return max(1, int((ends <= width - _width(names) - _GAP).sum()))

    if square and fitting(labels, headings) < len(headings):
        headings = [str(place) for place in range(1, len(labels) + 1)]
        names = shortened(view.labels, max(_SHORT_NAME, width - cell * len(labels) - 2 * _GAP - 3))[:_MAX_ROWS]
        labels = [f"{place:>{len(headings[-1])}} {name}" for place, name in zip(headings, names, strict=True)]
    elif not square and fitting(labels, headings) < len(headings):
        labels = shortened(view.labels, _SHORT_NAME)[:_MAX_ROWS]
    columns = fitting(labels, headings)
    rows = columns if square else len(labels)
    cut = _top(rows, len(view.labels))
    if not square and columns < matrix.values.shape[1]:
        cut += f", first {columns} of {matrix.values.shape[1]} columns"

    def table(cells: list[list[Text]]) -> Table:
        grid = plain_table("", Column(overflow="fold"), *map(number_column, headings[:columns]))
        for place, (label, row) in enumerate(zip(labels, cells, strict=False)):
            grid.add_row(Text(label), *(Text() if square and at == place else each for at, each in enumerate(row)))
        return grid

    values = matrix.values[:rows, :columns]
    played = np.empty(0) if games is None else np.unique(games[:rows, :columns][games[:rows, :columns] > 0])
    title = matrix.title + cut + (f", from {counted(played[0], 'game')} a pair" if len(played) == 1 else "")
    if (np.isnan(values) & ~(np.eye(rows, columns, dtype=bool) & square)).any():
        title += " (- is not played)"
    colour = _colour if matrix.are_win_rates else lambda _: ""
    yield title, table([[Text(figure(each, ".0%"), colour(each)) for each in row] for row in values])
    if games is not None and len(played) > 1:
        yield (
            "Games behind each cell",
            table([[Text(str(each or "-")) for each in row] for row in games[:rows, :columns]]),
        )


def _fitting(measures: Sequence[Measure], room: int, *, at_least: int) -> Sequence[Measure]:
    return measures[: max(at_least, int((np.cumsum([_measure_width(each) for each in measures]) <= room).sum()))]


def _measure_width(measure: Measure) -> int:
    return sum(_width([*heading.split("\n"), *cells]) for heading, cells in measure.columns)


def _width(cells: Sequence[str]) -> int:
    return max(map(cell_len, cells), default=0) + _GAP


def _top(shown: int, total: int) -> str:
    return f", top {shown} of {total}" if shown < total else ""


def _colour(win_rate: float) -> str:
    return "cyan" if win_rate > 0.55 else "yellow" if win_rate < 0.45 else ""
