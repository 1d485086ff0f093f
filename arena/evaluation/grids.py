"""Sheets with a name on each row and each column: win rates of one against the other, or agents by tasks."""

import logging
import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError, suggest
from arena.evaluation.cells import (
    check_percent_signs,
    heading_key,
    listed,
    note,
    numbers,
    plain_number,
    refuse,
    unique_names,
)
from arena.report.results import TaskScores, WinRateTable
from arena.tables import Sheet, quoted

NAME_HEADINGS = {"", "name", "agent", "entrant", "model", "player", "team", "policy", "method"}
_REMARK_HEADINGS = {"note", "notes", "remark", "remarks", "comment", "comments", "description"}
_ROUNDING = 0.0101  # how far from 1 two cells may sum when each is rounded to a whole percent

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Grid:
    """Each part is read when it is first asked for, and raises ArenaError if it cannot be."""

    sheet: Sheet

    @cached_property
    def name_column(self) -> int:
        """The first, unless only the last is headed like a column of names."""
        first, last = (heading_key(self.sheet.headings[end]) for end in (0, -1))
        names_last = last in NAME_HEADINGS and first not in NAME_HEADINGS
        if names_last and last not in map(heading_key, self.sheet.cells[1:, 0]):
            return len(self.sheet.headings) - 1
        return 0

    @cached_property
    def columns(self) -> list[int]:
        """Of the sheet: those with the values, and not the names or anyone's remarks."""
        columns = [each for each in range(len(self.sheet.headings)) if each != self.name_column]
        columns = [each for each in columns if not self._has_remarks(each)]
        if not columns:
            raise ArenaError(f"{self.sheet.source} has one column. Separate cells by commas, semicolons or tabs.")
        return columns

    def _has_remarks(self, column: int) -> bool:
        heading, *cells = self.sheet.cells[:, column]
        return heading_key(heading) in _REMARK_HEADINGS and all(math.isnan(plain_number(each)) for each in set(cells))

    @cached_property
    def row_names(self) -> tuple[str, ...]:
        return unique_names(self.sheet, range(1, len(self.sheet.cells)), [self.name_column])

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        return unique_names(self.sheet, [0], self.columns)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        return numbers(self.sheet, self.columns)

    def shared_names(self) -> int:
        """How many columns are headed by a row's name. This never raises for a bad name."""
        rows = {name.casefold() for name in set(self.sheet.cells[1:, self.name_column]) if name}
        return sum(self.sheet.headings[column].casefold() in rows for column in self.columns)

    def is_complementary(self) -> bool:
        """Whether, whatever their names, the cells are those of a table of win rates."""
        if self.values.shape != (len(self.column_names), len(self.row_names)):  # which only a square has
            return False
        sums = (self.values + self.values.T)[np.triu_indices(len(self.values), 1)]
        sums = sums[~np.isnan(sums)]
        return len(sums) > 0 and any(np.allclose(sums / whole, 1, atol=_ROUNDING) for whole in (1, 100))


def read_win_rates(grid: Grid, title: str, games: int | None) -> WinRateTable:
    """A pair may be given once or both ways round. The diagonal never counts."""
    sheet, order = grid.sheet, _column_order(grid)
    columns, rates = [grid.columns[each] for each in order], grid.values[:, order]
    sums = rates + rates.T
    in_percent = bool((np.abs(sums / 100 - 1) <= _ROUNDING).sum() > (np.abs(sums - 1) <= _ROUNDING).sum())
    rates = rates / (100 if in_percent else 1)
    diagonal = np.eye(len(rates), dtype=bool)
    note(sheet, diagonal & (np.abs(rates - 0.5) > _ROUNDING), columns, "Left out as self-play, though not 50%")
    rates[diagonal] = np.nan
    check_percent_signs(sheet, columns, rates, by_column=False)
    refuse(sheet, (rates < 0) | (rates > 1), columns, "{} is no win rate: those run from 0 to 1, or from 0% to 100%.")

    contradictory = np.abs(rates + rates.T - 1) > _ROUNDING
    if contradictory.any():
        row, other = np.argwhere(contradictory)[0]
        mirror = other + 1, columns[row]
        raise sheet.error(
            row + 1,
            columns[other],
            f"{{}} and {quoted(sheet.cells[mirror])} at {sheet.place(*mirror)} are the two sides of one pair, so they "
            "should add up to 100%. Count a draw as half a win, and leave an unplayed pair empty.",
        )
    if len(rates) > 1 and np.isnan(rates).all():
        raise ArenaError(f"{sheet.source} has no win rate between two entrants.")
    rates = np.where(np.isnan(rates), 1 - rates.T, rates)
    rates = 0.5 + (rates - rates.T) / 2
    rates[diagonal] = 0.5
    log.info(
        "Read %s as win rates%s of row against column among %d entrants, %s.",
        *(sheet.source, " in percent" if in_percent else "", len(rates)),
        f"from {games:,} games a pair" if games else "taken as exact (--games N gives intervals)",
    )
    return WinRateTable(title, grid.row_names, rates, games)


def _column_order(grid: Grid) -> list[int]:
    """For each row, which of the value columns has the same entrant."""
    rows, columns = ([name.casefold() for name in each] for each in (grid.row_names, grid.column_names))
    if len(rows) == len(columns) and not grid.shared_names():
        log.warning("No column has a row's name, so the columns are taken to be in the rows' order.")
        return list(range(len(rows)))
    advice = "A table of win rates has the same names both ways; for agents by tasks, pass --kind tasks."
    for column, name in zip(grid.columns, columns, strict=True):
        if name not in rows:
            raise grid.sheet.error(0, column, f"{{}} heads a column but no row. {advice}")
    for row, name in enumerate(rows, 1):
        if name not in columns:
            raise grid.sheet.error(row, grid.name_column, f"{{}} heads a row but no column. {advice}")
    return [columns.index(name) for name in rows]


def read_task_scores(grid: Grid, title: str, lower_is_better: bool | Collection[str]) -> TaskScores:
    """A blank is a task that the agent did not finish, and takes the worst score that any agent has on it."""
    agents, tasks = grid.row_names, grid.column_names
    check_percent_signs(grid.sheet, grid.columns, grid.values, by_column=True)
    lower = _chosen(tasks, lower_is_better)
    scores = np.where(lower, -grid.values, grid.values)
    blank = np.isnan(scores)
    if blank.all():
        raise ArenaError(f"{grid.sheet.source} has no scores.")
    note(grid.sheet, blank, grid.columns, "Blank, and so given the task's worst score")
    worst, best = np.nan_to_num(np.fmin.reduce(scores)), np.nan_to_num(np.fmax.reduce(scores))
    worst = np.where(worst == best, worst - np.maximum(1, np.abs(worst)), worst)  # a lone finisher still beats a blank
    reversed_tasks = [task for task, each in zip(tasks, lower, strict=True) if each]
    log.info(
        "Read %s as the scores of %d agents (rows) on %d tasks (columns). %s.",
        *(grid.sheet.source, len(agents), len(tasks)),
        f"Lower is better on {listed(reversed_tasks)}" if reversed_tasks else "Higher is better",
    )
    return TaskScores(title, agents, tasks, np.where(blank, worst, scores))


def _chosen(tasks: tuple[str, ...], choice: bool | Collection[str]) -> list[bool]:
    """A task that is called `all` stands only for itself."""
    if isinstance(choice, bool):
        return [choice] * len(tasks)
    keys = [task.casefold() for task in tasks]
    wanted = {name.strip().casefold() for name in choice}
    unknown = sorted(wanted - {*keys, "all"})
    if unknown:
        raise ArenaError(
            f"There is no task {quoted(unknown[0])} on which lower is better. {suggest(unknown[0], ['all', *tasks])}"
        )
    return [key in wanted or ("all" in wanted and "all" not in keys) for key in keys]
