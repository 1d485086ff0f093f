"""Reaching a server, and reaching it again."""

import time

import grpc

from arena.wire.channels import CLIENT_OPTIONS, is_loopback

_RETRY_SECONDS = 0.1
# INTERNAL is what a write to a broken stream can report.
_CUTS = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL)


def channel_options(address: str, *, plaintext: bool) -> list[tuple[str, int | str]]:
    """Raises ArenaError for an address that is mistyped or unsafe."""
    loopback = is_loopback(address)
    # A proxy named in the environment would capture even loopback.
    return [*CLIENT_OPTIONS, ("grpc.enable_http_proxy", int(not loopback))]


class Patience:
    """Decides whether to dial again after a lost connection."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._lost_at: float | None = None

    @property
    def connected(self) -> bool:
        return self._lost_at is None

    def restore(self) -> None:
        self._lost_at = None

    def retry(self, error: grpc.RpcError) -> bool:
        """Pauses before it says yes. A refusal is final."""
        if error.code() not in _CUTS:
            return False
        if self._lost_at is None:
            self._lost_at = time.monotonic()
        else:
            time.sleep(_RETRY_SECONDS)
        return time.monotonic() - self._lost_at < self._seconds
