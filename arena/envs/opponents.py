"""The agents that play seat 1 against a learner."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.envs.rows import take
from arena.errors import ArenaError
from arena.physics.lanes import Rows
from arena.player import Agent, Luck, Policy, as_actions, build, preserved_randomness
from arena.policies import AgentReference
from arena.scenarios import Scenario
from arena.scenarios.games import quantize
from arena.spec import MatchInfo, Observation

_LEAST_IDS = 4096


def read_actions(answer: Any, out: NDArray[np.int16], whose: str) -> None:
    """Clip and round a policy's answer into `out`, as a match does. What would forfeit there is an error here."""
    try:
        actions = as_actions(answer, out.shape)
    except (TypeError, ValueError) as error:
        raise ArenaError(f"{whose} actions are malformed: {error}.") from None
    if not quantize(actions, out):
        row = np.argwhere(~np.isfinite(actions))[0, 0]
        raise ArenaError(f"{whose} actions are not finite: row {row} is {actions[row].tolist()}.")


class Opponent:
    """One agent, built when it first has to play. Unlike a match's `Player`, it lets exceptions through."""

    def __init__(self, agent: str | Agent, scenario: Scenario) -> None:
        if not isinstance(agent, str) and not callable(agent):
            raise ArenaError(f"An opponent is a name, a function or a class, not {agent!r:.80}.")
        self._agent = AgentReference(agent).load(scenario).agent if isinstance(agent, str) else agent
        # House agents draw on no global generator, and setting those aside costs more than a small batch's step.
        self._is_house = isinstance(agent, str) and agent.startswith("house:")
        self._policy: Policy | None = None

    def forget(self) -> None:
        self._policy = None

    def act(self, obs: Observation, info: MatchInfo) -> Any:
        if self._is_house:
            return self._act(obs, info)
        with preserved_randomness():
            return self._act(obs, info)

    def _act(self, obs: Observation, info: MatchInfo) -> Any:
        if self._policy is None:
            self._luck = Luck(info.seed)
            self._seed_call()
            self._policy = build(self._agent, info)
        self._seed_call()
        return self._policy(obs)

    def _seed_call(self) -> None:
        if not self._is_house:
            self._luck.take_over()


class Opposition:
    """Who plays each row. A game is finished by the opponent that began it.

    To opponents the rows are waves of one long match, with new ids in each: an agent may draw its luck from a game's
    id, and in a small batch would otherwise play the same few games for ever.
    """

    def __init__(self, count: int) -> None:
        self._opponents: dict[int, Opponent] = {}
        self._playing, self._next = np.zeros(count, np.intp), np.zeros(count, np.intp)  # keys of `_opponents`

    def __bool__(self) -> bool:
        return bool(self._opponents)

    def assign(self, opponent: Opponent, rows: Rows) -> None:
        key = max(self._opponents, default=-1) + 1
        self._opponents[key], self._next[rows] = opponent, key

    def begin_match(self, info: MatchInfo) -> None:
        count = len(self._playing)
        self._info = replace(info, games=count * math.ceil(_LEAST_IDS / count))
        self._ids = np.arange(-count, 0, dtype=np.int32)  # the wave before the first
        for opponent in self._opponents.values():
            opponent.forget()

    def begin_games(self, rows: Rows) -> None:
        self._ids[rows] = (self._ids[rows] + len(self._ids)) % self._info.games
        if len(self._opponents) > 1:
            self._playing[rows] = self._next[rows]
            needed = np.bincount(np.concatenate([self._playing, self._next]), minlength=max(self._opponents) + 1)
            self._opponents = {key: each for key, each in self._opponents.items() if needed[key]}

    @property
    def ids(self) -> NDArray[np.int32]:
        return self._ids.copy()

    def play(self, obs: Observation, live: NDArray[np.bool_] | None, out: NDArray[np.int16]) -> None:
        """Write the actions of the `live` rows, or of all, into `out`."""
        if live is None and len(self._opponents) == 1:
            (opponent,) = self._opponents.values()
            read_actions(opponent.act(obs, self._info), out, "The opponent's")
            return
        for key, opponent in self._opponents.items():
            rows = np.flatnonzero((self._playing == key) & (True if live is None else live))
            if len(rows):
                actions = np.empty((len(rows), *out.shape[1:]), np.int16)
                read_actions(opponent.act(take(obs, rows), self._info), actions, "The opponent's")
                out[rows] = actions
