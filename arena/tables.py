"""The one reader and the one writer of spreadsheets. Cells are text, so `NA` and `007` stay what they are."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError

MAX_BYTES = 256 * 2**20
MAX_CELLS = 50_000_000

_SEPARATORS = "\t;,"  # the comma last, since it is also found inside numbers
_SAMPLE_ROWS = 50
_FORMULA = re.compile(r"['\s]*[=+\-@]")  # past apostrophes too, so that reading can undo the guard exactly
_ODD_SPACE = re.compile(r"\r\n|[^\S ]")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A rectangle of trimmed text under one row of headings, without the title, blank rows or blank columns."""

    source: str
    cells: NDArray[np.object_]  # [rows, columns] of str; row 0 holds the headings
    lines: NDArray[np.intp]  # where each row starts in the source, from 1
    columns: NDArray[np.intp]  # and each column
    separator: str = ","
    row_word: str = "line"

    @property
    def headings(self) -> list[str]:
        return list(self.cells[0])

    def place(self, row: int, column: int) -> str:
        heading = self.cells[0, column]
        return f"{self.row_word} {self.lines[row]}, column {self.columns[column]}" + (
            f" ({quoted(heading)})" if row and heading else ""
        )

    def error(self, row: int, column: int, problem: str) -> ArenaError:
        """Names the cell. `{}` at the start of the problem stands for the cell's text."""
        if problem.startswith("{}"):
            text = self.cells[row, column]
            problem = (quoted(text) if text else "an empty cell") + problem[2:]
        return ArenaError(f"{self.source}, {self.place(row, column)}: {problem}")


def quoted(text: str) -> str:
    """A cell's text, fit for a message."""
    return repr(text if len(text) <= 60 else f"{text[:59]}…")


def read_sheet(path: Path) -> Sheet:
    """Reads UTF-8 text separated by commas, semicolons or tabs. Raises ArenaError, with the line where there is one."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ArenaError(
                f"{path} is over the limit of {MAX_BYTES >> 20} MiB. Remove the columns that do not count."
            )
        separator = max(_SEPARATORS, key=lambda each: _regularity(content, each))
        sheet = sheet_of(_records(content, separator, path), str(path))
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 text. Save it again as CSV, with the encoding UTF-8.") from None
    return replace(sheet, separator=separator)


def sheet_of(records: Iterable[tuple[int, Sequence[str]]], source: str) -> Sheet:
    """From rows of any length, each with its line. Raises ArenaError for a cell to the right of the last heading."""
    tidy = cache(_tidy)  # which also keeps one copy of a name that comes a million times
    texts: list[str] = []
    lines, lengths, width = [], [], 0
    for line, record in records:
        texts.extend(map(tidy, record))
        lines.append(line)
        lengths.append(len(record))
        width = max(width, len(record))
        if len(lines) * width > MAX_CELLS:
            raise ArenaError(f"{source} is over the limit of {MAX_CELLS:,} cells.")
    cells = np.full((len(lines), width), "", object)
    cells[np.arange(width) < np.array(lengths, int)[:, None]] = np.array(texts, object)

    filled = cells.astype(bool)
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise ArenaError(f"{source} is empty.")
    rows = rows[_title_rows(filled[rows[:_SAMPLE_ROWS]]) :]
    columns = np.flatnonzero(filled[rows].any(axis=0))
    sheet = Sheet(source, cells[np.ix_(rows, columns)], np.array(lines)[rows], columns + 1)
    if not sheet.cells[0, -1]:
        row = int(filled[rows, columns[-1]].argmax())
        raise sheet.error(row, -1, "{} has no heading above it. A cell with the separator in it needs quotes.")
    return sheet


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """None and NaN are blank. Text that a spreadsheet would run gets an apostrophe, which `read_sheet` takes off."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_guarded, row) for row in rows)
    return text.getvalue()


def _guarded(cell: object) -> object:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return None if isinstance(cell, float) and np.isnan(cell) else cell


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", text.strip()))
    return text.removeprefix("'") if _FORMULA.match(text) else text


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")


def _records(content: bytes, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            yield line, record
            line = reader.line_num + 1
    except csv.Error as error:
        raise ArenaError(f"{path}, line {line}: this is not CSV ({error}). Check its quotation marks.") from None


def _regularity(content: bytes, separator: str) -> tuple[int, int]:
    """The longest run of opening rows that this separator splits into the same number of cells, and that number."""
    reader = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True)
    widths: list[int] = []
    with suppress(csv.Error):  # the wrong separator can open a quotation that never ends
        widths.extend(len(record) for record in islice(filter(None, reader), _SAMPLE_ROWS))
    return max(((len(list(run)), width) for width, run in groupby(widths) if width > 1), default=(0, 0))


def _title_rows(filled: NDArray[np.bool_]) -> int:
    """How many opening rows are a title or notes: they have few cells, and stop short of the rows below them."""
    reaches = (filled.shape[1] - filled[:, ::-1].argmax(axis=1)).tolist()
    for row in range(len(filled) - 1):
        usual = median_high(reaches[row + 1 :])
        if reaches[row] >= usual or filled[row].sum() > max(2, usual / 2):
            return row
    return len(filled) - 1
