"""The house teams. The first line of each docstring is shown to users."""

from collections.abc import Mapping
from enum import IntEnum
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.vector import ONE, f32
from arena.player import Agent
from arena.scenarios.formation.house.fields import attraction, repulsion
from arena.scenarios.formation.house.lookahead import TRIALS, Workspace, best_command
from arena.scenarios.formation.house.situation import Briefing, Columns, command_for, full_speed, mean2, read2
from arena.scenarios.formation.motion import accelerated
from arena.scenarios.formation.plane import boxed
from arena.spec import MatchInfo, Observation


class Method(IntEnum):
    STRAIGHT = 0
    POTENTIAL_FIELD = 1
    LEADER_FOLLOWER = 2
    LOOK_AHEAD = 3


class Idle:
    """Stays at the start."""

    def __init__(self, info: MatchInfo) -> None:
        self._shape = info.spec.action_shape

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        return np.zeros((len(obs), *self._shape), f32)


class HouseTeam:
    """A policy that flies by its subclass's `method`. A game's actions depend on its row of the observation alone."""

    method: ClassVar[Method]

    def __init__(self, info: MatchInfo) -> None:
        columns = Columns(*(info.spec.columns[name].start for name in Columns._fields))
        obstacles = info.settings["obstacles"]
        self._briefing = Briefing(columns, info.spec.drones, obstacles, f32(info.settings["damping"]))
        self._work = Workspace(np.zeros(1, TRIALS), np.zeros(4 * obstacles, f32))
        self._act(np.empty((0, info.spec.state_size), f32))  # compiles, off the clock

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        return self._act(obs.state)

    def _act(self, state: NDArray[np.float32]) -> NDArray[np.float32]:
        actions = np.zeros((len(state), self._briefing.drones, 2), f32)
        _play(state, self._briefing, self.method.value, self._work, actions)
        return actions


@kernel
def _play(
    state: NDArray[np.float32], briefing: Briefing, method: int, work: Workspace, actions: NDArray[np.float32]
) -> None:
    columns = briefing.columns
    for game in range(len(state)):
        row = state[game]
        if not row[columns.flying]:
            continue
        guides = 1 if method == Method.LEADER_FOLLOWER else briefing.drones
        centre = mean2(row, columns.position, guides) - mean2(row, columns.slot, guides)
        target, velocity = read2(row, columns.target, 0), mean2(row, columns.velocity, guides)
        pace = full_speed(target - centre)
        if method == Method.LEADER_FOLLOWER or method == Method.LOOK_AHEAD:
            command = best_command(row, briefing, guides, target + mean2(row, columns.slot, guides), work)
            pace = accelerated(velocity, command, briefing.damping)
        for index in range(briefing.drones):
            wanted = pace + attraction(read2(row, columns.position, index), centre + read2(row, columns.slot, index))
            if method == Method.POTENTIAL_FIELD or (method == Method.LEADER_FOLLOWER and index > 0):
                wanted = wanted + repulsion(row, briefing, index, wanted)
            own = boxed(command_for(wanted, read2(row, columns.velocity, index), briefing.damping), ONE)
            actions[game, index, 0], actions[game, index, 1] = own


class Rookie(HouseTeam):
    """Flies straight at the target in perfect shape, whatever is in the way."""

    method = Method.STRAIGHT


class Potential(HouseTeam):
    """A potential field: each drone is drawn to the target and its slot, and repelled by what it is about to meet."""

    method = Method.POTENTIAL_FIELD


class Follower(HouseTeam):
    """Leader and followers: one drone picks a clear way for itself, and the rest keep station on it and swerve."""

    method = Method.LEADER_FOLLOWER


class Pro(HouseTeam):
    """Looks 0.8 s ahead along 64 manoeuvres of the whole shape, and flies the quickest that is clear."""

    method = Method.LOOK_AHEAD


TEAMS: Mapping[str, Agent] = {team.__name__.lower(): team for team in (Idle, Rookie, Potential, Follower, Pro)}
