"""The house teams. The first line of each docstring is shown to users."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arena.player import Agent
from arena.scenarios.formation.house.controller import HouseTeam, Style
from arena.spec import MatchInfo, Observation


class Idle:
    """Stays at the start."""

    def __init__(self, info: MatchInfo) -> None:
        self._shape = info.spec.action_shape

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        return np.zeros((len(obs), *self._shape), np.float32)


class Rookie(HouseTeam):
    """Flies straight at the target in perfect shape, whatever is in the way."""

    style = Style()


class Potential(HouseTeam):
    """A potential field: each drone is drawn to the target and its slot, and repelled by what it is about to meet."""

    style = Style(swerves=True)


class Follower(HouseTeam):
    """Leader and followers: one drone picks a clear way for itself, and the rest keep station on it and swerve."""

    style = Style(led=True, looks_ahead=True, swerves=True)


class Pro(HouseTeam):
    """Looks 0.8 s ahead along 64 manoeuvres of the whole shape, and flies the quickest that is clear."""

    style = Style(looks_ahead=True)


TEAMS: Mapping[str, Agent] = {team.__name__.lower(): team for team in (Idle, Rookie, Follower, Potential, Pro)}
