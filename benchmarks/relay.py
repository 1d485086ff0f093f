"""A bad link on loopback: a TCP relay that delays, throttles, stalls and cuts."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeAlias

Line: TypeAlias = asyncio.Queue[tuple[float, bytes] | None]  # bytes on their way, with when they are due


class Relay:
    """`round_trip` is in seconds, and `bits_per_second` holds for each direction of each connection."""

    def __init__(self, target: str, round_trip: float = 0, bits_per_second: float = math.inf) -> None:
        self.target, self.round_trip, self.bits_per_second = target, round_trip, bits_per_second
        self.connections = 0
        self.carried = bytearray()  # from the clients
        self._transports: list[asyncio.WriteTransport] = []
        self._stalled: set[asyncio.WriteTransport] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self.cut()
        for task in self._tasks:
            task.cancel()

    def cut(self) -> None:
        """Both ends of every connection are told."""
        while self._transports:
            self._transports.pop().abort()

    def stall(self) -> None:
        """The connections of this moment carry nothing more, and neither end is told. New ones work."""
        self._stalled.update(self._transports)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._tasks.add(asyncio.create_task(self._connect(reader, writer)))

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            far_reader, far_writer = await asyncio.open_connection(*self.target.rsplit(":", 1))
        except ConnectionError:
            writer.transport.abort()
            return
        self._transports += [writer.transport, far_writer.transport]
        self.connections += 1
        up, down = Line(), Line()
        await asyncio.gather(
            self._take(reader, up, self.carried.extend),
            self._give(up, far_writer),
            self._take(far_reader, down, len),
            self._give(down, writer),
        )

    async def _take(self, reader: asyncio.StreamReader, line: Line, note: Callable[[bytes], object]) -> None:
        free_at = 0.0
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                note(data)
                free_at = max(free_at, time.monotonic()) + 8 * len(data) / self.bits_per_second
                line.put_nowait((free_at + self.round_trip / 2, data))
        line.put_nowait(None)

    async def _give(self, line: Line, writer: asyncio.StreamWriter) -> None:
        while packet := await line.get():
            due, data = packet
            await asyncio.sleep(due - time.monotonic())
            if writer.transport not in self._stalled and not writer.is_closing():
                writer.write(data)
        if writer.transport not in self._stalled:
            writer.close()
