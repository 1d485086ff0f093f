"""Verifying many replays on every core."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from arena.league.audit import Claim, Finding, examine, find_replays
from arena.match.watch import Watch
from arena.runner.loop import run_to_end
from arena.runner.process import cores
from arena.runner.worker import Pool, WorkerLostError

_WORTH_WORKERS = 16  # replays; fewer are done before workers would have started


@dataclass(frozen=True)
class _AuditJob:
    replay: Path
    claim: Claim | None

    def run(self, watch: Watch) -> Finding:
        return examine(self.replay, self.claim)


def audit_all(paths: Iterable[Path], found: Callable[[Finding], None]) -> None:
    """Like `audit` of each path, but in no set order."""
    replays = (each for path in paths for each in find_replays(path))
    first = list(islice(replays, _WORTH_WORKERS))
    if len(first) < _WORTH_WORKERS:
        for replay, claim in first:
            found(examine(replay, claim))
    else:
        run_to_end(_in_workers(chain(first, replays), found))


async def _in_workers(waiting: Iterator[tuple[Path, Claim | None]], found: Callable[[Finding], None]) -> None:
    async def work() -> None:
        for replay, claim in waiting:
            try:
                found(await pool.run(_AuditJob(replay, claim)))
            except WorkerLostError as loss:
                found(Finding(0, f"{replay}: {loss}"))

    async with Pool(hang_seconds=0) as pool:
        await asyncio.gather(*(work() for _ in range(cores())))
