"""Progress goes to standard error, and only results to standard output."""

import logging
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType


class _ToStandardError(logging.Handler):
    """Looks the stream up each time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def show_log(*, quiet: bool = False) -> None:
    logger = logging.getLogger("arena")
    logger.handlers = [_ToStandardError()]
    logger.propagate = False
    logger.setLevel(logging.WARNING if quiet else logging.INFO)


def show(*tables: "RenderableType") -> None:
    from rich.console import Console

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 160)
    for table in tables:
        console.print(table)
