"""What a report is made from, whether it comes from a league's log or from somebody's file."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.outcome import Entrant
from arena.rating.arrays import as_mask

# A match, or one line of a game log. Pairs are by seat. Games that both seats forfeited are neither wins nor draws.
MATCH = np.dtype(
    [
        ("entrants", "i4", (2,)),  # places among the `entrants`; never the same twice
        ("games", "i8"),
        ("wins", "f8", (2,)),  # a game that was scored 0.7 to 0.3 counts as those shares of a win
        ("draws", "f8"),
        ("forfeits", "i8", (2,)),  # games lost by forfeit
        ("faulted", "?", (2,)),  # one fault cost the seat those games together, so they are one observation
        ("first_games", "i8", (2,)),  # games in which the seat had the first side; zeros where that is unknown
        ("first_points", "f8", (2,)),  # and its points in those
    ]
)


@dataclass(frozen=True, eq=False)
class MatchLog:
    title: str
    entrants: tuple[Entrant, ...]  # a version may be empty
    retired: NDArray[np.bool_]  # scored against the equilibrium, but left out of it
    matches: NDArray[np.void]  # of MATCH, in the order of play

    def among(self, mask: ArrayLike) -> "MatchLog":
        """Only the entrants flagged in `mask`, in their present order, and the matches between them."""
        kept = as_mask(mask, len(self.entrants), "mask")
        matches = self.matches[kept[self.matches["entrants"]].all(axis=1)]
        matches["entrants"] = (np.cumsum(kept) - 1)[matches["entrants"]]
        return MatchLog(self.title, tuple(compress(self.entrants, kept)), self.retired[kept], matches)


@dataclass(frozen=True, eq=False)
class WinRateTable:
    """Taken as exact, unless it is known how many games lie behind each cell."""

    title: str
    names: tuple[str, ...]
    win_rates: NDArray[np.float64]  # [n, n], row against column, with P + Pᵀ = 1; NaN in both cells of an unplayed pair
    games: int | None = None  # for each pair


@dataclass(frozen=True, eq=False)
class TaskScores:
    title: str
    agents: tuple[str, ...]
    tasks: tuple[str, ...]
    scores: NDArray[np.float64]  # [agents, tasks], finite; higher is better
    anchors: NDArray[np.float64] | None = None  # [2, tasks]: what counts as 0 and as 1; by default the worst and best
