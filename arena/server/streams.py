"""What the lobby's streams and the tables' have in common."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import DecodeError

Request = TypeVar("Request")
Response = TypeVar("Response")

_OPENING_SECONDS = 10


async def read_opening(context: grpc.aio.ServicerContext[Request, Any], kind: str) -> Any:
    """The payload of the stream's first message, which must be a `kind` and come soon."""
    try:
        async with asyncio.timeout(_OPENING_SECONDS):
            request: Any = await context.read()
    except (TimeoutError, DecodeError):
        request = grpc.aio.EOF
    if request is grpc.aio.EOF or not request.HasField(kind):
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"the stream must open with a {kind}")
    return getattr(request, kind)


class Outbox(Generic[Response]):
    """Messages for one stream. Sending never waits, so a peer that does not read holds up nobody else.

    Only the newest few are kept: a peer that is further behind has no use for the older ones.
    """

    def __init__(self) -> None:
        self._messages: deque[Response] = deque(maxlen=4)
        self._posted = asyncio.Event()
        self._status: tuple[grpc.StatusCode, str] | None = None

    def send(self, message: Response) -> None:
        self._messages.append(message)
        self._posted.set()

    def close(self, code: grpc.StatusCode = grpc.StatusCode.OK, details: str = "") -> None:
        """End the stream with this status, after what has been sent. The first close stands."""
        self._status = self._status or (code, details)
        self._posted.set()

    async def serve(
        self, context: grpc.aio.ServicerContext[Request, Response], receive: Callable[[Request | None], None]
    ) -> None:
        """Run the stream until it is closed. `receive` gets each request, or None for one that cannot be read."""
        reader = asyncio.create_task(self._read(context, receive))
        try:
            while self._messages or not self._status:
                if self._messages:
                    await context.write(self._messages.popleft())
                else:
                    self._posted.clear()
                    await self._posted.wait()
        except grpc.aio.InternalError:  # how a write learns that the peer has gone
            return
        finally:
            reader.cancel()
        context.set_code(self._status[0])
        context.set_details(self._status[1])

    async def _read(
        self, context: grpc.aio.ServicerContext[Request, Response], receive: Callable[[Request | None], None]
    ) -> None:
        try:
            while (request := await context.read()) is not grpc.aio.EOF and not self._status:
                receive(request)
        except DecodeError:
            receive(None)
