"""A report's heatmap and interval plot, sized for a paper's page. Nothing here touches pyplot."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arena.errors import ArenaError
from arena.report.view import View, shortened

_MAX_NAMED = 60  # rows or columns; more are numbered by their place
_MAX_WRITTEN = 20  # rows or columns with the figure written in each cell
_NAME_LENGTH = 36  # characters
_POINTS = 8
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # a `$` in a name is a dollar sign
_INK, _PALE, _GREY, _FAINT = "#2166ac", "#b5d3e7", "#555555", "#e4e4e4"


class PaperFigure(Figure):
    """Embeds TrueType fonts, since publishers refuse matplotlib's default, Type 3."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            options.setdefault("dpi", 300)
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """For a notebook, which shows figures by itself only once pyplot is loaded."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=130)
        return picture.getvalue()


@dataclass(frozen=True)
class _Scale:
    """The rows or the columns of a plot."""

    count: int
    labels: Sequence[str]  # none where there are too many to name
    step: float  # inches

    @property
    def inches(self) -> float:
        return self.count * self.step

    @property
    def points(self) -> float:
        return min(_POINTS, self.step * 72 * 0.8) if self.labels else _POINTS

    @property
    def label_inches(self) -> float:
        font = FontProperties(size=self.points)
        widths = (text_to_path.get_text_width_height_descent(label, font, False)[0] for label in self.labels)
        return max(widths, default=30) / 72

    def mark(self, axis: Axis, title: str, **style: Any) -> None:
        if self.labels:
            axis.set_ticks(range(self.count), self.labels, fontsize=self.points, **_PLAIN, **style)
            axis.set_tick_params(length=0)
        else:
            places = [1, *(int(each) for each in MaxNLocator(10).tick_values(0, self.count) if 1 < each <= self.count)]
            axis.set_ticks([place - 1 for place in places], list(map(str, places)), fontsize=_POINTS)
            axis.set_label_text(title, fontsize=_POINTS)


def draw(view: View, *, intervals: bool, heatmap: bool, top: int | None = None) -> Figure:
    """Either plot, or both side by side on the same rows. `top` keeps only the first rows."""
    count = len(view.labels[:top])
    if not count:
        raise ArenaError("There is nothing to draw: the report has no entrants.")
    # Inches: cells shrink as they multiply, so that the figure stays about as wide as a page.
    step = min(0.36, 0.05 + 3.6 / max(count, len(view.matrix.columns or ()))) if heatmap else 0.2
    rows, columns = _scales(view, count, step, heatmap=heatmap)
    widths = [3.0] * intervals + [columns.inches] * heatmap
    width = rows.label_inches + sum(widths) + 0.6 * intervals + 0.9 * heatmap + 0.2
    height = (
        max(rows.inches, 0.5)
        + (1.05 if intervals else 0.6)
        + (columns.label_inches if heatmap and _slanted(columns) else 0)
    )
    figure = PaperFigure(figsize=(max(width, 2.8), height), layout="constrained")
    panels = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
    keys = _draw_intervals(panels[0], view, count) if intervals else []
    if heatmap:
        keys += _draw_heatmap(panels[-1], view, rows, columns)
        panels[-1].set_yticks([])
        if not intervals and rows.step == columns.step:
            panels[-1].set_aspect("equal")
    rows.mark(panels[0].yaxis, f"{view.row_heading}, by place")
    for panel in panels:
        panel.set_ylim(count - 0.5, -0.5)
    if keys:
        figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False, fontsize=_POINTS - 1)
    return figure


def _scales(view: View, count: int, step: float, *, heatmap: bool) -> tuple[_Scale, _Scale]:
    names = shortened(view.labels[:count], _NAME_LENGTH) if count <= _MAX_NAMED else []
    labels = [f"{name} ({remark})" if remark else name for name, remark in zip(names, view.remarks, strict=False)]
    height = min(max(step, 0.16), 7 / count) if names else 5.5 / count
    if view.matrix.columns is not None:
        others = view.matrix.columns
        headings = shortened(others, 24) if len(others) <= _MAX_NAMED else []
        width = max(1.2, min(0.4 * len(others), 6.0)) / len(others)
        return _Scale(count, labels, height), _Scale(len(others), headings, width)
    if heatmap and names and max(map(len, names)) > 16:  # long names are written once, and the columns numbered
        names = [str(place) for place in range(1, count + 1)]
        labels = [
            f"{label}  {place:\N{FIGURE SPACE}>{len(names[-1])}}" for label, place in zip(labels, names, strict=True)
        ]
    side = max(min(height, step), 1.1 / count) if names and heatmap else height
    return _Scale(count, labels, side), _Scale(count, names, side)


def _slanted(columns: _Scale) -> bool:
    return bool(columns.labels) and columns.label_inches > 0.95 * columns.step


def _draw_intervals(axes: Axes, view: View, count: int) -> list[Any]:
    """Returns the legend's entries."""
    headline, places = view.headline, np.arange(count)
    values, low, high, weights = (
        each[:count] for each in (headline.values, headline.low, headline.high, headline.weights)
    )
    named, support = count <= _MAX_NAMED, weights > 0
    axes.axvline(headline.par, color=_GREY, linewidth=0.6, linestyle=(0, (4, 3)))
    keys: list[Any] = []
    if np.isfinite(low).any():
        label = f"{headline.level:.0%} interval"
        keys.append(axes.hlines(places, low, high, _INK if named else _PALE, linewidth=1.2, label=label))
    dots: dict[str, Any] = {"linestyle": "", "marker": "o", "markersize": 4.5 if count <= 30 else 3 if named else 2.2}
    dots |= {"color": _INK, "markeredgewidth": 0.9 if named else 0.5}
    if support.any():
        keys += axes.plot(values[support], places[support], label="In the support", **dots)
    axes.plot(values[~support], places[~support], markerfacecolor="white" if support.any() else _INK, **dots)
    if named and support.any():
        beside: dict[str, Any] = {
            "textcoords": "offset points",
            "ha": "right",
            "fontsize": min(_POINTS - 1, 400 / count),
        }
        axes.annotate("Nash\nweight", (1, 1), (30, 2), xycoords="axes fraction", va="bottom", **beside)
        for place in places[support]:
            where = axes.get_yaxis_transform()
            axes.annotate(f"{weights[place]:.1%}", (1, place), (30, 0), xycoords=where, va="center", **beside)

    axes.set_xlabel(headline.name, fontsize=_POINTS)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%")
    axes.tick_params(labelsize=_POINTS, width=0.6)
    axes.grid(axis="y" if named else "both", color=_FAINT, linewidth=0.5)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_linewidth(0.6)
    return keys


def _draw_heatmap(axes: Axes, view: View, rows: _Scale, columns: _Scale) -> list[Any]:
    """Returns the legend's entries."""
    matrix = view.matrix
    values = matrix.values[: rows.count, : columns.count].copy()
    diagonal = np.eye(rows.count, columns.count, dtype=np.bool_) & (matrix.columns is None)
    values[diagonal] = np.nan
    # Both maps are ColorBrewer's, and safe for colour-blind readers. The range grows by tenths from 40% to 60%.
    reach = max(0.1, np.ceil(np.nanmax(np.abs(values - 0.5), initial=0) * 10 - 1e-9) / 10)
    colours, reach = ("RdBu", reach) if matrix.are_win_rates else ("Blues", 0.5)
    edges = np.arange(columns.count + 1) - 0.5, np.arange(rows.count + 1) - 0.5
    written = max(values.shape) <= _MAX_WRITTEN
    mesh = axes.pcolormesh(*edges, values, cmap=colours, vmin=0.5 - reach, vmax=0.5 + reach, rasterized=not rows.labels)
    if written:
        mesh.set(edgecolor="white", linewidth=0.6)
        _write_cells(axes, view, values, mesh.to_rgba(values), min(rows.step, columns.step))

    keys = []
    unplayed = np.argwhere(np.isnan(values) & ~diagonal)[:, ::-1]
    if len(unplayed):
        look: dict[str, Any] = {"facecolor": "#bdbdbd", "edgecolor": "white", "linewidth": 0}
        look["hatch"] = "/////" if rows.labels else None
        corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        cells = PolyCollection(list(unplayed[:, None] + corners), antialiased=False, rasterized=not written, **look)
        axes.add_collection(cells)
        keys.append(Patch(label="Not played", **look))

    slant = {"rotation": 90} if columns.step < 0.2 else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    columns.mark(
        axes.xaxis, "Opponent, by place" if matrix.are_win_rates else "Task", **slant if _slanted(columns) else {}
    )
    axes.spines[:].set_visible(False)
    axes.grid(False)
    length = min(1, 2.5 / rows.inches)
    strip = axes.inset_axes((1 + 0.08 / columns.inches, (1 - length) / 2, 0.1 / columns.inches, length))
    bar = axes.figure.colorbar(
        mesh, cax=strip, format=PercentFormatter(1, 0), ticks=0.5 + reach * np.linspace(-1, 1, 5)
    )
    bar.set_label(
        matrix.title if rows.inches > 2 else "Win rate of row" if matrix.are_win_rates else "Score", fontsize=_POINTS
    )
    strip.tick_params(labelsize=_POINTS - 1, width=0.5, length=2)
    strip.spines[:].set_linewidth(0.4)
    return keys


def _write_cells(
    axes: Axes, view: View, values: np.ndarray[Any, Any], colours: np.ndarray[Any, Any], inches: float
) -> None:
    """The percentage, and below it the number of games where there is room."""
    games = view.matrix.games if inches >= 0.33 else None
    for row, column in np.argwhere(np.isfinite(values)):
        dark = colours[row, column, :3] @ (0.299, 0.587, 0.114) < 0.5
        style: dict[str, Any] = {"color": "white" if dark else "black", "ha": "center", "va": "center_baseline"}
        style["in_layout"] = False
        lift = 0 if games is None else 0.12
        axes.text(column, row - lift, f"{100 * values[row, column]:.0f}", fontsize=_POINTS - (inches < 0.33), **style)
        if games is not None:
            count = games[row, column]
            axes.text(
                column, row + 0.24, f"n={count}" if count < 10_000 else f"{count / 1000:.0f}k", fontsize=5, **style
            )
