"""Agents in an environment, and those that play seat 1 against a learner."""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.envs.rows import take
from arena.errors import ArenaError
from arena.physics.lanes import Rows
from arena.player import Agent, Luck, Policy, SelfSeeded, as_actions, build, preserved_randomness
from arena.policies import AgentReference
from arena.policies.checkpoint import as_agent
from arena.policies.models.runtimes import SUFFIXES
from arena.scenarios import Scenario
from arena.scenarios.games import quantize
from arena.spec import MatchInfo, Observation

AgentOrName: TypeAlias = str | os.PathLike[str] | Agent
IsPlaying: TypeAlias = Callable[[Rows], NDArray[np.bool_]]

_LEAST_IDS = 4096


def read_actions(answer: Any, out: NDArray[np.int16], whose: str, is_playing: IsPlaying) -> None:
    """Clip and round a policy's answer into `out`, as a match does. What would forfeit there is an error here."""
    try:
        actions = as_actions(answer, out.shape)
    except (TypeError, ValueError) as error:
        raise ArenaError(f"{whose} actions are malformed: {error}.") from None
    if not quantize(actions, out):
        broken = np.flatnonzero(~np.isfinite(actions).all(axis=(1, 2)))
        broken = broken[is_playing(broken)]  # the actions of a seat that has stopped do nothing
        if len(broken):
            raise ArenaError(f"{whose} actions are not finite: row {broken[0]} is {actions[broken[0]].tolist()}.")


class Guest:
    """One agent, built when it first has to play. Unlike a match's `Player`, it lets exceptions through."""

    def __init__(self, agent: AgentOrName, scenario: Scenario) -> None:
        agent = os.fspath(agent) if isinstance(agent, os.PathLike) else agent
        if not isinstance(agent, str) and not callable(agent):
            raise ArenaError(f"An agent is a path, a name, a function or a class, not {agent!r:.80}.")
        self._scenario = scenario
        self._unplayed_source: tuple[AgentReference, str] | None = None  # Python code's name and version
        self._policy: Policy | None = None
        if isinstance(agent, str):
            reference = AgentReference(agent)
            agent, version, _ = reference.load(scenario)
            if not isinstance(agent, SelfSeeded) and not reference.text.endswith(SUFFIXES):
                self._unplayed_source = reference, version
        self._agent = as_agent(agent, scenario.spec)
        self._is_self_seeded = isinstance(agent, SelfSeeded)

    def __getstate__(self) -> dict[str, Any]:
        """Named code cannot be pickled, but until it has played it is just what loading it again gives."""
        return vars(self) | ({"_agent": None} if self._unplayed_source else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._unplayed_source:
            reference, version = self._unplayed_source
            self._agent, found, _ = reference.load(self._scenario)
            if found != version:
                raise ArenaError(f"Cannot restore {reference.text}: its files have changed since it was loaded.")

    def forget(self) -> None:
        self._policy = None

    def act(self, obs: Observation, info: MatchInfo) -> Any:
        if self._is_self_seeded:
            return self._act(obs, info)
        with preserved_randomness():
            return self._act(obs, info)

    def _act(self, obs: Observation, info: MatchInfo) -> Any:
        if self._policy is None:
            self._luck, self._unplayed_source = Luck(info.seed), None
            self._seed_call()
            self._policy = build(self._agent, info)
        self._seed_call()
        return self._policy(obs)

    def _seed_call(self) -> None:
        if not self._is_self_seeded:
            self._luck.take_over()


class GameIds:
    """To an agent the rows are waves of one long match, with new ids in each.

    It may draw its luck from a game's id, and in a small batch would otherwise play the same few games for ever.
    """

    def __init__(self, info: MatchInfo) -> None:
        """`info` has a game for each row."""
        self.info = replace(info, games=info.games * math.ceil(_LEAST_IDS / info.games))
        self.by_row = np.arange(self.info.games - info.games, self.info.games, dtype=np.int32)  # the wave before

    def renew(self, rows: NDArray[np.integer]) -> None:
        self.by_row[rows] = (self.by_row[rows] + len(self.by_row)) % self.info.games


class Opposition:
    """Who plays each row. A game is finished by the opponent that began it."""

    def __init__(self, count: int) -> None:
        self._opponents: dict[int, Guest] = {}
        self._playing, self._next = np.zeros(count, np.intp), np.zeros(count, np.intp)  # keys of `_opponents`

    def __bool__(self) -> bool:
        return bool(self._opponents)

    def assign(self, opponent: Guest, rows: Rows) -> None:
        key = max(self._opponents, default=-1) + 1
        self._opponents[key], self._next[rows] = opponent, key

    def begin_match(self, info: MatchInfo) -> None:
        self._ids = GameIds(info)
        for opponent in self._opponents.values():
            opponent.forget()

    def begin_games(self, rows: Rows) -> None:
        self._ids.renew(rows)
        if len(self._opponents) > 1:
            self._playing[rows] = self._next[rows]
            needed = np.bincount(np.concatenate([self._playing, self._next]), minlength=max(self._opponents) + 1)
            self._opponents = {key: each for key, each in self._opponents.items() if needed[key]}

    @property
    def ids(self) -> NDArray[np.int32]:
        return self._ids.by_row.copy()

    def play(
        self, obs: Observation, live: NDArray[np.bool_] | None, out: NDArray[np.int16], is_playing: IsPlaying
    ) -> None:
        """Write the actions of the `live` rows, or of all, into `out`."""
        if live is None and len(self._opponents) == 1:
            (opponent,) = self._opponents.values()
            read_actions(opponent.act(obs, self._ids.info), out, "The opponent's", is_playing)
            return
        for key, opponent in self._opponents.items():
            rows = np.flatnonzero((self._playing == key) & (True if live is None else live))
            if len(rows):
                actions = np.empty((len(rows), *out.shape[1:]), np.int16)
                answer = opponent.act(take(obs, rows), self._ids.info)
                read_actions(answer, actions, "The opponent's", partial(_among, rows, is_playing))
                out[rows] = actions


def _among(rows: Rows, is_playing: IsPlaying, places: Rows) -> NDArray[np.bool_]:
    return is_playing(rows[places])
