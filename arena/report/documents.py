"""A report as a LaTeX table, and as HTML for a notebook. In both, a name is only ever text."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from arena.report.view import MISSING, Measure, View, figure

_MAX_FLOAT_ROWS = 40  # more do not fit a page, and become a longtable
_MAX_HTML_ROWS, _MAX_HTML_COLUMNS = 60, 20
# Each prints as itself in the default font encoding, where a bare < or | would not.
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "'": r"\textquotesingle{}"}
    | {'"': r"\texttt{\char34}", "\n": " "}
)


def latex(view: View) -> str:
    """The ranking as a `tabular` to put in a table of one's own, or as a `longtable` where it would outrun a page."""
    headings, *rows = _grid([each for each in view.measures if each.in_paper], len(view.labels))
    kind = "tabular" if len(rows) <= _MAX_FLOAT_ROWS else "longtable"
    above, below = ([_latex_text(heading.rpartition("\n")[line]) for heading in headings] for line in (0, 2))
    body = [
        [str(rank or ""), _latex_text(label), *map(_latex_figure, cells)]
        for rank, label, cells in zip(view.ranks, _remarked(view), rows, strict=True)
    ]
    lines = [
        f"% Needs \\usepackage{{{'booktabs' if kind == 'tabular' else 'booktabs,longtable'}}}",
        f"\\begin{{{kind}}}{{@{{}}rl{'r' * len(headings)}@{{}}}}",
        r"\toprule",
        *map(_latex_row, (["", "", *above], [r"\#", view.row_heading, *below])),
        r"\midrule" if kind == "tabular" else r"\midrule\endhead",
        *map(_latex_row, body),
        r"\bottomrule",
        f"\\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX))  # two hyphens would join into a dash


def _latex_figure(cell: str) -> str:
    return "--" if cell == MISSING else "$" + re.sub(r",(?=\d)", "{,}", cell).replace("%", r"\%") + "$"


def html(view: View) -> str:
    matrix = view.matrix
    columns = view.labels if matrix.columns is None else matrix.columns
    cells = [[figure(value, ".0%") for value in row[:_MAX_HTML_COLUMNS]] for row in matrix.values[:_MAX_HTML_ROWS]]
    cut = f", first {_MAX_HTML_COLUMNS} of {len(columns)} columns" if len(columns) > _MAX_HTML_COLUMNS else ""
    ranked = [f"{rank}. {label}" if rank else label for rank, label in zip(view.ranks, _remarked(view), strict=True)]
    parts = [
        _html_table(view.title, ranked, _grid(view.measures, len(ranked))),
        _html_table(matrix.title + cut, view.labels, [columns[:_MAX_HTML_COLUMNS], *cells]),
        *(_html_table(each.title, each.labels, _grid(each.measures, len(each.labels))) for each in view.listings),
        *(f"<p>{escape(note)}</p>" for note in view.notes),
    ]
    # The classes keep a notebook's MathJax from reading what lies between two dollar signs.
    return '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


def _html_table(title: str, labels: Sequence[str], grid: Sequence[Sequence[str]]) -> str:
    title += f", first {_MAX_HTML_ROWS} of {len(labels)} rows" if len(labels) > _MAX_HTML_ROWS else ""
    head = _html_cells("th", ("", *grid[0]))
    body = "".join(
        f'<tr><th style="text-align: left">{escape(label)}</th>{_html_cells("td", row)}</tr>'
        for label, row in zip(labels[:_MAX_HTML_ROWS], grid[1:], strict=False)
    )
    return f"<p><b>{escape(title)}</b></p><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _html_cells(tag: str, cells: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)


def _grid(measures: Sequence[Measure], rows: int) -> list[list[str]]:
    """The headings, and then each row's cells."""
    columns = [(heading, *cells) for each in measures for heading, cells in each.columns]
    return [[column[row] for column in columns] for row in range(rows + 1)]


def _remarked(view: View) -> list[str]:
    return [f"{label} ({remark})" if remark else label for label, remark in zip(view.labels, view.remarks, strict=True)]
