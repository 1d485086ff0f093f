"""A league's standings as plain values, JSON and CSV."""

import csv
import io
import json
from dataclasses import asdict, astuple, dataclass, fields

import numpy as np
from numpy.typing import NDArray

_FORMULA_SIGNS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Row:
    """One entrant at one version. A figure is None where it has no games to rest on."""

    rank: int | None  # None while provisional, and once retired
    entrant: str
    version: str
    provisional: bool
    retired: bool
    matches: int
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int  # among the losses
    win_rate: float | None  # points per game
    nash_weight: float | None
    nash_win_rate: float | None
    elo: float | None
    rating: float  # OpenSkill's mu − 3 sigma
    mu: float
    sigma: float


@dataclass(frozen=True, eq=False)
class Standings:
    league: str
    matches: int
    rows: tuple[Row, ...]  # best first
    win_rates: NDArray[np.float64]  # of each row against each other, as played; NaN for pairs that have not met
    games: NDArray[np.int64]  # behind each of those

    def to_json(self) -> str:
        return json.dumps([asdict(row) for row in self.rows], indent=2)

    def to_csv(self) -> str:
        """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(field.name for field in fields(Row))
        for row in self.rows:
            writer.writerow(
                f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_SIGNS) else cell
                for cell in astuple(row)
            )
        return text.getvalue()
