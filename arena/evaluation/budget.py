"""How many games an evaluation plays, and between whom."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from math import comb
from numbers import Integral, Real
from typing import Literal, TypeAlias, get_args

import numpy as np

from arena.errors import ArenaError, suggest
from arena.evaluation.session import Session
from arena.evaluation.stages import Sampled
from arena.league.formats import Pair
from arena.league.log import Points
from arena.rating import placement_pairs, rate
from arena.report.standings import Standings
from arena.runner.dispatcher import Progress

log = logging.getLogger(__name__)

Pairing: TypeAlias = Literal["round_robin", "nash"]

MAX_BUDGET = 10**9
PRECISION_BUDGET = 1_000_000  # games, unless another is given: some populations never reach a precision
# By default, in a sport's usual matches:
_MATCHES_A_PAIR, _MATCHES_AN_ENTRANT = 4, 16
_LEAST_SAMPLED = 8  # games for each entrant
_PLACEMENT_SHARE = 0.1  # of a sampled budget, kept for those who have not met the support that it ends with


@dataclass(frozen=True)
class Budget:
    pairing: Pairing
    games: int | None
    pair_games: int | None
    precision: float | None

    def __post_init__(self) -> None:
        if self.pairing not in get_args(Pairing):
            raise ArenaError(f"There is no pairing '{self.pairing}'. {suggest(str(self.pairing), get_args(Pairing))}")
        if self.games is not None:
            check_games(self.games, MAX_BUDGET)
        if self.pair_games is not None:
            check_games(self.pair_games, MAX_BUDGET)
            if self.games is not None:
                raise ArenaError("Give the games for the whole evaluation or for each pair, but not both.")
        if self.precision is not None and not (isinstance(self.precision, Real) and 0 < self.precision < 0.5):
            raise ArenaError(f"A precision lies between 0 and 0.5, such as 0.02 for ±2%, not {self.precision!r}.")

    def check(self, entrants: int) -> None:
        least = 2 * comb(entrants, 2) if self.pairing == "round_robin" else _LEAST_SAMPLED * entrants
        if entrants > 1 and self.games is not None and self.games < least:
            raise ArenaError(f"{entrants} agents need a budget of at least {least:,} games with '{self.pairing}'.")

    async def spend(
        self, session: Session, standings: Callable[[], Standings], progress: Callable[[Progress], None]
    ) -> Standings:
        """For a precision, the games are raised in a few long steps, each by what the widest interval calls for."""
        entrants, play = len(session.ids), _round_robin if self.pairing == "round_robin" else _sample
        if entrants < 2:
            return standings()
        matches = _MATCHES_A_PAIR * comb(entrants, 2) if play is _round_robin else _MATCHES_AN_ENTRANT * entrants
        usual = matches * session.scenario.match_games
        given = self.pair_games * comb(entrants, 2) if self.pair_games else self.games
        if self.precision is None:
            await play(session, int(given or usual), progress)
            return standings()
        limit = int(given or max(PRECISION_BUDGET, usual))
        games = min(usual, limit)
        while True:
            await play(session, games, progress)
            table = standings()
            reached = precision_of(table)
            if reached <= self.precision:
                return table
            if games == limit:
                log.warning("The budget of %s games is spent, and the precision is only ±%.3f.", f"{limit:,}", reached)
                return table
            games = min(limit, int(games * np.clip((reached / self.precision) ** 2, 1.25, 3)))


def check_games(games: object, most: int) -> int:
    if isinstance(games, bool) or not isinstance(games, Integral) or not 2 <= int(games) <= most:
        raise ArenaError(f"The number of games should be from 2 to {most:,}, not {games!r}.")
    return int(games)


def precision_of(standings: Standings) -> float:
    """Half the width of the widest interval of a Nash-averaged win rate."""
    bounds = [(row.nash_win_rate_low, row.nash_win_rate_high) for row in standings.rows]
    return max(0.5 if low is None or high is None else (high - low) / 2 for low, high in bounds)


def even(games: float) -> int:
    """Rounded down so that each seat has each side equally often, but never to none."""
    return max(2, int(games) // 2 * 2)


async def _round_robin(session: Session, games: int, progress: Callable[[Progress], None]) -> None:
    pairs = list(combinations(session.ids, 2))
    await session.fill(dict.fromkeys(pairs, even(games / len(pairs))), progress)


async def _sample(session: Session, games: int, progress: Callable[[Progress], None]) -> None:
    """An entrant that joins after the budget is spent is still placed, with matches of the full size."""
    veterans = {entrant for pair in session.games() for entrant in pair}
    size = even(min(games / (_MATCHES_AN_ENTRANT * len(session.ids)), 16 * session.scenario.match_games))
    await session.run(Sampled(budget=int((1 - _PLACEMENT_SHARE) * games), match_games=size), progress)
    while pairs := _unplaced(session):
        share = min(size, even((games - session.games().total()) / (2 * len(pairs))))
        sizes = {pair: share if not veterans or veterans.issuperset(pair) else size for pair in pairs}
        await session.fill(sizes, progress)


def _unplaced(session: Session) -> list[Pair]:
    totals, active = Points(), np.array([not each.retired for each in session.store.entrants()])
    for match in session.store.matches():
        if active[list(match.pairing.seats)].all():
            totals.add(match)
    points, played = totals.table(range(len(active))), session.games()
    return [pair for pair in placement_pairs(points, rate(points, active), active) if not played[pair]]
