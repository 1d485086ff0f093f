"""Whole matches over bad links, on the default clock. Each has to come out as it does in one process.

python -m benchmarks.links
"""

import asyncio
import math
import random
from collections.abc import Mapping
from typing import Any, NamedTuple

import arena
from arena.match.clock import TimeControl
from arena.match.result import MatchResult
from arena.match.terms import Terms, seeded_key
from arena.policies import AgentReference
from arena.runner.host import pin
from arena.runner.jobs import SeatJob
from arena.runner.worker import Pool
from arena.server import Server
from arena.v1.match_pb2 import PlayResponse
from benchmarks.measuring import print_table
from benchmarks.relay import Relay

_ROUND_TRIP = 0.1  # s


class Trial(NamedTuple):
    name: str
    sport: str = "volleyball"
    settings: Mapping[str, Any] = {}
    agents: tuple[str, str] = ("house:pro", "house:rookie")
    bits_per_second: float = math.inf
    cuts: int = 0
    stalls: int = 0


TRIALS = (
    Trial("100 ms round trips"),
    Trial("And ten cuts", cuts=10),
    Trial("And a link that dies in silence", stalls=1),
    Trial("By camera, at 10 Mbit/s", "racing", {"camera": True}, ("house:vision", "house:pro"), 10e6),
)


async def _spoil(relay: Relay, trial: Trial) -> None:
    for act in [relay.stall] * trial.stalls + [relay.cut] * trial.cuts:
        await asyncio.sleep(random.uniform(3, 6))
        act()


async def _play(trial: Trial, local: MatchResult) -> list[str]:
    """Seat 0 is behind the relay."""
    terms = Terms(local.scenario, local.entrants, local.games, seeded_key(1))
    async with Pool(0) as pool, Server() as server, Relay(server.address, _ROUND_TRIP, trial.bits_per_second) as relay:
        agents = [await pin(pool, AgentReference(each), terms.scenario) for each in trial.agents]
        async with server.table(terms, [TimeControl()] * 2) as table, asyncio.TaskGroup() as tasks:
            for seat, address in enumerate((relay.address, server.address)):
                tasks.create_task(pool.run(SeatJob(address, table.tickets[seat], agents[seat], terms.scenario, seat)))
            spoiling = tasks.create_task(_spoil(relay, trial))
            table.announce(result := await table.play())
            spoiling.cancel()
    assert (result.digest, result.forfeits) == (local.digest, (0, 0))
    report = PlayResponse.FromString(table.reports[0]).result
    figures = result.games, result.seconds, relay.connections, 1000 * report.mean_latency_seconds
    return [trial.name, *(f"{each:.0f}" for each in figures), f"{report.bank_seconds:.1f}"]


async def _play_all() -> list[list[str]]:
    local = [arena.play_match(each.sport, *each.agents, seed=1, settings=each.settings) for each in TRIALS]
    return await asyncio.gather(*map(_play, TRIALS, local))


if __name__ == "__main__":
    print_table(
        ["Link", "Games", "Seconds", "Connections", "Mean latency, ms", "Bank left, s"], asyncio.run(_play_all())
    )
