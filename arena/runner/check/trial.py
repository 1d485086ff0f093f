"""One match of a check: the agent in seat 0, on the clock, against a house agent."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.match.clock import Clock, TimeControl
from arena.match.referee import Referee
from arena.match.terms import Terms
from arena.outcome import Fault, Forfeit
from arena.player import Agent, Player, Policy, Reply, build
from arena.spec import MatchInfo, Observation

# Encloses each call into the agent. It is told the call's number, 0 for the building, and the seconds that it may take.
Guard: TypeAlias = Callable[[int, float], AbstractContextManager[object]]

OPPONENT = "pro"
_RESIGNATION = Fault(Forfeit.DISCONNECTED, "the check has seen enough")
_FEWEST_TICKS = 5  # from which to judge a slow agent's pace
_FOLLOWED_TICKS = 40
_LONE_TICKS = 10  # played with one row, when thinning
_HALVING_ROWS = 8  # thinning halves a larger batch, and tries every size below


class Trial:
    """Plays when it is made, and keeps what it saw.

    It stops at the first fault, or once the agent has used `patience` seconds. With `thinning` the opponent forfeits
    the games with the lowest ids, so that the batch is sure to shrink to one row and its rows to change places. The
    agent's seed is then another, so that one which draws random numbers acts otherwise from its first tick.
    """

    def __init__(
        self, terms: Terms, agent: Agent, control: TimeControl, guard: Guard, patience: float, *, thinning: bool = False
    ) -> None:
        self.seconds: list[float] = []  # of each tick
        self.fault: Fault | None = None
        self.traceback = ""
        self.last: Observation | None = None  # that the agent was given
        self.values = self.values_outside = 0  # of all actions, and of those beyond [-1, 1]
        self.followed: list[tuple[NDArray[np.float32], NDArray[np.float32]]] = []  # one game's first states and actions
        self._followed_game = -1
        self._broken = np.zeros((terms.games, 2), int)  # each game's latest non-finite control, as (drone, control)
        self._control, self._guard, self._clock = control, guard, Clock(control, 0)
        self._scenario = terms.scenario

        info = terms.info(0)
        opponent = Player(terms.scenario.house()[OPPONENT], terms.info(1))
        player = self._build(agent, replace(info, seed=info.seed ^ 1) if thinning else info)
        with Referee(terms) as referee:
            lone_ticks, spent = 0, 0.0
            while not (referee.finished or self.fault or lone_ticks == _LONE_TICKS):
                self.last, theirs = referee.observe(0), referee.observe(1)
                answer = opponent.act(theirs)
                if thinning and not isinstance(answer, Fault):
                    answer[_thinned(theirs.games)] = np.nan
                    lone_ticks += len(theirs) == 1
                referee.play([self._ask(player, self.last), answer])
                spent += self.seconds[-1]
                if len(self.seconds) >= _FEWEST_TICKS and spent - self.seconds[0] > patience:
                    break
            self.complete = referee.finished and not self.fault
            while not referee.finished:
                referee.play([None, _RESIGNATION])
            self.result = referee.conclude(lambda: spent)

    def non_finite(self) -> list[tuple[int, int, int, str]]:
        """The tick, game, drone and control of each game that the agent forfeited so, the earliest first."""
        outcomes, controls = self.result.outcomes, self._scenario.spec.controls
        ending = self._scenario.endings.index(Forfeit.NON_FINITE_ACTION)
        games = np.flatnonzero((outcomes["ending"] == ending) & (outcomes["winner"] != 0))
        rows = zip(outcomes["ticks"][games].tolist(), games.tolist(), self._broken[games].tolist(), strict=True)
        return sorted((tick, game, drone, controls[control]) for tick, game, (drone, control) in rows)

    def _build(self, agent: Agent, info: MatchInfo) -> Player:
        trial = self

        class Watched:
            """Sees an answer before it is clipped."""

            def __init__(self) -> None:
                self._policy: Policy = build(agent, info)

            def __call__(self, observation: Observation) -> object:
                trial._answer = self._policy(observation)
                return trial._answer

        def report(traceback: str) -> None:
            self.traceback = traceback

        self._answer: Any = None
        with self._guard(0, self._control.ready_seconds):
            began = time.perf_counter()
            player = Player(Watched, info, report)
            self.build_seconds = time.perf_counter() - began
        if self.traceback:
            self.fault = Fault(Forfeit.CRASH, "")
        elif self._clock.expired(self.build_seconds):
            self.fault = Fault(Forfeit.NO_SHOW, "")
        return player

    def _ask(self, player: Player, observation: Observation) -> Reply:
        games, state = observation.games.copy(), observation.state.copy()  # the agent may write in its own
        self._clock.start(0)
        with self._guard(len(self.seconds) + 1, self._control.tick_seconds + self._clock.bank):
            began = time.perf_counter()
            reply = player.act(observation)
            self.seconds.append(time.perf_counter() - began)
        if not isinstance(reply, Fault) and self._clock.expired(self.seconds[-1]):
            reply = Fault(Forfeit.TIMEOUT, "")
        self._clock.stop(self.seconds[-1])
        if isinstance(reply, Fault):
            self.fault = reply
        else:
            self._note(games, state, reply)
        return reply

    def _note(self, games: NDArray[np.int32], state: NDArray[np.float32], actions: NDArray[np.float32]) -> None:
        self.values += actions.size
        unclipped = np.asarray(self._answer.tolist() if hasattr(self._answer, "detach") else self._answer)
        self.values_outside += int(np.count_nonzero((unclipped > 1) | (unclipped < -1)))
        rows, drones, controls = np.nonzero(~np.isfinite(actions))
        _, first = np.unique(rows, return_index=True)
        self._broken[games[rows[first]]] = np.stack([drones[first], controls[first]], axis=1)
        if not self.followed:
            self._followed_game = int(games.max())
        if len(self.followed) < _FOLLOWED_TICKS:
            self.followed += [(state[row], actions[row]) for row in np.flatnonzero(games == self._followed_game)]


def _thinned(games: NDArray[np.int32]) -> NDArray[np.intp]:
    count = len(games) // 2 if len(games) > _HALVING_ROWS else min(1, len(games) - 1)
    return np.argsort(games)[:count]
