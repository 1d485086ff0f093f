"""A match host: an actor with a server of its own, at which connected teams claim their seats."""

import asyncio
import os
import re
import socket
import time
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import NamedTuple

import ray.util

from arena.errors import ArenaError
from arena.league.certificate import Certificate
from arena.match.clock import TimeControl
from arena.match.referee import warm_up
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.runner.cluster import relay
from arena.runner.cluster.depot import Depot, Shipment, unless_unfit
from arena.runner.host import VoidError, seat_workers
from arena.runner.worker import Pool
from arena.scenarios import Scenario
from arena.server import Server, Table
from arena.server.accounts import Account

_BEAT_SECONDS = 0.25


class Frontage(NamedTuple):
    """How the league's own server faces its competitors. A host faces them alike."""

    node: str  # Ray's address for the league's machine
    listen: str  # these two are hosts, with no port
    dialled: str
    certificate: Certificate | None
    plaintext: bool
    request_bytes: int


class MatchHost:
    """Call `serve` once, and `play` and then `dismiss` for each match."""

    def __init__(self) -> None:
        self._verdicts: dict[int, asyncio.Future[bool]] = {}

    async def serve(self, depot: Depot, frontage: Frontage, scenario: Scenario) -> AsyncIterator[str | ArenaError]:
        """Yields the address for competitors to dial, and goes on until the actor is ended."""
        node = ray.util.get_node_ip_address()
        own = f"[{node}]" if ":" in node else node
        listen, dialled = (frontage.listen, frontage.dialled) if node == frontage.node else (own, own)
        async with AsyncExitStack() as parts:
            try:
                depot.open()
                warm_up(scenario)
                self._server = await _listen(parts, listen, frontage)
            except ArenaError as error:
                yield error
                return
            self._depot, self._pool = depot, await parts.enter_async_context(Pool(depot.hang_seconds, depot.folder))
            yield f"{os.environ.get('ARENA_HOST_NAME') or dialled}:{self._server.address.rpartition(':')[2]}"
            await asyncio.Event().wait()

    async def play(
        self,
        number: int,
        terms: Terms,
        controls: Sequence[TimeControl],
        shipments: Mapping[int, Shipment],
        excused: Collection[int],
    ) -> AsyncIterator[tuple[str, ...] | relay.Report]:
        """Yields the tickets, and then the match's reports. The seats hear nothing of its result until `dismiss`."""
        server, terms, verdict = self._server, self._depot.terms_here(terms), self._verdict(number)
        agents = {seat: await self._depot.land(each) for seat, each in shipments.items()}
        async with (
            server.table(terms, controls) as table,
            seat_workers(self._pool, table, server.local_address, terms.scenario, agents, excused),
        ):

            async def match() -> MatchResult:
                watching = asyncio.create_task(_void_on_stall(table, min(each.ready_seconds for each in controls)))
                try:
                    return unless_unfit(await table.play(), agents)
                finally:
                    watching.cancel()

            verdict.add_done_callback(lambda _: table.void(VoidError("the league has called it off")))
            for ticket in (each for seat, each in enumerate(table.tickets) if seat not in agents):
                server.tickets.hand_over(ticket, Account())  # which limits its streams
            playing = asyncio.create_task(match())
            yield table.tickets
            async for report in relay.send(playing, terms.replay):
                yield report
            if await verdict:
                table.announce(playing.result())
        del self._verdicts[number]

    async def dismiss(self, number: int, is_recorded: bool) -> None:
        self._verdict(number).set_result(is_recorded)

    def _verdict(self, number: int) -> asyncio.Future[bool]:
        return self._verdicts.setdefault(number, asyncio.get_running_loop().create_future())


async def _void_on_stall(table: Table, seconds: float) -> None:
    """Clocks stand still with their server, but by then the teams may have given it up for lost."""
    while True:
        began = time.monotonic()
        await asyncio.sleep(_BEAT_SECONDS)
        if time.monotonic() - began > seconds + _BEAT_SECONDS:
            table.void(VoidError(f"its host was held up for over {seconds:g} s"))


async def _listen(parts: AsyncExitStack, host: str, frontage: Frontage) -> Server:
    """On the first free port of those that the node's firewall lets through."""
    text = os.environ.get("ARENA_HOST_PORTS") or "0"
    if not (ports := re.fullmatch(r"\s*(\d{1,5})\s*(?:-\s*(\d{1,5})\s*)?", text)):
        raise ArenaError(f"ARENA_HOST_PORTS should be a range such as 50100-50199, not '{text}'.")
    for port in range(int(ports[1]), int(ports[2] or ports[1]) + 1):
        server = Server(
            f"{host}:{port}",
            certificate=frontage.certificate,
            plaintext=frontage.plaintext,
            request_bytes=frontage.request_bytes,
        )
        try:
            return await parts.enter_async_context(server)
        except ArenaError:
            continue
    raise ArenaError(f"{socket.gethostname()} cannot listen on {host} at any of the ports {text}. It needs one a core.")
