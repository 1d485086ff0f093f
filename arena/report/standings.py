"""A league's standings as plain values, JSON and CSV."""

import json
from dataclasses import asdict, astuple, dataclass, fields

import numpy as np
from numpy.typing import NDArray

from arena.tables import csv_text


@dataclass(frozen=True)
class Row:
    """One entrant at one version. A figure is None where the data cannot give it.

    A table of win rates holds no matches, so it gives no record and no OpenSkill. An exact one gives no intervals.
    """

    rank: int | None  # None while provisional, and once retired
    entrant: str
    version: str
    provisional: bool
    retired: bool
    matches: int | None
    games: int | None
    wins: float | None  # an int, unless games were scored in shares; so are draws and losses
    draws: float | None
    losses: float | None
    forfeits: int | None  # among the losses
    win_rate: float | None  # points per game
    nash_weight: float | None
    nash_win_rate: float | None
    elo: float | None
    rating: float | None  # OpenSkill's mu − 3 sigma
    mu: float | None
    sigma: float | None
    nash_win_rate_low: float | None = None
    nash_win_rate_high: float | None = None
    support_chance: float | None = None  # of having Nash weight in the true game; None while provisional or retired
    logit_nash_weight: float | None = None  # in the game of log-odds, which has an equilibrium of its own
    logit_nash_average: float | None = None  # log-odds against that equilibrium; 0 at best
    elo_low: float | None = None
    elo_high: float | None = None
    group: int | None = None  # from 1, in the order of the rows; no chain of games links two groups
    first_side_win_rate: float | None = None
    second_side_win_rate: float | None = None
    absent: bool = False  # offline for so long that it has left the equilibrium
    disqualified: bool = False
    points: float | None = None  # match points in the latest Swiss stage


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Cycle:
    """Three entrants of whom each beats the next, and the last beats the first."""

    rows: tuple[int, int, int]  # indices into `Standings.rows`
    win_rates: tuple[float, float, float]  # of each against the next, as played
    significant: bool  # all three leads hold at the standings' level, allowing for the search through every pair


@dataclass(frozen=True, eq=False)
class Standings:
    league: str
    matches: int | None  # None for a table of win rates
    rows: tuple[Row, ...]  # best first
    win_rates: NDArray[np.float64]  # of each row against each other, as played; NaN for pairs that have not met
    games: NDArray[np.int64] | None  # behind each of those; None for an exact table
    exploitability_bound: float | None = None  # no ranked entrant truly scores more than ½ + this against the weights
    cyclic_share: float | None = None  # from 0, if one rating each explains all log-odds, to 1
    cyclic_share_by_chance: float | None = None  # what luck alone stays under, at `level`, where nothing is cyclic
    cycles: tuple[Cycle, ...] = ()  # strongest first
    first_side: Estimate | None = None  # the win rate of whoever had the first side
    certified: bool = True  # the equilibria passed their check
    level: float | None = None  # of every interval and bound; None, like the next two, where there are no intervals
    draws: int | None = None  # from the posterior
    seed: int | None = None

    def to_json(self) -> str:
        return json.dumps([asdict(row) for row in self.rows], indent=2)

    def to_csv(self) -> str:
        """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
        return csv_text([[field.name for field in fields(Row)], *map(astuple, self.rows)])
