"""A site as a function from paths to documents. The server and the static export both go through it."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError

HOME = "index.html"
STATIC = Path(__file__).parent / "static"
NUMBER = "(0|[1-9][0-9]{0,8})"


class MissingError(ArenaError):
    """There is no such document. The message is for any visitor, so it names no file."""


class Document(NamedTuple):
    content: bytes | Path
    links: Iterable[str] = ()  # the paths that it leads to, from the site's root
    # Documents beside it, by name, that are far quicker to make together than one by one.
    siblings: Callable[[], Iterable[tuple[str, bytes]]] = tuple


class Site(ABC):
    """Any thread may ask for a document."""

    @property
    @abstractmethod
    def routes(self) -> Mapping[str, Callable[..., Document]]:
        """By pattern, whose groups are whole numbers and become the arguments."""

    @abstractmethod
    def not_found(self, path: str, cause: str) -> Document:
        """A page to show at this path."""

    def get(self, path: str) -> Document:
        """Raises MissingError."""
        for pattern, make in self.routes.items():
            if found := re.fullmatch(pattern, path):
                return make(*map(int, filter(None, found.groups())))
        raise MissingError("There is no such page.")

    async def keep_fresh(self) -> None:  # noqa: B027
        """Runs for as long as the site is served."""


def json_bytes(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()
