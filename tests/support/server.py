"""A real server on loopback, a client that speaks the protocol by hand, and a relay that can cut connections."""

import asyncio
from contextlib import asynccontextmanager, suppress

import grpc
import numpy as np

from arena.match.clock import TimeControl
from arena.match.referee import warm_up
from arena.server import Server
from arena.v1 import match_pb2
from arena.v1.match_pb2 import PlayRequest, PlayResponse
from tests.support.agents import HOVER
from tests.support.matches import make_terms


def channel_to(address):
    return grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])


@asynccontextmanager
async def open_table(terms=None, **clock):
    """The server, the table, and a task that plays it and announces the result."""
    terms = terms or make_terms(4)
    warm_up(terms.scenario)
    async with Server() as server, server.table(terms, [TimeControl(**clock)] * 2) as table:

        async def play():
            result = await table.play()
            table.announce(result)
            return result

        task = asyncio.create_task(play())
        try:
            yield server, table, task
        finally:
            task.cancel()


class HandClient:
    def __init__(self, channel):
        self.channel = channel
        self.call = self.channel.stream_stream("/arena.v1.MatchService/Play", None, PlayResponse.FromString)()

    async def send(self, **payload):
        await self.call.write(PlayRequest(**payload).SerializeToString())

    async def claim(self, ticket):
        await self.send(claim=match_pb2.Claim(ticket=ticket))
        return (await self.call.read()).briefing

    async def ready(self, ticket):
        """Returns the first tick."""
        await self.claim(ticket)
        await self.send(ready=match_pb2.Ready())
        return (await self.call.read()).tick

    async def answer(self, tick, **changes):
        actions = np.tile(np.float32([HOVER, 0, 0, 0]), (len(tick.games) // 4, 3, 1))
        await self.send(actions=match_pb2.Actions(**{"sequence": tick.sequence, "values": actions.tobytes()} | changes))

    async def play_on(self, tick):
        while True:
            await self.answer(tick)
            response = await self.call.read()
            if response.HasField("result"):
                return response.result
            tick = response.tick


class Relay:
    def __init__(self, target):
        self.target, self.transports, self.connections = target.rsplit(":", 1), [], 0

    async def __aenter__(self):
        self.server = await asyncio.start_server(self.connect, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self.server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.server.close()
        self.cut()

    def cut(self):
        while self.transports:
            self.transports.pop().abort()

    async def connect(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection(*self.target)
        self.transports += [writer.transport, far_writer.transport]
        self.connections += 1
        await asyncio.gather(self.pump(reader, far_writer), self.pump(far_reader, writer))

    async def pump(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()
