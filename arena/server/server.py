"""The listening server, with its tables, its health service and, in a league, its lobby."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Self

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from arena.errors import ArenaError
from arena.match.clock import TimeControl
from arena.match.referee import Referee
from arena.match.terms import Terms
from arena.server.lobby import Lobby
from arena.server.stopwatch import Stopwatch
from arena.server.streams import read_opening
from arena.server.table import Table
from arena.v1 import lobby_pb2_grpc
from arena.v1.match_pb2 import PlayRequest
from arena.wire.channels import MATCH_SERVICE, SERVER_OPTIONS, check_address

ANY_LOOPBACK_PORT = "127.0.0.1:0"
_MAX_STREAMS = 4096
_FAREWELL_SECONDS = 2  # for last messages to get out


class Server:
    """Serves while it is entered. Port 0 takes a free port, which `address` then has."""

    def __init__(self, listen: str = ANY_LOOPBACK_PORT, lobby: Lobby | None = None, *, plaintext: bool = False) -> None:
        check_address(listen, plaintext=plaintext)
        self.address, self._host = listen, listen.rpartition(":")[0]
        self._lobby = lobby
        self._stopwatch = Stopwatch()
        self._seats: dict[str, tuple[Table, int]] = {}  # by ticket

    @property
    def local_address(self) -> str:
        """Where processes on this machine can reach it."""
        return self.address.replace(self._host, "127.0.0.1") if self._host in ("0.0.0.0", "[::]") else self.address

    async def __aenter__(self) -> Self:
        self._server = server = grpc.aio.server(options=SERVER_OPTIONS, maximum_concurrent_rpcs=_MAX_STREAMS)
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        # Not through the generated code, since tables serialize their own responses.
        play: Any = grpc.stream_stream_rpc_method_handler(self._play, PlayRequest.FromString)
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(MATCH_SERVICE, {"Play": play})])
        await self._health.set(MATCH_SERVICE, health_pb2.HealthCheckResponse.SERVING)
        if self._lobby:
            lobby_pb2_grpc.add_LobbyServiceServicer_to_server(self._lobby, server)
            await self._health.set("arena.v1.LobbyService", health_pb2.HealthCheckResponse.SERVING)
        try:
            port = server.add_insecure_port(self.address)
        except RuntimeError:
            raise ArenaError(
                f"Cannot listen on {self.address}. The port is in use, or the host is not this one."
            ) from None
        self.address = f"{self._host}:{port}"
        await server.start()
        self._beat = asyncio.create_task(self._stopwatch.run())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._beat.cancel()
        if self._lobby:
            self._lobby.close()
        await self._health.enter_graceful_shutdown()
        await self._server.stop(_FAREWELL_SECONDS)

    @asynccontextmanager
    async def table(self, terms: Terms, controls: Sequence[TimeControl]) -> AsyncIterator[Table]:
        """A match whose tickets are good until the block ends. Its seats' time to be ready runs from now."""
        with Referee(terms) as referee:
            table = Table(terms, referee, controls, self._stopwatch.now)
            self._seats |= {ticket: (table, seat) for seat, ticket in enumerate(table.tickets)}
            try:
                yield table
            finally:
                table.close()
                for ticket in table.tickets:
                    del self._seats[ticket]

    async def _play(self, _: AsyncIterator[PlayRequest], context: grpc.aio.ServicerContext[PlayRequest, bytes]) -> None:
        claim = await read_opening(context, "claim")
        if claim.ticket not in self._seats:
            await context.abort(grpc.StatusCode.NOT_FOUND, "the ticket is unknown, or its match is over")
        table, seat = self._seats[claim.ticket]
        await table.serve(seat, context)
