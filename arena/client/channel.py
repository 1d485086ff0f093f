"""Channels and streams to a server."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar

import grpc

from arena.wire.channels import CLIENT_OPTIONS, check_address

Request = TypeVar("Request")

_RETRY_SECONDS = 0.1


def open_channel(address: str, *, plaintext: bool) -> grpc.Channel:
    loopback = check_address(address, plaintext=plaintext)
    # A proxy named in the environment would capture even loopback.
    return grpc.insecure_channel(address, [*CLIENT_OPTIONS, ("grpc.enable_http_proxy", int(not loopback))])


@contextmanager
def stream(method: Any, first: Request, **options: Any) -> Iterator[tuple[Callable[[Request], None], Iterator[Any]]]:
    """A two-way call that opens with `first`: a function that sends, and the responses. Leaving it hangs up."""
    requests: SimpleQueue[Request | None] = SimpleQueue()
    requests.put(first)
    call = method(iter(requests.get, None), **options)
    try:
        yield requests.put, call
    finally:
        call.cancel()
        requests.put(None)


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
        if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            return False
        if self._lost_at is None:
            self._lost_at = time.monotonic()
        else:
            time.sleep(_RETRY_SECONDS)
        return time.monotonic() - self._lost_at < self._seconds
