"""One match outside any league."""

from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.match.clock import TimeControl
from arena.match.result import MatchResult
from arena.match.terms import MAX_GAMES, Terms, secret_key, seeded_key
from arena.outcome import Entrant
from arena.player import Agent
from arena.policies import AgentReference, load_agent
from arena.runner.host import KilledError, pin, play_in_worker, seat_workers
from arena.runner.jobs import PinnedAgent
from arena.runner.loop import each_of, run_to_end
from arena.runner.worker import Pool
from arena.scenarios import ScenarioName, Setup, load_setup


def play_match(
    scenario: ScenarioName,
    a: str | Agent,
    b: str | Agent,
    *,
    games: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    replay: str | PathLike[str] | None = None,
    remote: bool = False,
    hang_seconds: float = 0,
    device: str | None = None,
) -> MatchResult:
    """Play `a`, in seat 0, against `b`. An agent is a name such as "house:pro", a policy, or a policy's class.

    Both play in this process. With `hang_seconds` they play in a worker process, and one that takes longer over a
    call, or kills the process, forfeits. With `remote` each has a process of its own and plays over gRPC, under a
    league's default clock. Those two ways need agents given by name. All three give the same games for a `seed`.

    `scenario` is a sport's name or a settings file, and `games` defaults to its number. Torch agents play on
    `device`. A forfeit is a result. An agent that cannot be loaded, or any other bad argument, raises ArenaError.
    """
    setup = load_setup(scenario, settings, folder=Path.cwd())
    sport, count = setup.scenario, match_games(setup, games)
    key = secret_key() if seed is None else seeded_key(seed)

    def terms(versions: Sequence[str]) -> Terms:
        first, second = (Entrant(agent_name(each), version) for each, version in zip((a, b), versions, strict=True))
        return Terms(sport, (first, second), count, key, Path(replay).absolute() if replay else None)

    async def in_workers(references: Sequence[AgentReference]) -> MatchResult:
        async with Pool(hang_seconds) as pool:
            agents = await each_of(references, partial(pin, pool, scenario=sport), at_once=2 if remote else 1)
            host = _play_over_grpc if remote else play_in_worker
            return await host(pool, terms([each.version for each in agents]), agents)

    if remote or hang_seconds:
        if not (isinstance(a, str) and isinstance(b, str)):
            raise ArenaError("An agent that plays in another process must be given by name, such as 'file.py:policy'.")
        return run_to_end(in_workers([AgentReference(each, device=device) for each in (a, b)]))
    from arena.match.local import play_local  # only now, since a worker's parent has no need of Numba

    loaded = [load_agent(each, sport, device) for each in (a, b)]
    return play_local(terms([each.version for each in loaded]), [each.agent for each in loaded])


def match_games(setup: Setup, games: int | None) -> int:
    count = setup.games if games is None else games
    if not isinstance(count, Integral) or not 1 <= count <= MAX_GAMES:
        raise ArenaError(f"A match has 1 to {MAX_GAMES:,} games, not {count!r}.")
    return int(count)


async def _play_over_grpc(pool: Pool, terms: Terms, agents: Sequence[PinnedAgent]) -> MatchResult:
    from arena.match.referee import warm_up  # Numba and gRPC are slow to import
    from arena.server import Server

    warm_up(terms.scenario)
    excused = {0, 1}
    async with Server() as server:
        while True:
            async with (
                server.table(terms, [TimeControl(), TimeControl()]) as table,
                seat_workers(pool, table, server.address, terms.scenario, dict(enumerate(agents)), excused),
            ):
                try:
                    result = await table.play()
                except KilledError as killed:
                    excused.remove(killed.seat)
                else:
                    table.announce(result)
                    return result


def agent_name(agent: str | Agent) -> str:
    if not isinstance(agent, str) and not callable(agent):
        raise ArenaError(f"An agent is a name, a function or a class, not {agent!r:.80}.")
    return agent if isinstance(agent, str) else getattr(agent, "__name__", type(agent).__name__)
