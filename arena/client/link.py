"""One connection to a server, which gRPC makes again whenever it is lost."""

import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Self, TypedDict, TypeVar, Unpack

import grpc

from arena.client.patience import Patience, is_busy, is_cut, nobody_listens
from arena.client.text import plain
from arena.client.trust import Trust
from arena.errors import ArenaError
from arena.wire.channels import CLIENT_OPTIONS, CLIENT_PING_SECONDS, Options, keepalive

log = logging.getLogger(__name__)

Value = TypeVar("Value")

_ALERT = keepalive(CLIENT_PING_SECONDS, 5)  # a dead connection is noticed in time to resume within the bank
_LENIENT = keepalive(30, 60)  # for downloads, behind which the answer to a ping has to queue
_CALL_SECONDS = 60
_NOBODY = "nothing is listening there"


class Credentials(TypedDict, total=False):
    """The keywords with which every function here reaches a league.

    TLS is used beyond loopback, and wherever there is a pin or a certificate.
    """

    token: str | None  # by default the environment's ARENA_TOKEN
    pin: str | None  # of the league's own certificate; by default the environment's ARENA_PIN
    certificate: str | PathLike[str] | None  # a PEM file of the authority to trust, in place of the usual ones
    plaintext: bool  # no TLS, even beyond loopback


class RefusedError(ArenaError):
    """The server has said no, and asking again would not help."""

    def __init__(self, address: str, error: grpc.RpcError) -> None:
        super().__init__(f"{address} refused: {plain(error.details())}")
        self.code = error.code()


class UnreachableError(ArenaError):
    def __init__(self, address: str, cause: str | None) -> None:
        super().__init__(f"Cannot reach a league at {address}: {plain(cause)}")


@dataclass(frozen=True)
class Access:
    address: str
    trust: Trust
    token: str = field(default="", repr=False)

    @classmethod
    def of(cls, address: str, *, needs_token: bool = True, **given: Unpack[Credentials]) -> Self:
        if unknown := given.keys() - Credentials.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        trust = Trust.choose(
            address, given.get("pin"), given.get("certificate"), plaintext=given.get("plaintext", False)
        )
        return cls(address, trust, _token(given.get("token")) if needs_token else "")


class Link:
    def __init__(self, access: Access, channel: grpc.aio.Channel, patience: Patience) -> None:
        self.access, self.channel, self.patience = access, channel, patience
        self.metadata = (("authorization", f"Bearer {access.token}"),)
        self._reached = False

    def call(self, method: Any, request: object, seconds: float | None = _CALL_SECONDS) -> Any:
        return method(request, metadata=self.metadata, timeout=seconds)

    async def ask(self, attempt: Callable[[], Awaitable[Value]]) -> Value:
        """Makes the attempt until it succeeds. Raises RefusedError, or another ArenaError once patience runs out."""
        while True:
            try:
                value = await attempt()
            except grpc.RpcError as error:
                await self._recover(error)
            else:
                self.confirm()
                return value

    def confirm(self) -> None:
        """The server has answered."""
        self._reached = True
        self.patience.restore()

    async def _recover(self, error: grpc.RpcError) -> None:
        address, failures = self.access.address, self.patience.failures
        if is_cut(error) and not (self._reached or nobody_listens(error)):
            await self.access.trust.diagnose(address, error)
        if not await self.patience.retry(error):
            raise UnreachableError(address, _cause(error)) if is_cut(error) else RefusedError(address, error) from None
        if is_cut(error) and not failures:
            log.warning("No connection to %s: %s. Trying again.", address, _cause(error))
        elif is_busy(error) and failures == 1:  # a single pause is routine
            log.info("Waiting for a turn: %s", plain(error.details()))


@asynccontextmanager
async def dial(access: Access, patience: Patience, *, bulk: bool = False, options: Options = ()) -> AsyncIterator[Link]:
    options = *CLIENT_OPTIONS, *(_LENIENT if bulk else _ALERT), *options
    async with await _open_channel(access, patience, options) as channel:
        yield Link(access, channel, patience)


async def _open_channel(access: Access, patience: Patience, options: Options) -> grpc.aio.Channel:
    while True:
        try:
            return await access.trust.open_channel(access.address, options)
        except OSError as error:
            gone = isinstance(error, ConnectionRefusedError)
            cause = _NOBODY if gone else str(error) or "no answer"
            if not patience.failures:
                log.warning("No connection to %s: %s. Trying again.", access.address, cause)
            if not await patience.outlasts(gone=gone):
                raise UnreachableError(access.address, cause) from None


def _cause(error: grpc.RpcError) -> str:
    return _NOBODY if nobody_listens(error) else plain(error.details())


def _token(given: str | None) -> str:
    token = (given or os.environ.get("ARENA_TOKEN", "")).strip()
    if not token:
        raise ArenaError("No token. Set ARENA_TOKEN to the one that the league's organizer gave you.")
    if not (token.isascii() and token.isprintable()):
        raise ArenaError("The token holds characters that no token has. Copy it again, as plain text.")
    return token
