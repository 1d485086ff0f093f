"""The one exception that users are meant to read."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import dropwhile
from pathlib import Path


class ArenaError(Exception):
    """Something that the user can put right. The message names the cause, and the CLI prints it with no traceback."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped word, or else all of them."""
    known = list(choices)
    nearest = get_close_matches(word.strip().lower(), known, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(known)}."


def agent_traceback(error: BaseException) -> str:
    """The traceback from the agent's own code down. The frames that led there are of no use to its author."""
    report = traceback.TracebackException.from_exception(error)
    ours = Path(__file__).parent
    report.stack[:] = dropwhile(
        lambda frame: Path(frame.filename).is_relative_to(ours) or "importlib" in frame.filename, report.stack
    )
    return "".join(report.format()).rstrip()
