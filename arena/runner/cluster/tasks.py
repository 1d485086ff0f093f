"""What runs on a node as a Ray task. The agents play in a child process, as they would at home."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping

from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.runner.cluster import relay
from arena.runner.cluster.depot import Depot, Shipment, unless_unfit
from arena.runner.host import play_in_worker
from arena.runner.worker import Pool

_runner = asyncio.Runner()
_pools: dict[Depot, Pool] = {}  # the latest run's, whose child outlasts a task and so starts only once


def play(depot: Depot, terms: Terms, shipments: Mapping[int, Shipment]) -> Iterator[relay.Report | None]:
    """Yields None once it has a core, and then the match's reports."""
    yield None
    own_terms = depot.terms_here(terms)

    async def match() -> MatchResult:
        depot.open()
        agents = [await depot.land(each) for each in shipments.values()]
        result = await play_in_worker(await _pool_for(depot), own_terms, agents)
        return unless_unfit(result, range(len(agents)), strict=terms.strict)

    reports = relay.send(_runner.get_loop().create_task(match()), own_terms.replay)
    while (report := _runner.run(_next(reports))) is not None:
        yield report


def clear(depot: Depot) -> None:
    depot.clear()


async def _pool_for(depot: Depot) -> Pool:
    if depot not in _pools:
        while _pools:
            await _pools.popitem()[1].__aexit__()
        _pools[depot] = await Pool(depot.hang_seconds, depot.folder).__aenter__()
    return _pools[depot]


async def _next(reports: AsyncIterator[relay.Report]) -> relay.Report | None:
    return await anext(reports, None)
