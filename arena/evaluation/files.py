"""A report from anybody's results, with no simulator."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from arena.errors import ArenaError, suggest
from arena.evaluation.cells import heading_key, plain_number
from arena.evaluation.game_log import LOG_HEADINGS, MAX_GAMES, log_layout, read_log
from arena.evaluation.grids import NAME_HEADINGS, Grid, read_task_scores, read_win_rates
from arena.report.derive import standings_of
from arena.report.frames import Report, TaskReport
from arena.report.results import MatchLog, TaskScores, WinRateTable
from arena.report.tasks import task_standings
from arena.tables import Sheet, read_sheet, sheet_of

KINDS = {"table": "a table of win rates", "log": "a game log", "tasks": "agents by tasks"}

_SUMMARY = re.compile(
    r"(?:grand|macro|micro|weighted|geo|geometric|final)?"
    r"(?:totals?|sum|mean|average|avg|median|overall|std|stdev|stddev|rank|ranking)+"
    r"(?:scores?|points|results?|accuracy|acc|(?:of)?(?:all|\d+)?(?:tasks)?)"
)
_PLACES = {
    "#",
    "no",
    "no.",
    "place",
    "pos",
    "pos.",
    "position",
    "id",
    "index",
}  # headings of a column that numbers rows


def rate(
    source: str | PathLike[str] | pd.DataFrame,
    *,
    kind: str | None = None,
    games: int | None = None,
    lower_is_better: bool | str | Collection[str] = False,
) -> Report | TaskReport:
    """The report on a spreadsheet or frame of results. Raises ArenaError, which names the cell at fault.

    `kind` is "table" (win rates of row against column), "log" (a game on each line) or "tasks" (agents by tasks), and
    is inferred where only one fits. `games` lie behind each pair of a table, and give it intervals. `lower_is_better`
    names tasks, or is True or "all" for every one. What was taken, and what was left out, goes to the `arena` logger.
    """
    results = read_results(source, kind=kind, games=games, lower_is_better=lower_is_better)
    report = TaskReport(task_standings(results)) if isinstance(results, TaskScores) else Report(standings_of(results))
    if not isinstance(source, pd.DataFrame):
        report.source = Path(source).absolute()
    return report


def read_results(
    source: str | PathLike[str] | pd.DataFrame,
    *,
    kind: str | None = None,
    games: int | None = None,
    lower_is_better: bool | str | Collection[str] = False,
) -> MatchLog | WinRateTable | TaskScores:
    """What `rate` makes its report from."""
    if kind is not None and kind not in KINDS:
        raise ArenaError(f"There is no kind '{kind}'. {suggest(kind, KINDS)}")
    if games is not None and not (1 <= games <= MAX_GAMES and games == int(games)):
        raise ArenaError(f"--games should be a whole number from 1 to {MAX_GAMES:,}, not {games}.")
    if isinstance(source, pd.DataFrame):
        sheet, title = _frame_sheet(source), "Results"
    else:
        sheet, title = read_sheet(Path(source)), Path(source).stem
    if len(sheet.cells) < 2:
        raise ArenaError(f"{sheet.source} has headings on {sheet.row_word} {sheet.lines[0]}, and nothing below them.")

    grid = Grid(sheet)
    kind = kind or _infer_kind(grid)
    for option, given, needs in (("--games", games, "table"), ("--lower-is-better", lower_is_better, "tasks")):
        if given and kind != needs:
            raise ArenaError(f"{option} is for {KINDS[needs]}, and {sheet.source} is read as {KINDS[kind]}.")
    if kind == "log":
        return read_log(sheet, title)
    if kind == "table":
        return read_win_rates(grid, title, games)
    return read_task_scores(grid, title, [lower_is_better] if isinstance(lower_is_better, str) else lower_is_better)


def _infer_kind(grid: Grid) -> str:
    sheet, shared = grid.sheet, grid.shared_names()
    decided = heading_key(sheet.headings[0]) in ("winner", "loser")  # whose repeated headings pass for rows' names
    if (decided or shared < len(grid.columns)) and log_layout(sheet):
        return "log"
    if shared:
        return "table"
    _check_is_tasks(grid)
    return "tasks"


def _check_is_tasks(grid: Grid) -> None:
    """Almost any numbers can be read as agents by tasks, so that kind is only taken where nothing speaks against it."""
    sheet, last = grid.sheet, len(grid.sheet.cells) - 1
    numbered = not any(math.isnan(plain_number(sheet.headings[column])) for column in grid.columns)
    if numbered and heading_key(sheet.headings[grid.name_column]) not in NAME_HEADINGS:
        problem = "{} stands where a heading should. Put names above and beside the numbers, or pass --kind tasks."
        raise sheet.error(0, grid.columns[0], problem)
    try:
        complementary = grid.is_complementary()
    except ArenaError as error:
        raise ArenaError(f"{error} The file was read as agents by tasks.\n{LOG_HEADINGS}") from None
    if complementary:
        raise ArenaError(
            f"{sheet.source} has the cells of a table of win rates, but its columns are not named like its rows. "
            "Pass --kind table if they are in the same order, or --kind tasks."
        )
    fractions = np.array([plain_number(name) for name in grid.row_names]) % 1
    if not np.isnan(fractions).any() and fractions.any():
        raise sheet.error(0, grid.name_column, "{} heads numbers. Add a column of names, or pass --kind tasks.")
    advice = "Remove it, or pass --kind tasks to count it."
    for cell in [(row, grid.name_column) for row in range(1, last + 1)] + [(0, column) for column in grid.columns]:
        text = sheet.cells[cell].casefold()
        if _SUMMARY.fullmatch(heading_key(text.partition("(")[0])) or (cell[0] == 0 and text in _PLACES):
            raise sheet.error(*cell, f"{{}} seems to sum up the others, or to rank them. {advice}")
    if len(grid.columns) > 1 and not any(sheet.cells[last, grid.columns]):
        raise sheet.error(last, grid.name_column, f"{{}} has no scores, and may be a footnote. {advice}")


def _frame_sheet(frame: pd.DataFrame) -> Sheet:
    """The frame as it would be saved. An index that only counts the rows gives way to a first column of names."""
    counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    has_names = len(frame.columns) > 0 and not (
        pd.api.types.is_float_dtype(frame.dtypes.iloc[0]) or pd.api.types.is_integer_dtype(frame.columns)
    )
    columns = [(heading, column.to_numpy(object)) for heading, column in frame.items()]
    if not (counts_rows and has_names):
        columns.insert(0, (frame.index.name or "", frame.index.to_numpy(object)))
    texts = (map(str, chain([heading], np.where(pd.isna(cells), "", cells))) for heading, cells in columns)
    return replace(sheet_of(enumerate(zip(*texts, strict=True)), "The frame"), row_word="row")
