"""A recurrent model's hidden state, between one tick and the next."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.policies.models.session import Arrays, Input


class Memory:
    """Holds the last tick's rows and no others: every live game is in every observation, so the rest have ended."""

    def __init__(self, hidden: Sequence[Input], rows_per_game: int) -> None:
        self._hidden, self._rows_per_game = hidden, rows_per_game
        self._games: NDArray[np.int32] = np.array([-1], np.int32)  # no game's id, so that a search has a row to land on
        self._arrays: Arrays = [np.zeros(each.shape_for(rows_per_game), np.float32) for each in hidden]

    def recall(self, games: NDArray[np.int32], tick: NDArray[np.int32]) -> Arrays:
        """What was kept for each of these games, and zeros for one that is at tick 0 or was not seen last time."""
        if not self._hidden or (np.array_equal(games, self._games) and tick.all()):
            return self._arrays
        order = np.argsort(self._games)
        old = order.take(np.searchsorted(self._games, games, sorter=order), mode="clip")
        is_new = ((self._games[old] != games) | (tick == 0)).repeat(self._rows_per_game)
        old_rows = (old[:, None] * self._rows_per_game + np.arange(self._rows_per_game)).ravel()
        recalled = []
        for each, array in zip(self._hidden, self._arrays, strict=True):
            recalled.append(array.take(old_rows, axis=each.batch_axis))
            recalled[-1].swapaxes(0, each.batch_axis)[is_new] = 0
        return recalled

    def keep(self, games: NDArray[np.int32], arrays: Arrays) -> None:
        self._games, self._arrays = games.copy(), arrays
