"""A Ray cluster as the place where matches are played."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from arena.errors import ArenaError
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.runner.cluster import relay, tasks
from arena.runner.cluster.calls import yielded
from arena.runner.cluster.cargo import PackJob, UnfitError
from arena.runner.cluster.depot import Depot, Shipment
from arena.runner.cluster.hosts import Hosts
from arena.runner.host import VoidError
from arena.runner.jobs import Contestant, PinnedAgent
from arena.runner.process import cores
from arena.runner.venue import Venue
from arena.runner.worker import Pool, WorkerLostError
from arena.scenarios import Scenario
from arena.server import Server

log = logging.getLogger(__name__)

_ATTEMPTS = 3  # on the cluster, after which a match is played here
_QUEUE_SECONDS = 30
_CLEARING_SECONDS = 5


class Cluster(Venue):
    """What its nodes cannot play, this machine does. `workers` defaults to the cores that they have now."""

    def __init__(self, pool: Pool, workers: int | None) -> None:
        resources = ray.cluster_resources()
        self._cores, self._gpus = int(resources.get("CPU", 0)), resources.get("GPU", 0)
        if not (workers or self._cores):
            raise ArenaError("The Ray cluster has no cores. If it adds nodes on demand, say how many with --workers.")
        super().__init__(pool, workers or self._cores)
        self.depot = Depot(pool.hang_seconds)
        self._own_cores = asyncio.Semaphore(cores())
        self._shipments: dict[Contestant, asyncio.Task[Shipment | None]] = {}
        self._homebound: set[Contestant] = set()
        # Ray's own retry would begin again behind the replay's back.
        self._play: Any = ray.remote(num_cpus=1, max_retries=0)(tasks.play)

    async def __aenter__(self) -> Self:
        log.info("The Ray cluster has %d cores on %d nodes", self._cores, len(self.nodes()))
        return self

    async def __aexit__(self, *_: object) -> None:
        for packing in self._shipments.values():
            packing.cancel()
        clear: Any = ray.remote(num_cpus=0, max_retries=0)(tasks.clear)
        places = (NodeAffinitySchedulingStrategy(node["NodeID"], soft=False) for node in self.nodes())
        clearing = [clear.options(scheduling_strategy=place).remote(self.depot) for place in places]
        with suppress(TimeoutError):
            everything = asyncio.gather(*self._shipments.values(), *clearing, return_exceptions=True)
            await asyncio.wait_for(everything, _CLEARING_SECONDS)

    async def play(self, terms: Terms, agents: Sequence[Contestant]) -> MatchResult:
        for _ in range(_ATTEMPTS):
            if (shipments := await self.ship(terms, dict(enumerate(agents)))) is None:
                break
            call = self._play.options(num_gpus=self.gpu_share(agents)).remote(self.depot, terms, shipments)
            try:
                if await self._starts(reports := yielded(call)):
                    return await relay.receive(reports, terms.replay)
                ray.cancel(call, force=True)
                break
            except UnfitError as unfit:
                self.keep_home(agents[unfit.seat], terms.entrants[unfit.seat].name, unfit.cause)
            except VoidError as void:
                log.warning("%s against %s is played again: %s", *(each.name for each in terms.entrants), void)
            except BaseException:
                if not call.is_finished():
                    ray.cancel(call, force=True)
                raise
        async with self._own_cores:
            return await super().play(terms, agents)

    def hosts(self, scenario: Scenario, server: Server, address: str, *, share_cores: bool) -> Hosts:
        return Hosts(self, scenario, server, address, share_cores=share_cores)

    def nodes(self) -> list[dict[str, Any]]:
        return [node for node in ray.nodes() if node["Alive"]]

    async def ship(self, terms: Terms, agents: Mapping[int, Contestant]) -> dict[int, Shipment] | None:
        """By seat. None if one of them has to play on this machine."""
        for seat, agent in agents.items():
            if agent not in self._shipments:
                packing = self._pack(PackJob(agent, terms.scenario), terms.entrants[seat].name)
                self._shipments[agent] = asyncio.create_task(packing)
        packed = {seat: await asyncio.shield(self._shipments[agent]) for seat, agent in agents.items()}
        shipments = {seat: each for seat, each in packed.items() if each}
        return shipments if self._homebound.isdisjoint(agents.values()) else None

    def keep_home(self, agent: Contestant, name: str, cause: str) -> None:
        if agent not in self._homebound:
            self._homebound.add(agent)
            log.warning(
                "%s plays on this machine from now on, since a Ray node may lack what it needs: %s", name, cause
            )

    def gpu_share(self, agents: Iterable[Contestant]) -> float:
        """Enough for Ray to choose a node that has one, and so little that every core can play."""
        devices = (each.reference.device or "" for each in agents if isinstance(each, PinnedAgent))
        wanted = self._gpus and any(device.startswith("cuda") for device in devices)
        return max(0.001, min(1, int(1000 * self._gpus / self.workers) / 1000)) if wanted else 0

    async def _starts(self, reports: AsyncIterator[object]) -> bool:
        """False if the task has waited long for a core, and this machine has one."""
        start = asyncio.ensure_future(anext(reports))
        try:
            while not (await asyncio.wait([start], timeout=_QUEUE_SECONDS))[0]:
                if not self._own_cores.locked():
                    log.warning("Ray has had no core for a match in %d s, so it is played here", _QUEUE_SECONDS)
                    return False
            await start
            return True
        finally:
            start.cancel()

    async def _pack(self, job: PackJob, name: str) -> Shipment | None:
        async with self._own_cores:
            try:
                manifest, files = await self.pool.run(job, apart=job.needs_own_process)
            except WorkerLostError as loss:  # a match will judge that
                self.keep_home(job.agent, name, f"in its trial, {loss}")
                return None
            return Shipment(manifest, await asyncio.to_thread(ray.put, files))
