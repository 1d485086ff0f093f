"""Is a new agent better than the old one? Play until a test that may be watched all along says so."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena import defaults
from arena.errors import ArenaError
from arena.evaluation.budget import check_games, even
from arena.evaluation.contenders import Listed, Loader, gather
from arena.evaluation.host import Host
from arena.match.result import MatchResult
from arena.match.terms import MAX_GAMES, Terms, seeded_key
from arena.rating import sequential
from arena.runner.loop import run_to_end
from arena.runner.workforce import Workforce
from arena.scenarios import ScenarioName, load_scenario

_LONGEST_MATCH = 64  # times a sport's usual one


@dataclass(frozen=True)
class Verdict:
    """Counts are the new agent's. They stop at the game that settled it, though its match was played to the end."""

    verdict: str  # "better", "worse" or "undecided"
    wins: int
    draws: int
    losses: int
    low: float  # the share of decisive games that it wins lies between these, however long one watches
    high: float
    alpha: float
    seed: int

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    def __str__(self) -> str:
        return (
            f"{self.verdict}: won {self.wins}, drew {self.draws} and lost {self.losses} of {self.games} games. "
            f"It wins {self.low:.1%} to {self.high:.1%} of decisive games, with {100 * (1 - self.alpha):g}% confidence."
        )


def gate(
    scenario: ScenarioName,
    new: Listed,
    old: Listed,
    *,
    alpha: float = defaults.GATE_ALPHA,
    games: int = defaults.GATE_GAMES,
    settings: Mapping[str, Any] | None = None,
    loader: Loader = None,
    seed: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    device: str | None = None,
    hang_seconds: float = defaults.HANG_SECONDS,
    progress: Callable[[Verdict], None] = lambda verdict: None,
) -> Verdict:
    """Play until `new` is shown to be better or worse than `old`, or for at most `games` games.

    Between equals, the chance of any verdict but "undecided" is at most `alpha`. The agents and the other arguments
    are as for `Population`, except that the seed is fresh unless it is given.
    """
    sport, limit = load_scenario(scenario, settings, folder=Path.cwd()), even(check_games(games, MAX_GAMES))
    if not (isinstance(alpha, Real) and 0 < alpha < 1):
        raise ArenaError(f"`alpha` is a chance of error between 0 and 1, such as 0.05, not {alpha!r}.")
    contenders = gather({"the new agent": new, "the old agent": old}, sport.spec, loader, device)
    key = secrets.randbelow(10**9) if seed is None else seed

    async def play() -> Verdict:
        winners, in_play = np.empty(0, np.uint8), deque[asyncio.Task[MatchResult]]()
        async with Host(contenders, Workforce(workers, ray, hang_seconds)) as host:
            first, second = await host.enter(contenders, sport)
            plan = (
                Terms(sport, (first.entrant, second.entrant), size, seeded_key(key, played), strict=True)
                for played, size in _matches(sport.match_games, limit)
            )
            try:
                while True:
                    at_once = host.workers if len(winners) else 1  # a clear case needs only the first
                    for terms in islice(plan, at_once - len(in_play)):
                        in_play.append(asyncio.create_task(host.play(terms, (first.agent, second.agent))))
                    winners = np.concatenate([winners, (await in_play.popleft()).outcomes["winner"]])
                    verdict = _judge(winners, float(alpha), key)
                    progress(verdict)
                    if verdict.verdict != "undecided" or len(winners) == limit:
                        return verdict
            finally:
                for match in in_play:
                    match.cancel()
                await asyncio.gather(*in_play, return_exceptions=True)

    return run_to_end(play())


def _matches(usual: int, limit: int) -> Iterator[tuple[int, int]]:
    """The games before each, and its own. They double: a clear case is quick, and a close one is batched well."""
    played = 0
    while played < limit:
        yield played, (size := min(max(played, 2 * usual), _LONGEST_MATCH * usual, limit - played))
        played += size


def _judge(winners: NDArray[np.uint8], alpha: float, seed: int) -> Verdict:
    """Looks after every second game, when each agent has had each side equally often."""
    wins, losses = (np.cumsum(winners == seat)[1::2] for seat in range(2))
    verdicts = sequential.verdict(wins, losses, alpha)
    look = int(np.argmax(verdicts != 0)) if verdicts.any() else len(verdicts) - 1
    won, lost = int(wins[look]), int(losses[look])
    low, high = map(float, sequential.confidence_sequence(won, lost, alpha))
    return Verdict(
        sequential.Verdict(verdicts[look]).name.lower(), won, 2 * (look + 1) - won - lost, lost, low, high, alpha, seed
    )
