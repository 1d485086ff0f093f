"""A sheet's cells as numbers and as names. Each distinct text is read once, so a long log costs little."""

import logging
import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.tables import Sheet, quoted

MAX_NAMES = 2000  # entrants, agents or tasks: the solver works on dense tables

_BLANKS = {"", "-", "–", "—", "x", "*", "na", "n/a", "#n/a", "nan", "null", "none", "dnf"}
_HALVES = {"1/2", "1\N{FRACTION SLASH}2"}
_NUMBER = r"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?"
_PATTERNS = {mark: re.compile(_NUMBER.format(mark=mark, group=group)) for mark, group in (".,", ",.")}

log = logging.getLogger(__name__)


def distinct(cells: NDArray[np.object_]) -> tuple[list[str], NDArray[np.intp]]:
    """The different texts, in order of appearance, and each cell's place among them."""
    codes, texts = pd.factorize(cells.ravel())
    return list(texts), codes.reshape(cells.shape)


def heading_key(heading: str) -> str:
    """`Model A`, `model_a` and `MODEL-A` are one heading."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def refuse(sheet: Sheet, wrong: NDArray[np.bool_], columns: Sequence[int], problem: str) -> None:
    """Raises ArenaError for the first wrong cell, if any. `wrong` covers these columns below the headings."""
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), len(columns))
        raise sheet.error(row + 1, columns[column], problem)


def numbers(sheet: Sheet, columns: Sequence[int]) -> NDArray[np.float64]:
    """[rows, columns] below the headings, with NaN for a blank. Raises ArenaError for a cell that is no number.

    `1,234` and `1.234` go by the decimal mark of the other cells, or else by the one that suits the separator.
    """
    texts, codes = distinct(sheet.cells[1:, columns])
    by_point, by_comma = np.array([_readings(text) for text in texts]).reshape(-1, 2).T
    no_point, no_comma = np.isinf(by_point), np.isinf(by_comma)
    refuse(sheet, (no_point & no_comma)[codes], columns, "{} is not a number.")

    points, commas = (no_comma & ~no_point).any(), (no_point & ~no_comma).any()
    use_comma = commas if points != commas else sheet.separator == ";"
    if points == commas:
        doubtful = np.isfinite(by_point) & np.isfinite(by_comma) & (by_point != by_comma)
        if not points:
            doubtful &= np.array([("." if use_comma else ",") in text for text in texts], bool)
        problem = "{} may have a decimal mark or a thousands mark. Save the numbers without thousands marks."
        refuse(sheet, doubtful[codes], columns, problem)
    values = np.where(no_point | (use_comma & ~no_comma), by_comma, by_point)
    return np.asarray(values, np.float64).take(codes)


def check_percent_signs(sheet: Sheet, columns: Sequence[int], values: NDArray[np.float64], *, by_column: bool) -> None:
    """Raises ArenaError for a bare number among percentages, unless it is zero or a half, or NaN among the `values`."""
    texts, codes = distinct(sheet.cells[1:, columns])
    plain = [unicodedata.normalize("NFKC", text) for text in texts]
    percent = np.array([text.endswith("%") for text in plain])[codes] & ~np.isnan(values)
    bare = ~percent & (np.abs(values) > 0) & np.array([text not in _HALVES for text in plain])[codes]
    problem = "{} has no percent sign, and stands among cells that have one. Write them all the same way."
    refuse(sheet, bare & percent.any(axis=0 if by_column else None), columns, problem)


def plain_number(text: str) -> float:
    """With either decimal mark, the point first. NaN for anything else."""
    return next(filter(math.isfinite, _readings(text)), math.nan)


def _readings(text: str) -> tuple[float, float]:
    """With a decimal point, and with a decimal comma. Infinite where the text cannot be read that way."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    if text in _BLANKS:
        return math.nan, math.nan
    if text in _HALVES:
        return 0.5, 0.5
    digits, scale = text.removesuffix("%").rstrip(), 100 if text.endswith("%") else 1
    bare = digits.replace(" ", "").replace("'", "")
    return (
        float(bare.replace(",", "")) / scale if _PATTERNS["."].fullmatch(digits) else math.inf,
        float(bare.replace(".", "").replace(",", ".")) / scale if _PATTERNS[","].fullmatch(digits) else math.inf,
    )


def names(sheet: Sheet, rows: Sequence[int], columns: Sequence[int]) -> tuple[tuple[str, ...], NDArray[np.intp]]:
    """The names in these cells, and each cell's place among them. Names that differ only in case are one."""
    texts, codes = distinct(sheet.cells[np.ix_(rows, columns)])
    spellings: dict[str, str] = {}
    for code, text in enumerate(texts):
        if not text or any(unicodedata.category(each) == "Cc" for each in text):
            row, column = np.argwhere(codes == code)[0]
            raise sheet.error(rows[row], columns[column], "{} stands where a name of printable text should be.")
        spellings.setdefault(text.casefold(), text)
        if len(spellings) > MAX_NAMES:
            raise ArenaError(f"{sheet.source} is over the limit of {MAX_NAMES:,} entrants, agents or tasks.")
    places = {key: place for place, key in enumerate(spellings)}
    return tuple(spellings.values()), np.array([places[text.casefold()] for text in texts], np.intp)[codes]


def unique_names(sheet: Sheet, rows: Sequence[int], columns: Sequence[int]) -> tuple[str, ...]:
    """The names along one row or one column. Raises ArenaError for one that comes twice."""
    found, places = names(sheet, rows, columns)
    repeated = places.ravel() != np.arange(places.size)
    if repeated.any():
        second = int(repeated.argmax())
        first = int(places.flat[second])
        here, there = ((rows[each // len(columns)], columns[each % len(columns)]) for each in (second, first))
        raise sheet.error(*here, f"{{}} repeats the name at {sheet.place(*there)}.")
    return found


def note(sheet: Sheet, marked: NDArray[np.bool_], columns: Sequence[int], what: str) -> None:
    """Warns of the marked cells, if any, by their number and the first of them. They are laid out as for `refuse`."""
    if marked.any():
        row, column = divmod(int(marked.argmax()), len(columns))
        more = f" and {marked.sum() - 1:,} more" if marked.sum() > 1 else ""
        log.warning("%s: %s%s.", what, sheet.place(row + 1, columns[column]), more)


def listed(texts: Sequence[str]) -> str:
    return ", ".join(map(quoted, texts[:5])) + (f" and {len(texts) - 5} more" if len(texts) > 5 else "")
