"""What every report can do: print itself, draw itself and be saved. pandas and matplotlib load only when needed."""

import io
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

from arena.errors import ArenaError
from arena.report import documents
from arena.report.destination import RANKING_FILES, check_destination, is_folder
from arena.report.terminal import Screen
from arena.report.view import View
from arena.tables import csv_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class BaseReport(ABC):
    source: Path | None = None  # the file that it was read from, which `save` never replaces

    @abstractmethod
    def _rows(self) -> list[dict[str, Any]]:
        """The ranking, best first, as plain values."""

    @abstractmethod
    def _summary(self) -> dict[str, Any]:
        """The figures that belong to no row, as plain values."""

    @abstractmethod
    def _tables(self) -> "dict[str, pd.DataFrame | None]":
        """Every frame but the ranking, by the name of its attribute. None for one that the data cannot give."""

    @abstractmethod
    def _make_view(self) -> View: ...

    @cached_property
    def _view(self) -> View:
        return self._make_view()

    def _frames(self) -> "dict[str, pd.DataFrame]":
        return {name: frame for name, frame in self._tables().items() if frame is not None}

    def _columns(self) -> list[str]:
        """Of the ranking."""
        return list(next(iter(self._rows()), ()))

    @cached_property
    def ranking(self) -> "pd.DataFrame":
        """Best first, and indexed like the other frames. A figure that the data cannot give is NaN."""
        frame = data_frame(self._rows(), self._view.labels, self._columns())
        return frame.astype(dict.fromkeys(frame.columns[frame.isna().all()], float) | {"rank": "Int64"})

    def heatmap(self, top: int | None = None) -> "Figure":
        """The matrix, or that of the `top` rows."""
        return self._draw(intervals=False, heatmap=True, top=top)

    def interval_plot(self, top: int | None = None) -> "Figure":
        """The figure that decides the rank, with its intervals and the Nash weights."""
        return self._draw(intervals=True, heatmap=False, top=top)

    def figure(self, top: int | None = None) -> "Figure":
        """The interval plot and the heatmap, side by side."""
        return self._draw(intervals=True, heatmap=True, top=top)

    def _draw(self, *, intervals: bool, heatmap: bool, top: int | None) -> "Figure":
        from arena.report.figures import draw

        return draw(self._view, intervals=intervals, heatmap=heatmap, top=top)

    def to_csv(self) -> str:
        """The ranking."""
        return csv_text([self._columns(), *(row.values() for row in self._rows())])

    def to_json(self, *, full: bool = False) -> str:
        """The list of the ranking's rows. In `full`, an object that has every other figure and frame as well."""
        content: Any = self._rows()
        if full:
            tables = {name: frame.to_dict("split") for name, frame in self._frames().items()}
            content = {"title": self._view.title, **self._summary(), "ranking": content, **tables}
        return json.dumps(_without_nan(content), indent=2)

    def to_latex(self) -> str:
        """The ranking's main columns, for booktabs."""
        return documents.latex(self._view)

    def save(self, path: str | PathLike[str]) -> list[Path]:
        """Writes the format that the suffix names, or everything if the path is a folder, and returns the files.

        .csv, .parquet and .tex have the ranking, .json has every figure, and .png and .pdf have both plots. Folders
        are made. A named file is replaced, and a folder's files only if it holds an earlier report. Raises ArenaError,
        before writing anything if the cause can be foreseen.
        """
        check_destination(path, self.source)
        place = Path(path)
        if is_folder(path):
            files = {place / name: make for name, make in self._folder().items()}
        else:
            files = {place: partial(self._content, place.suffix.lower())}
        for file in files:
            check_destination(file, self.source)
        for file, content in {file: make() for file, make in files.items()}.items():
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            except OSError as error:
                raise ArenaError(f"Cannot save to '{file}': {error.strerror}.") from None
        return list(files)

    def _content(self, suffix: str) -> bytes:
        match suffix:
            case ".csv":
                return self.to_csv().encode()
            case ".json":
                return self.to_json(full=True).encode()
            case ".tex":
                return self.to_latex().encode()
            case ".parquet":
                return self.ranking.to_parquet(index=False)
            case _:
                return _picture(self.figure, suffix)

    def _folder(self) -> dict[str, Callable[[], bytes]]:
        plots = {"heatmap": self.heatmap, "intervals": self.interval_plot}
        return {
            **{name: partial(self._content, Path(name).suffix) for name in RANKING_FILES},
            **{f"{name}.csv": partial(_frame_csv, frame) for name, frame in self._frames().items()},
            **{name + suffix: partial(_picture, plots[name], suffix) for name in plots for suffix in (".png", ".pdf")},
        }

    def __rich__(self) -> Screen:
        return Screen(self._view)

    def __repr__(self) -> str:
        text = io.StringIO()
        Console(file=text, width=100, color_system=None, force_jupyter=False).print(self)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).rstrip()

    def _repr_html_(self) -> str:
        return documents.html(self._view)


def data_frame(cells: Any, rows: Sequence[Any], columns: Sequence[str], row_name: str | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(cells, pd.Index(rows, name=row_name), list(columns), copy=True)


def _picture(draw: "Callable[[], Figure]", suffix: str) -> bytes:
    content = io.BytesIO()
    draw().savefig(content, format=suffix[1:], bbox_inches="tight", pad_inches=0.03)
    return content.getvalue()


def _frame_csv(frame: "pd.DataFrame") -> bytes:
    table = frame.reset_index(allow_duplicates=True)  # an entrant may be called what the index is
    return csv_text([table.columns, *table.itertuples(index=False, name=None)]).encode()


def _without_nan(value: Any) -> Any:
    """JSON has null, and neither NaN nor infinity."""
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
