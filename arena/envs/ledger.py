"""The account of each learning seat's episode: its rewards, and when and how it ends."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.envs.rows import NO_ROWS
from arena.errors import ArenaError, suggest
from arena.outcome import DRAW, RULING, Events
from arena.physics.compiler import kernel
from arena.physics.lanes import Rows
from arena.physics.vector import HALF, ZERO, f32
from arena.scenarios import Scenario

MAX_TICKS = "max_ticks"  # the ending of an episode that the environment's own limit cuts short
_PLAYING = -1


class Entry(NamedTuple):
    """One tick's account, by row."""

    reward: NDArray[np.float32]
    drone_rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    played: NDArray[np.bool_]


class Ledger:
    """Its arrays are by row: seat 0 of every game, and then seat 1 if that learns too."""

    def __init__(
        self, scenario: Scenario, games: int, seats: int, weights: Mapping[str, float], max_ticks: int | None
    ) -> None:
        rows, stops = seats * games, sorted(scenario.stops)
        self.live = np.zeros(games, bool)  # by game: some learning seat is still playing in it
        self.ticks = np.zeros(rows, np.int32)  # of the row's game
        self.returns = np.zeros((rows, scenario.spec.drones))
        self.scores = np.zeros(rows, f32)
        self.endings = np.zeros(rows, np.intp)  # indexes `ending_names`, or is _PLAYING
        self.ending_names = np.array([*scenario.rulings, *stops, MAX_TICKS])
        self.truncations = np.array(
            [
                *(not stops and name in scenario.truncations for name in scenario.rulings),
                *(name in scenario.truncations for name in stops),
                True,
            ]
        )
        self._stop_endings = np.array(
            [len(scenario.rulings) + stops.index(kind) if kind in stops else _PLAYING for kind in scenario.events]
        )
        self._weights = _weights(scenario, weights)
        self._max_ticks = max_ticks or 0

    @property
    def playing(self) -> NDArray[np.bool_]:
        playing: NDArray[np.bool_] = self.endings == _PLAYING
        return playing

    def open(self, games: Rows) -> None:
        _open(games, self.ticks, self.live, self.returns, self.scores, self.endings)

    def enter(self, events: Events, terms: NDArray[np.float32]) -> tuple[Entry, Rows]:
        """Count a tick, and name the rows whose episodes it ends.

        `terms` are as `Games.rewards` gives them, and are zeroed for seats that did not play.
        """
        rows = len(self.endings)
        reward, drone_rewards = np.empty(rows, f32), np.empty(self.returns.shape, f32)
        terminated, truncated, played = np.empty(rows, bool), np.empty(rows, bool), np.empty(rows, bool)
        _pay(terms, self._weights, self.endings, played, reward, drone_rewards, self.returns)
        if len(events):
            _read_events(events, self._stop_endings, len(self.live), self.endings, self.scores)
        any_ended = _close(
            played, self._max_ticks, self.truncations, self.ticks, self.live, self.endings, terminated, truncated
        )
        ended = (terminated | truncated).nonzero()[0] if any_ended else NO_ROWS
        return Entry(reward, drone_rewards, terminated, truncated, played), ended


def _weights(scenario: Scenario, weights: Mapping[str, float]) -> NDArray[np.float32]:
    for name, weight in weights.items():
        if name not in scenario.reward_terms:
            raise ArenaError(
                f"{scenario.name} has no reward term '{name}'. {suggest(str(name), scenario.reward_terms)}"
            )
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise ArenaError(f"The weight of '{name}' should be a finite number, not {weight!r}.")
    return np.array([weights.get(name, 1) for name in scenario.reward_terms], f32)


# Kernels, since a few dozen numpy calls would take longer than a small batch's physics.


@kernel
def _open(
    games: Rows,
    ticks: NDArray[np.int32],
    live: NDArray[np.bool_],
    returns: NDArray[np.float64],
    scores: NDArray[np.float32],
    endings: NDArray[np.intp],
) -> None:
    for game in games:
        live[game] = True
        for row in range(game, len(endings), len(live)):
            ticks[row], endings[row], scores[row] = 0, _PLAYING, np.nan
            for drone in range(returns.shape[1]):
                returns[row, drone] = 0


@kernel
def _pay(
    terms: NDArray[np.float32],  # [games, 2, drones, terms]
    weights: NDArray[np.float32],
    endings: NDArray[np.intp],
    played: NDArray[np.bool_],
    reward: NDArray[np.float32],
    drone_rewards: NDArray[np.float32],
    returns: NDArray[np.float64],
) -> None:
    games, _, drones, _ = terms.shape
    for seat in range(len(played) // games):
        for game in range(games):
            row, team = seat * games + game, ZERO
            played[row] = playing = endings[row] == _PLAYING
            for drone in range(drones):
                total = ZERO
                for term in range(len(weights)):
                    if not playing:
                        terms[game, seat, drone, term] = ZERO
                    total += weights[term] * terms[game, seat, drone, term]
                drone_rewards[row, drone] = total
                returns[row, drone] += total
                team += total
            reward[row] = team / f32(drones)


@kernel
def _read_events(
    events: Events, stop_endings: NDArray[np.intp], games: int, endings: NDArray[np.intp], scores: NDArray[np.float32]
) -> None:
    """Stops come first: a seat's own stop says more about its episode than the ruling that follows from it."""
    for event in events:
        row = event.seat * games + event.game
        if stop_endings[event.kind] != _PLAYING and row < len(endings) and endings[row] == _PLAYING:
            endings[row] = stop_endings[event.kind]
    for event in events:
        if event.kind == RULING:
            for seat, row in enumerate(range(event.game, len(endings), games)):
                scores[row] = HALF if event.seat == DRAW else f32(event.seat == seat)
                if endings[row] == _PLAYING:
                    endings[row] = event.detail


@kernel
def _close(
    played: NDArray[np.bool_],
    max_ticks: int,
    truncations: NDArray[np.bool_],  # by ending; the last is MAX_TICKS
    ticks: NDArray[np.int32],
    live: NDArray[np.bool_],
    endings: NDArray[np.intp],
    terminated: NDArray[np.bool_],
    truncated: NDArray[np.bool_],
) -> bool:
    """True if any episode has ended."""
    any_ended = False
    for game in range(len(live)):
        was_live, live[game] = live[game], False
        for row in range(game, len(endings), len(live)):
            ticks[row] += was_live
            if endings[row] == _PLAYING and ticks[row] == max_ticks:
                endings[row] = len(truncations) - 1
            ended = played[row] and endings[row] != _PLAYING
            truncated[row] = ended and truncations[endings[row]]
            terminated[row] = ended and not truncations[endings[row]]
            live[game] |= endings[row] == _PLAYING
            any_ended |= ended
    return any_ended
