"""One call to the server, which its peer can neither hold open in silence nor block by not reading."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from arena.server.office import RefusalError
from arena.wire.channels import LATE_OPENING, OPENING_SECONDS
from arena.wire.messages import decode_request

Request = TypeVar("Request", bound=Message)

MAX_UNOPENED_CALLS = 1024
_SWEEP_SECONDS = 0.1


class WaitingRoom:
    """The calls whose first message has yet to come.

    When it is full the oldest goes. An honest call is here for an instant, so silent ones cannot keep it out.
    """

    def __init__(self, now: Callable[[], float]) -> None:
        self.now = now
        self._arrivals: dict[Call, float] = {}

    def enter(self, call: "Call") -> None:
        if len(self._arrivals) >= MAX_UNOPENED_CALLS:
            self._evict(next(iter(self._arrivals)), grpc.StatusCode.RESOURCE_EXHAUSTED, "the server is crowded")
        self._arrivals[call] = self.now()

    def leave(self, call: "Call") -> None:
        self._arrivals.pop(call, None)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            limit = self.now() - OPENING_SECONDS
            for call in [call for call, arrival in self._arrivals.items() if arrival < limit]:
                self._evict(call, grpc.StatusCode.INVALID_ARGUMENT, LATE_OPENING)

    def _evict(self, call: "Call", code: grpc.StatusCode, reason: str) -> None:
        self.leave(call)
        call.cut(code, reason)


class Call:
    """Begin with `opening`. Then either `write` the responses, or `send` them from anywhere while `converse` runs.

    Once the call has been cut, each of those that waits raises the RefusalError.
    """

    def __init__(self, context: grpc.aio.ServicerContext[bytes, bytes], room: WaitingRoom) -> None:
        self.context, self._room, self.now = context, room, room.now
        self.on_close: Callable[[], None] | None = None  # called at once, though a write may be stuck for long after
        self._opening: asyncio.Timeout | None = None
        self._outbox: deque[bytes] = deque()
        self._backlog = 0
        self._posted = asyncio.Event()
        self._closed = self._deaf = False
        self._refusal: tuple[grpc.StatusCode, str] | None = None

    async def opening(self, kind: type[Request], payload: str | None = None) -> Request:
        """The first message, which must come soon, and hold this `payload` if one is named."""
        data: object = None
        self._room.enter(self)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as self._opening:
                    data = await self.context.read()
        finally:
            self._opening = None
            self._room.leave(self)
        self.check()
        with suppress(DecodeError):
            if isinstance(data, bytes):
                request = kind.FromString(data)
                if not payload or request.HasField(payload):
                    return request
        raise RefusalError(grpc.StatusCode.INVALID_ARGUMENT, f"the stream must open with a {payload or kind.__name__}")

    def check(self) -> None:
        if self._refusal:
            raise RefusalError(*self._refusal)

    async def write(self, response: bytes) -> None:
        """Waits for a peer that is slow to read."""
        self.check()
        await self.context.write(response)

    def send(self, response: bytes) -> None:
        """Never waits, so a peer that does not read holds up nobody else."""
        if self._backlog and len(self._outbox) >= self._backlog:
            self.cut(grpc.StatusCode.RESOURCE_EXHAUSTED, "too many messages have gone unread")
        if not self._closed:
            self._outbox.append(response)
            self._posted.set()

    def stop_reading(self) -> None:
        self._deaf = True

    def close(self) -> None:
        """End the call after what has been sent. The first close or cut stands."""
        if not self._closed:
            self._closed = self._deaf = True
            self._posted.set()
            if self.on_close:
                self.on_close()

    def cut(self, code: grpc.StatusCode, reason: str) -> None:
        """End the call with this status, and drop what it has yet to write."""
        if not self._closed:
            self._refusal = code, reason
            self._outbox.clear()
            if self._opening:
                self._opening.reschedule(0)
            self.close()

    async def converse(self, kind: type[Request], receive: Callable[[Request], None], backlog: int) -> None:
        """Run the stream until it is closed, or its peer is `backlog` messages behind."""
        self._backlog = backlog
        reader = asyncio.create_task(self._read(kind, receive))
        try:
            while self._outbox or not self._closed:
                if self._outbox:
                    await self.context.write(self._outbox.popleft())
                else:
                    self._posted.clear()
                    await self._posted.wait()
        finally:
            reader.cancel()
        self.check()

    async def _read(self, kind: type[Request], receive: Callable[[Request], None]) -> None:
        with suppress(grpc.aio.BaseError):  # the server has stopped
            while isinstance(data := await self.context.read(), bytes) and not self._deaf:
                receive(decode_request(kind, data))
