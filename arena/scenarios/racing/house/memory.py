"""Keeping a mind for each game, while rows change places and games come and go."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.lanes import Rows
from arena.scenarios.racing.house.mind import MIND


class Memory:
    """It has room for twice the most games shown at once. When that runs out, those not shown are forgotten."""

    def __init__(self) -> None:
        self.minds = np.zeros(0, MIND)
        self._slot_of: dict[int, int] = {}
        self._free: list[int] = []
        self._shown, self._slots = b"", np.empty(0, np.intp)

    def recall(self, games: NDArray[np.int32], ticks: NDArray[np.int32]) -> Rows:
        """Each game's place in `minds`. One that is new here, or at its first tick, gets a fresh mind."""
        if games.tobytes() != self._shown:
            ids = games.tolist()
            if newcomers := set(ids).difference(self._slot_of):
                self._admit(list(newcomers), ids)
            self._shown, self._slots = games.tobytes(), np.fromiter(map(self._slot_of.get, ids), np.intp, len(ids))
        if np.count_nonzero(ticks) < len(ticks):
            self._refresh(self._slots[ticks == 0], games[ticks == 0])
        return self._slots

    def _admit(self, newcomers: list[int], shown: list[int]) -> None:
        if len(newcomers) > len(self._free) and (size := len(self.minds)) < 2 * len(shown):
            self.minds = np.concatenate([self.minds, np.zeros(2 * len(shown) - size, MIND)])
            self._free += range(size, len(self.minds))
        if len(newcomers) > len(self._free):
            self._free += [self._slot_of.pop(game) for game in self._slot_of.keys() - shown]
        slots = [self._free.pop() for _ in newcomers]
        self._slot_of.update(zip(newcomers, slots, strict=True))
        self._refresh(np.array(slots), np.array(newcomers))

    def _refresh(self, slots: Rows, games: NDArray[np.int32]) -> None:
        self.minds.view(np.uint32).reshape(len(self.minds), -1)[slots] = 0  # as words: by field is far slower
        self.minds["game"][slots] = games
