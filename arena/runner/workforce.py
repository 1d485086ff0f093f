"""The choice between this machine's workers and a Ray cluster's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from arena.runner.process import cores
from arena.runner.ray_session import joined
from arena.runner.venue import Venue
from arena.runner.worker import Pool


class Workforce(NamedTuple):
    workers: int | None  # by default one for each core
    ray: str | None  # a cluster's address, or "local"
    hang_seconds: float

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Venue]:
        async with Pool(self.hang_seconds) as pool:
            if self.ray is None:
                yield Venue(pool, self.workers or cores())
                return
            async with joined(self.ray):
                from arena.runner.cluster import Cluster  # only now may Ray be imported

                async with Cluster(pool, self.workers) as cluster:
                    yield cluster
