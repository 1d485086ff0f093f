"""What came of a match."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.outcome import DRAW, NEITHER, Entrant, Fault, Forfeit, Outcomes
from arena.scenarios import Scenario


@dataclass(frozen=True, eq=False)
class MatchResult:
    """Every pair is by seat."""

    scenario: Scenario
    entrants: tuple[Entrant, Entrant]
    outcomes: Outcomes = field(repr=False)  # a record for each game: side, winner, ending, ticks, metrics
    faults: tuple[Fault | None, Fault | None]  # why a seat forfeited the match
    seconds: float  # from the first tick to the last, recording included
    digest: str  # of every game's final state and result
    latencies: tuple[float, float] | None = None  # s: the mean wait for each seat's actions, if it was over gRPC

    @property
    def games(self) -> int:
        return len(self.outcomes)

    @property
    def wins(self) -> tuple[int, int]:
        return self._count(0), self._count(1)

    @property
    def draws(self) -> int:
        return self._count(DRAW)

    @property
    def forfeits(self) -> tuple[int, int]:
        """Games lost by forfeit."""
        forfeited = self.outcomes["ending"] >= len(self.scenario.rulings)
        first, second = (int(np.count_nonzero(forfeited & self._lost(seat))) for seat in range(2))
        return first, second

    @property
    def game_ticks(self) -> int:
        return int(self.outcomes["ticks"].sum())

    @property
    def endings(self) -> dict[str, int]:
        """How many games ended in each way, the commonest first."""
        return self._tally(self.outcomes)

    def losses(self, seat: int) -> dict[str, int]:
        """`endings`, of the games that this seat lost."""
        lost, fault = self.outcomes[self._lost(seat)], self.faults[seat]
        if seat == 1:  # a game that both forfeit records seat 0's reason
            own = fault.reason if fault else Forfeit.NON_FINITE_ACTION
            lost["ending"][lost["winner"] == NEITHER] = self.scenario.endings.index(own)
        return self._tally(lost)

    @property
    def metrics(self) -> tuple[dict[str, float | None], ...]:
        """Each metric's mean over the games where it applies; None if there is no such game."""
        values = self.outcomes["metrics"]
        totals, counts = np.nansum(values, axis=0, dtype=float), np.isfinite(values).sum(axis=0)
        return tuple(
            {
                name: float(totals[seat, index] / counts[seat, index]) if counts[seat, index] else None
                for index, name in enumerate(self.scenario.metrics)
            }
            for seat in range(2)
        )

    def summary(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        names = ("games", "wins", "draws", "forfeits", "endings", "metrics", "game_ticks", "seconds", "digest")
        faults = [fault and {"reason": fault.reason, "detail": fault.detail} for fault in self.faults]
        return {name: getattr(self, name) for name in names} | {"faults": faults}

    def _count(self, winner: int) -> int:
        return int(np.count_nonzero(self.outcomes["winner"] == winner))

    def _lost(self, seat: int) -> NDArray[np.bool_]:
        return np.isin(self.outcomes["winner"], (seat, DRAW), invert=True)

    def _tally(self, outcomes: Outcomes) -> dict[str, int]:
        counts, names = np.bincount(outcomes["ending"]), self.scenario.endings
        return {names[ending]: int(counts[ending]) for ending in np.argsort(-counts, kind="stable") if counts[ending]}
