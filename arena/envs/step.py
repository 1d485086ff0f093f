"""What a step of a `BatchEnv` returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.outcome import DRAW, RULING, Events
from arena.physics.lanes import Rows
from arena.scenarios.games import States
from arena.spec import Observation


@dataclass(frozen=True, eq=False)
class Episodes:
    """The episodes that one step ended, an entry each. An episode is one seat's part in one game."""

    rows: Rows  # in the step's arrays, ascending
    observation: Observation  # the last of each, from which a truncated episode's value is bootstrapped
    truncated: NDArray[np.bool_]
    endings: NDArray[np.str_]  # the seat's stop, or else the ruling, or else "max_ticks"
    scores: NDArray[np.float32]  # 1, ½ or 0; NaN at `max_ticks`, and always in a sport with stops
    lengths: NDArray[np.int32]  # in ticks
    drone_returns: NDArray[np.float64]  # [episodes, drones]
    states: States  # of their games, as they stand at the end
    _measure: Callable[[], Mapping[str, NDArray[np.float32]]] = field(repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def returns(self) -> NDArray[np.float64]:
        """The sum of each episode's `Step.reward`."""
        returns: NDArray[np.float64] = self.drone_returns.mean(axis=1)
        return returns

    @cached_property
    def metrics(self) -> Mapping[str, NDArray[np.float32]]:
        """The sport's metrics by name, each NaN where it does not apply."""
        return self._measure()

    def __getstate__(self) -> dict[str, Any]:
        """The figures travel, and not the environment that works them out."""
        return vars(self) | {"metrics": self.metrics, "_measure": None}


@dataclass(frozen=True, eq=False)
class Results:
    """The games that one step decided, an entry each."""

    games: Rows  # ascending
    scores: NDArray[np.float32]  # [games, seats]: 1, ½ or 0
    rulings: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.games)


@dataclass(eq=False)  # not frozen, which would take four times as long to make
class Step:
    """One tick of every row. Its arrays are the caller's to keep."""

    observation: Observation  # what to act on next
    reward: NDArray[np.float32]  # [rows]: the mean of `drone_rewards`
    drone_rewards: NDArray[np.float32]  # [rows, drones]: the weighted sum of `terms`
    terminated: NDArray[np.bool_]  # [rows]: the rules ended the episode
    truncated: NDArray[np.bool_]  # [rows]: a limit cut it short
    played: NDArray[np.bool_]  # [rows]: who was `active` in this tick; the other rows have nothing to learn from
    episodes: Episodes
    events: Events  # `kind` indexes the scenario's `events`, and `game` is below the number of games
    _term_names: tuple[str, ...] = field(repr=False)
    _terms: NDArray[np.float32] = field(repr=False)  # [games, learning seats, drones, terms]
    _rulings: tuple[str, ...] = field(repr=False)  # none where results are not reported

    @cached_property
    def results(self) -> Results:
        """In a sport with stops there are none unless both seats learn, since only then is every game played out."""
        rulings = np.sort(self.events[(self.events["kind"] == RULING) & bool(self._rulings)], order="game")
        winners = rulings["seat"][:, None]
        scores = np.where(winners == DRAW, 0.5, winners == np.arange(2)).astype(np.float32)
        return Results(rulings["game"].astype(np.intp), scores, np.array(self._rulings, np.str_)[rulings["detail"]])

    @cached_property
    def terms(self) -> Mapping[str, NDArray[np.float32]]:
        """Each term of the shaped reward by name, [rows, drones], without its weight."""
        by_term = self._terms.transpose(3, 1, 0, 2).reshape(-1, *self.drone_rewards.shape)
        return dict(zip(self._term_names, by_term, strict=True))
