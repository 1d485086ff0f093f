"""How each game begins: its seed, its side, and the state that a drill puts in place of the usual start."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.match.terms import Terms
from arena.physics.lanes import Rows
from arena.scenarios.games import Games, States

Drill: TypeAlias = Callable[[States, np.random.Generator], States | None]
Starts: TypeAlias = States | Drill

_STRIDE = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, whose multiples are spread most evenly


class Dealer:
    """Each row's first game is that game of the match under `terms`. Its later ones follow from that alone."""

    def __init__(self, terms: Terms, side: int | None) -> None:
        self.rounds = np.full(terms.games, -1)  # how many games each row has had before its present one
        self._first_seeds, self._side = terms.game_seeds(), side
        self._rng = np.random.default_rng(terms.info(0).seed)

    def deal(self, games: Games, rows: Rows) -> None:
        """Begin the next game in these rows."""
        self.rounds[rows] += 1
        sides = (rows + self.rounds[rows]) & 1 if self._side is None else np.full(len(rows), self._side)
        games.reset(rows, self._seeds(rows), sides.astype(np.uint8))

    def choose(self, starts: Starts, games: Games, rows: Rows) -> States:
        """The states from which the games just dealt to these rows are to start."""
        if not callable(starts):
            picks = ((self._seeds(rows) >> np.uint64(32)) * np.uint64(len(starts))) >> np.uint64(32)
            return starts.take(picks.astype(np.intp))
        usual = games.states(rows)
        chosen = starts(usual, self._rng)
        return usual if chosen is None else chosen

    def _seeds(self, rows: Rows) -> NDArray[np.uint64]:
        seeds: NDArray[np.uint64] = self._first_seeds[rows] + _STRIDE * self.rounds[rows].astype(np.uint64)
        return seeds


def restore(games: Games, rows: Rows, states: States) -> None:
    try:
        games.restore(rows, states)
    except ValueError as error:
        raise ArenaError(f"Cannot start games from the chosen states: {error}.") from None
