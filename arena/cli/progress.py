"""A league's progress: a bar on a terminal, and a line now and then in a log."""

import logging
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import progress as bars
from rich.console import Console
from typer import Exit

from arena.runner.dispatcher import Progress

log = logging.getLogger(__name__)

_LINE_SECONDS = 10
_MAX_NAMES = 8
_INTERRUPTED = 130


@contextmanager
def resumable(folder: Path) -> Iterator[Callable[[Progress], None]]:
    """Shows the progress of what runs in this folder, and on Ctrl-C says how to go on."""
    try:
        with _league_progress() as progress:
            yield progress
    except KeyboardInterrupt:
        print(f"Stopped. Every finished match is in {folder}, and running there again resumes.", file=sys.stderr)
        raise Exit(_INTERRUPTED) from None


@contextmanager
def _league_progress() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True)
    columns = bars.TextColumn("Matches"), bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    bar = bars.Progress(*columns, console=console, refresh_per_second=4, disable=not console.is_terminal)
    task = bar.add_task("", total=None, start=False)
    last, last_line = Progress(-1, None, ()), -math.inf

    def update(now: Progress) -> None:
        nonlocal last, last_line
        bar.start()
        bar.start_task(task)
        bar.update(task, completed=now.matches, total=now.total)
        due = now.matches == now.total or time.monotonic() - last_line > _LINE_SECONDS
        if bar.disable and due and now.matches != last.matches:
            log.info("Matches: %d%s", now.matches, "" if now.total is None else f" of {now.total}")
            last_line = time.monotonic()
        if now.waiting_for and now.waiting_for != last.waiting_for:
            others = len(now.waiting_for) - _MAX_NAMES
            names = ", ".join(now.waiting_for[:_MAX_NAMES]) + (f" and {others} more" if others > 0 else "")
            log.info("Waiting for %s to connect", names)
        last = now

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
