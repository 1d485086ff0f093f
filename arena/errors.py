"""The one exception that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArenaError(Exception):
    """Something that the user can put right. The message names the cause, and the CLI prints it with no traceback."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped word, or else all of them."""
    known = list(choices)
    nearest = get_close_matches(word.strip().lower(), known, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(known)}."
