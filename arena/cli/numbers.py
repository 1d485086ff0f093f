"""Lists of match numbers, as in: 12 15-20"""

import re
from collections.abc import Iterable

from arena.errors import ArenaError

_MAX_NUMBERS = 1_000_000


def parse_numbers(texts: Iterable[str]) -> list[int]:
    """In order, and each once. Commas separate them too."""
    numbers: set[int] = set()
    for text in " ".join(texts).replace(",", " ").split():
        found = re.fullmatch(r"([0-9]{1,18})(?:[-–]([0-9]{1,18}))?", text)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span:
            raise ArenaError(f"'{text}' is neither a match's number nor a range such as 15-20.")
        if len(numbers) + len(span) > _MAX_NUMBERS:
            raise ArenaError(f"Name at most {_MAX_NUMBERS:,} matches at once.")
        numbers.update(span)
    return sorted(numbers)
