"""A league's standings as plain values, JSON and CSV."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arena.tables import csv_text

REMARKS = ("disqualified", "retired", "absent", "provisional")  # a row is shown with the first that it has


@dataclass(frozen=True)
class Row:
    """One entrant at one version. A figure is None where the data cannot give it.

    A table of win rates holds no matches, so it gives no record and no OpenSkill. An exact one gives no intervals.
    """

    rank: int | None  # None while provisional or absent, and once retired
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
    ranked_by: str = ""  # in words, where it is not the Nash-averaged win rate
    roster: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)  # private: only the CSV has it

    def rearranged(self, rows: Sequence[Row], order: Sequence[int]) -> Self:
        """With each row replaced by its like in `rows`, and then taken in this order."""
        pairs, places = np.ix_(order, order), np.argsort(order)
        return replace(
            self,
            rows=tuple(rows[index] for index in order),
            win_rates=self.win_rates[pairs],
            games=None if self.games is None else self.games[pairs],
            cycles=tuple(replace(each, rows=tuple(places[list(each.rows)].tolist())) for each in self.cycles),
        )

    def to_json(self) -> str:
        return json.dumps([asdict(row) for row in self.rows], indent=2)

    def to_csv(self) -> str:
        """The roster's columns come last. Text that a spreadsheet would run as a formula gets an apostrophe."""
        ours = [each.name for each in fields(Row)]
        theirs = list({heading: None for details in self.roster.values() for heading in details})
        headings = [*ours, *(f"roster {each}" if each.casefold() in ours else each for each in theirs)]
        rows = ([*astuple(row), *map(self.roster.get(row.entrant, {}).get, theirs)] for row in self.rows)
        return csv_text([headings, *rows])
