"""The server: its ports, its tables, its health and, in a league, its lobby."""

import asyncio
import sys
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Self

from grpc_health.v1 import health, health_pb2

from arena.errors import ArenaError
from arena.league.certificate import Certificate
from arena.match.clock import TimeControl
from arena.match.referee import Referee
from arena.match.terms import Terms
from arena.server.listener import Services, limits, listening
from arena.server.lobby import Lobby
from arena.server.standard import health_service, reflection_service
from arena.server.stopwatch import Stopwatch
from arena.server.table import Table
from arena.server.tickets import Tickets
from arena.wire.channels import ANY_LOOPBACK_PORT, MATCH_SERVICE, MAX_MESSAGE_BYTES, is_loopback

MAX_CONNECTIONS = 4096  # on the public port
# On saturated cores gRPC takes in only some twenty calls a second, in order, so one peer must not fill that queue.
_STREAMS_PER_CONNECTION = 64


class Server:
    """Serves while it is entered. Port 0 takes a free port, which `address` then has.

    `address` has TLS if there is a `certificate`. `local_address` is plaintext on loopback, for the processes that
    the server's owner starts. In a league it is a port of its own, so that a crowd at the other cannot keep them out.
    """

    def __init__(
        self,
        listen: str = ANY_LOOPBACK_PORT,
        lobby: Lobby | None = None,
        *,
        certificate: Certificate | None = None,
        plaintext: bool = False,
        reflection: bool = False,
        request_bytes: int = MAX_MESSAGE_BYTES,
    ) -> None:
        loopback = is_loopback(listen)
        if not (loopback or certificate or plaintext):
            raise ArenaError(
                f"{listen} is not a loopback address, and tokens would cross the network unencrypted. "
                "Give a certificate, or pass --plaintext behind a proxy that encrypts."
            )
        self.address = self.local_address = listen
        self.refusals: Counter[str] = Counter()  # calls that we ended with an error, by the status's name
        self.certificate, self.plaintext = certificate, plaintext
        self.request_bytes = lobby.desk.max_request_bytes if lobby else request_bytes
        self._lobby, self._reflection = lobby, reflection
        self._has_local_port = bool(lobby or certificate or not loopback)
        self._stopwatch = Stopwatch()
        self.tickets = lobby.tickets if lobby else Tickets()

    @property
    def lag_seconds(self) -> float:
        """How long the server has been held up in all, which no seat has paid for."""
        return self._stopwatch.lag_seconds

    async def __aenter__(self) -> Self:
        self._health = health.aio.HealthServicer()
        lobby = self._lobby
        ours: Services = {MATCH_SERVICE: {"Play": self.tickets.play}, **(lobby.services if lobby else {})}
        for name in ours:
            await self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        connections = _room_for_connections()

        async with AsyncExitStack() as stack:

            async def listen(address: str, certificate: Certificate | None, connections: int) -> str:
                services = {**ours, **health_service(self._health)}
                if self._reflection:
                    services |= reflection_service(list(services))
                options = limits(connections, _STREAMS_PER_CONNECTION, self.request_bytes)
                port = listening(address, certificate, options, services, self._stopwatch.now, self.refusals)
                return await stack.enter_async_context(port)

            self.address = self.local_address = await listen(self.address, self.certificate, connections)
            if self._has_local_port:
                self.local_address = await listen(ANY_LOOPBACK_PORT, None, connections // 4)
            stack.callback(asyncio.create_task(self._stopwatch.run()).cancel)
            self._running = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._running:
            if self._lobby:
                self._lobby.close()
            await self.drain()

    async def drain(self) -> None:
        """Report NOT_SERVING from now on. Calls are still served, so that matches can finish."""
        await self._health.enter_graceful_shutdown()

    @asynccontextmanager
    async def table(self, terms: Terms, controls: Sequence[TimeControl]) -> AsyncIterator[Table]:
        """A match whose seats can be claimed until the block ends. Their time to be ready runs from now.

        Entering does not suspend.
        """
        with Referee(terms) as referee:
            table = Table(terms, referee, controls, self._stopwatch.now)
            with self.tickets.honouring(table):
                try:
                    yield table
                finally:
                    table.close()


def _room_for_connections() -> int:
    """Half of the files that this process may open, once it has asked for enough. Replays need the rest."""
    if sys.platform == "win32":  # where sockets do not count as files
        return MAX_CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(2 * MAX_CONNECTIONS, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted // 2
