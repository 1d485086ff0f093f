"""Progress goes to standard error, and only results to standard output."""

import json
import logging
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arena.errors import ArenaError
from arena.report.destination import FORMATS, check_destination

if TYPE_CHECKING:
    from rich.console import RenderableType

    from arena.report.base import BaseReport

AsJson = Annotated[bool, Option("--json", help="Print the rows as JSON.")]
AsCsv = Annotated[bool, Option("--csv", help="Print the rows as CSV.")]
Save = Annotated[
    list[str] | None,  # not Path, which drops the slash that marks a folder
    Option(metavar="PATH", help=f"Also write a {' '.join(FORMATS)} file, or a folder of everything. Repeatable."),
]


class _ToStandardError(logging.Handler):
    """Looks the stream up each time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a log on a full disk, or a closed terminal, must not stop a league
            print(self.format(record), file=sys.stderr, flush=True)


def show_log(*, quiet: bool = False, timed: bool = False) -> None:
    logger, handler = logging.getLogger("arena"), _ToStandardError()
    if timed:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.WARNING if quiet else logging.INFO)


def show(*tables: "RenderableType") -> None:
    from rich.console import Console

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 160)
    for table in tables:
        console.print(table)


def show_rows(rows: Sequence[Mapping[str, object]], *, as_json: bool = False, as_csv: bool = False) -> None:
    """Rows that all have the same keys. As text they are plain lines, of which there may be a million."""
    from rich.cells import cell_len

    from arena.tables import csv_text

    ReportOutput(as_json, as_csv)
    table = [list(rows[0]), *(row.values() for row in rows)] if rows else []
    if as_json:
        print(json.dumps(rows, indent=2))
    elif as_csv:
        sys.stdout.buffer.write(csv_text(table).encode())
    else:
        texts = [["" if cell is None else str(cell) for cell in row] for row in table]
        widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
        for row in texts or [["None yet."]]:
            padding = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths or [0], strict=True))
            print("  ".join(map(str.__add__, row, padding)).rstrip())


@dataclass(frozen=True)
class ReportOutput:
    """What --json, --csv and --save ask for. Make it before the work: it raises ArenaError if that cannot be done."""

    as_json: bool = False
    as_csv: bool = False
    save: Sequence[str] | None = None
    source: Path | None = None  # a file that must not be replaced

    def __post_init__(self) -> None:
        if self.as_json and self.as_csv:
            raise ArenaError("Choose one of --json and --csv.")
        for path in self.save or ():
            check_destination(path, self.source)

    def emit(self, report: "BaseReport") -> None:
        """A failure to save still prints the report, and a closed pipe still saves it."""
        try:
            for path in self.save or ():
                report.save(path)
                print(f"Saved {path}", file=sys.stderr)
        finally:
            if self.as_json:
                print(report.to_json())
            elif self.as_csv:
                sys.stdout.buffer.write(report.to_csv().encode())
            else:
                show(report)
