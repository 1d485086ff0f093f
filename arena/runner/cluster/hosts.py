"""A league's match hosts, as the league sees them."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from itertools import count
from typing import TYPE_CHECKING, Any

import ray
import ray.util

from arena.errors import ArenaError
from arena.match.clock import TimeControl
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import Forfeit
from arena.runner.cluster import relay
from arena.runner.cluster.actor import Frontage, MatchHost
from arena.runner.cluster.calls import yielded
from arena.runner.cluster.cargo import UnfitError
from arena.runner.host import VoidError
from arena.runner.jobs import Contestant
from arena.scenarios import Scenario
from arena.server import Server
from arena.wire.channels import is_loopback

if TYPE_CHECKING:
    from arena.runner.cluster.cluster import Cluster

log = logging.getLogger(__name__)

_REVIEW_SECONDS = 1
_CALLS_AT_ONCE = 100_000  # of one actor. The league limits its matches, and a `dismiss` must never wait behind them.


class _Host:
    def __init__(self, actor: Any) -> None:
        self.actor = actor
        self.address = ""  # until it listens
        self.matches = 0


class HostedTable:
    """Stands for a host's Table."""

    def __init__(self, address: str, tickets: tuple[str, ...], match: asyncio.Task[MatchResult]) -> None:
        self.address, self.tickets, self.is_announced = address, tickets, False
        self._match = match
        self._voided: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

    async def play(self) -> MatchResult:
        ends: list[asyncio.Future[Any]] = [self._match, self._voided]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        if not self._match.done():
            raise self._voided.result()
        return self._match.result()

    def announce(self, result: MatchResult) -> None:
        self.is_announced = True

    def void(self, error: Exception) -> None:
        if not self._voided.done():
            self._voided.set_result(error)


class Hosts:
    """One more than are busy, each with a core to itself. With `share_cores` they leave half the cores to tasks.

    `server` is the league's own, and `address` is what competitors dial for it.
    """

    def __init__(
        self, cluster: "Cluster", scenario: Scenario, server: Server, address: str, *, share_cores: bool
    ) -> None:
        self._cluster, self._scenario, self._share_cores = cluster, scenario, share_cores
        listen, dialled = (each.rpartition(":")[0] for each in (server.address, address))
        node = ray.util.get_node_ip_address()
        self._frontage = Frontage(node, listen, dialled, server.certificate, server.plaintext, server.request_bytes)
        self._only_node = node if is_loopback(server.address) else None  # no other listens where the league would not
        self._hosts: list[_Host] = []
        self._unreached: set[str] = set()  # teams that did not come to a host
        self._numbers, self._limit = count(), 0
        self._ceiling = sys.maxsize  # lowered when a host cannot start

    async def keep(self, are_needed: Callable[[], bool]) -> None:
        """Until it is cancelled."""
        try:
            async with asyncio.TaskGroup() as serving:
                while True:
                    self._limit = await asyncio.to_thread(self._spare_cores) if are_needed() else 0
                    idle = [host for host in self._hosts if not host.matches]
                    if idle and len(self._hosts) > self._limit:
                        self._end(idle[-1])
                    elif not idle and len(self._hosts) < self._limit:
                        serving.create_task(self._serve(self._start()))
                    await asyncio.sleep(_REVIEW_SECONDS)
        finally:
            for host in self._hosts.copy():
                self._end(host)

    @asynccontextmanager
    async def table(
        self, terms: Terms, controls: Sequence[TimeControl], agents: Mapping[int, Contestant], excused: Collection[int]
    ) -> AsyncIterator[HostedTable | None]:
        """None if the league's own server must host this match. It raises VoidError if the host is lost."""
        shipments = await self._cluster.ship(terms, agents)
        is_open = self._unreached.isdisjoint(entrant.name for entrant in terms.entrants)
        ready = [host for host in self._hosts[: self._limit] if host.address]  # any others are to fall idle
        if shipments is None or not (ready and is_open) or self._cluster.gpu_share(agents.values()):  # hosts have none
            yield None
            return
        host, number = min(ready, key=lambda host: host.matches), next(self._numbers)
        reports = yielded(host.actor.play.remote(number, terms, controls, shipments, excused))
        host.matches += 1
        table, match = None, None
        try:
            tickets = await anext(reports)
            match = asyncio.create_task(self._follow(reports, terms, agents, host.address))
            yield (table := HostedTable(host.address, tickets, match))
        finally:
            host.matches -= 1
            host.actor.dismiss.remote(number, bool(table and table.is_announced))
            if match:
                match.cancel()
                await asyncio.gather(match, return_exceptions=True)

    async def _follow(
        self, reports: AsyncIterator[relay.Report], terms: Terms, agents: Mapping[int, Contestant], address: str
    ) -> MatchResult:
        async def sound_reports() -> AsyncIterator[relay.Report]:
            async for report in reports:
                if isinstance(report, MatchResult):
                    self._check_arrivals(report, agents, address)
                yield report

        try:
            return await relay.receive(sound_reports(), terms.replay)
        except UnfitError as unfit:
            name = terms.entrants[unfit.seat].name
            self._cluster.keep_home(agents[unfit.seat], name, unfit.cause)
            raise VoidError(f"its host cannot play {name}") from None

    def _check_arrivals(self, result: MatchResult, agents: Collection[int], address: str) -> None:
        """A firewall may be to blame, and a team that has been told nothing of the match gains nothing by this."""
        faults = zip(result.entrants, result.faults, strict=True)
        if absent := [entrant.name for entrant, fault in faults if fault and fault.reason == Forfeit.NO_SHOW]:
            self._unreached.update(absent)
            raise VoidError(f"{' and '.join(absent)} did not reach {address}, and will play at the league's own server")

    def _spare_cores(self) -> int:
        nodes = (node for node in self._cluster.nodes() if self._only_node in (None, node["NodeManagerAddress"]))
        cores = sum(int(node["Resources"].get("CPU", 0)) for node in nodes)
        return min(self._ceiling, cores // 2 if self._share_cores else cores)

    def _start(self) -> _Host:
        resources = {f"node:{self._only_node}": 0.001} if self._only_node else {}
        actor = ray.remote(MatchHost).options(num_cpus=1, resources=resources, max_concurrency=_CALLS_AT_ONCE)
        self._hosts.append(_Host(actor.remote()))
        return self._hosts[-1]

    async def _serve(self, host: _Host) -> None:
        try:
            async for address in yielded(host.actor.serve.remote(self._cluster.depot, self._frontage, self._scenario)):
                if isinstance(address, ArenaError):
                    raise address
                host.address = address
                log.info("A match host is at %s", address)
        except VoidError:
            if host in self._hosts:
                log.warning("The match host at %s is lost", host.address or "a node")
                self._end(host)
        except ArenaError as error:
            if host in self._hosts:
                self._end(host)
            self._ceiling = len(self._hosts)
            log.warning("The league goes on with %d match hosts, since another failed: %s", self._ceiling, error)

    def _end(self, host: _Host) -> None:
        self._hosts.remove(host)
        ray.kill(host.actor)
