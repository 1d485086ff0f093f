"""What the services ask of the league behind them."""

from pathlib import Path
from typing import Protocol

import grpc

from arena.errors import ArenaError
from arena.league.live import Broadcasts
from arena.league.log import MatchRecord
from arena.outcome import Entrant
from arena.report.standings import Standings


class RefusalError(ArenaError):
    """The caller is told the message, with this status."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Office(Protocol):
    """Called on the server's event loop. Whatever is awaited may raise RefusalError."""

    broadcasts: Broadcasts  # blocks, and so is used on a thread

    def authenticate(self, token: str) -> str | None:
        """The name of the token's owner. It is quick, and touches no disk."""

    def is_transient(self, name: str) -> bool:
        """Whether the league started this entrant's program itself."""

    async def admit(self, entrant: Entrant) -> None:
        """Enter a version that wants to join."""

    def attendance_changed(self) -> None: ...

    async def practice(self, name: str, opponent: str) -> str:
        """Set up an unrated match, and return the entrant's ticket."""

    async def standings(self) -> Standings: ...

    async def matches(self, after: int, limit: int, name: str | None) -> list[MatchRecord]: ...

    async def replay(self, match: int) -> Path:
        """The file may be pruned at any time."""
