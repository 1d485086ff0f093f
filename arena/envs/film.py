"""Pictures of games. Trails are made of the poses of earlier pictures, so a step has nothing to record."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arena.physics.lanes import Rows
from arena.scenarios import Scenario
from arena.scenarios.games import Games, Presence
from arena.scenarios.scenario import unpack


class Film:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._poses: dict[int, dict[int, NDArray[np.int16]]] = {}  # by row, then by tick

    def cut(self, rows: Rows) -> None:
        """These rows have new games."""
        if self._poses:
            for row in rows.tolist():
                self._poses.pop(row, None)

    def shoot(self, games: Games, rows: Rows, ticks: NDArray[np.int32]) -> Iterator[NDArray[np.uint8]]:
        sport, poses, states = self._scenario, games.poses(), games.states(rows)
        for row, scenery, presence in zip(rows.tolist(), games.scenery(states), games.presence(states), strict=True):
            history = self._poses.setdefault(row, {})
            history[int(ticks[row])] = poses[row].copy()
            still = {name: values[0] for name, values in unpack(sport.scenery, scenery[None]).items()}
            seats = np.flatnonzero(presence != Presence.WITHDRAWN).tolist()
            yield sport.draw(unpack(sport.poses, np.array(list(history.values()))), still, seats)
