"""How each game begins: its seed, its side, and the state that a drill puts in place of the usual start."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.match.terms import Terms
from arena.physics.lanes import Rows
from arena.scenarios import Scenario
from arena.scenarios.games import Games, Presence, States

Drill: TypeAlias = Callable[[States, np.random.Generator], States | None]
Starts: TypeAlias = States | Drill

_STRIDE = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, whose multiples are spread most evenly


class Dealer:
    """Each row's first game is that game of a match. Its later ones follow from that alone, whatever the batch."""

    def __init__(self, scenario: Scenario, seats: int, alone: bool, side: int | None) -> None:
        self._scenario, self._seats, self._alone, self._side = scenario, seats, alone, side
        self._starts: Starts | None = None

    def set_starts(self, starts: Starts | None) -> None:
        if starts is not None and not callable(starts):
            if not isinstance(starts, np.ndarray) or starts.ndim != 1 or not len(starts):
                raise ArenaError("`starts` should be a function, or an array of one or more states from `states()`.")
            starts = self.checked(starts, len(starts))
        self._starts = starts

    def begin_match(self, terms: Terms) -> None:
        self._seeds = terms.game_seeds().copy()  # of each row's next game, like the sides
        self._sides = np.resize(np.array((0, 1) if self._side is None else self._side, np.uint8), terms.games)
        self._rng = np.random.default_rng(terms.info(0).seed)

    def deal(self, games: Games, rows: Rows, states: States | None) -> None:
        """Begin the next game in these rows, from `states` if given. If a drill fails, they have their usual starts."""
        seeds, sides = self._seeds[rows], self._sides[rows]
        self._seeds[rows] = seeds + _STRIDE
        if self._side is None:
            self._sides[rows] = sides == 0
        games.reset(rows, seeds, sides)
        try:
            if states is not None:
                games.restore(rows, states)
            elif isinstance(self._starts, np.ndarray):
                games.put_back(rows, _draw(self._starts, seeds))
            elif self._starts is not None and len(rows):
                _restore(games, rows, self._drilled(self._starts, games, rows))
        finally:
            if self._alone:
                games.withdraw(rows, 1)

    def checked(self, states: States, count: int) -> States:
        """As they are once restored. Raises ArenaError unless they are `count`, and every seat can do its part."""
        games, rows = self._scenario.games(count), np.arange(count)
        _restore(games, rows, states)
        self._check_presence(games, states)
        return games.states(rows)

    def _check_presence(self, games: Games, states: States) -> None:
        presence = games.presence(states)
        for seat in range(self._seats):
            if not self._alone and (presence[:, 1 - seat] == Presence.WITHDRAWN).any():
                raise ArenaError(
                    f"Seat {1 - seat} is withdrawn in a chosen state, as in any from a game that was played alone. "
                    "Such states suit only an environment with one seat and no opponent."
                )
            if (presence[:, seat] != Presence.PLAYING).any():
                raise ArenaError(f"Seat {seat} learns, but in a chosen state it has already stopped.")

    def _drilled(self, drill: Drill, games: Games, rows: Rows) -> States:
        usual = games.states(rows)
        chosen = drill(usual, self._rng)
        chosen = usual if chosen is None else chosen
        if getattr(chosen, "dtype", None) == usual.dtype:  # or else restoring it says what is wrong
            self._check_presence(games, chosen.reshape(-1))
        return chosen


def _draw(pool: States, seeds: NDArray[np.uint64]) -> States:
    picks = ((seeds >> np.uint64(32)) * np.uint64(len(pool))) >> np.uint64(32)
    return pool.take(picks.astype(np.intp))


def _restore(games: Games, rows: Rows, states: States) -> None:
    try:
        games.restore(rows, states)
    except ValueError as error:
        raise ArenaError(f"Cannot start games from the chosen states: {error}.") from None
