"""Ends a worker whose agent overruns a deadline, and keeps the place where it hung or where its process died."""

import faulthandler
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

_LONGEST_SECONDS = 1e6  # within what the timer can count


class Watchdog:
    """Its timer needs no interpreter, so it also ends a call that is stuck in compiled code."""

    def __init__(self, stacks: TextIO) -> None:
        self._stacks = stacks
        faulthandler.enable(stacks, all_threads=False)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        faulthandler.dump_traceback_later(min(seconds, _LONGEST_SECONDS), file=self._stacks, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


def has_barked(stacks: str) -> bool:
    return stacks.startswith("Timeout")


def agent_stack(stacks: str) -> str:
    """The agent's own frames, the innermost last. The main thread's are the last that were written."""
    ours = (f"{Path(__file__).parents[2]}{os.sep}", "<frozen ")
    frames = stacks.rpartition("(most recent call first):")[2].splitlines()
    own = (line for line in frames if line.startswith('  File "') and not line.partition('"')[2].startswith(ours))
    return "\n".join(line.strip() for line in reversed(list(own)))
