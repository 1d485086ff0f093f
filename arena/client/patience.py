"""Whether a call that has failed is worth making again, and when."""

import asyncio
import math
import re
import time

import grpc
from grpc import StatusCode

from arena.wire.channels import LATE_OPENING

FIRST_CONTACT_SECONDS = 30
LASTING_SECONDS = 24 * 3600  # once a server has been reached
GONE_SECONDS = 1  # of refused connections, after which a server that will not restart is gone

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _BUSY_SECONDS = 0.025, 0.5, 1
# INTERNAL is what a write to a broken stream can report.
_CUTS = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.DEADLINE_EXCEEDED)
_NOBODY_LISTENS = re.compile("connection refused|actively refused", re.IGNORECASE)


def is_cut(error: grpc.RpcError) -> bool:
    return error.code() in _CUTS or error.details() == LATE_OPENING


def is_busy(error: grpc.RpcError) -> bool:
    return error.code() == StatusCode.RESOURCE_EXHAUSTED


def nobody_listens(error: grpc.RpcError) -> bool:
    """The server's process is gone. The system would go on accepting connections for one that is only paused."""
    return error.code() == StatusCode.UNAVAILABLE and bool(_NOBODY_LISTENS.search(error.details() or ""))


class Patience:
    """Lasts for `seconds` of failures in a row, or for `gone_seconds` in which nobody listens."""

    def __init__(self, seconds: float, gone_seconds: float = math.inf) -> None:
        self.seconds, self.gone_seconds = seconds, gone_seconds
        self.restore()

    def restore(self) -> None:
        self.failures = 0
        self._failing_since = self._gone_since = math.inf

    async def retry(self, error: grpc.RpcError) -> bool:
        """Pauses before it says yes. A refusal is final."""
        if is_busy(error):
            return await self.outlasts(pause=_BUSY_SECONDS)
        return is_cut(error) and await self.outlasts(gone=nobody_listens(error))

    async def outlasts(self, *, gone: bool = False, pause: float | None = None) -> bool:
        """Counts one more failure, and pauses before it says yes."""
        now = time.monotonic()
        self._failing_since = min(self._failing_since, now)
        self._gone_since = min(self._gone_since, now) if gone else math.inf
        if now - self._failing_since >= self.seconds or now - self._gone_since >= self.gone_seconds:
            return False
        await asyncio.sleep(pause or min(_FIRST_PAUSE_SECONDS * self.failures, _LONGEST_PAUSE_SECONDS))
        self.failures += 1
        return True
