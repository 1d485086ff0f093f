"""The built-in racing pilots. They see and act as any competitor does."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arena.physics.quadrotor import GRAVITY
from arena.player import Agent
from arena.scenarios.racing.state import RACER
from arena.spec import MatchInfo, Observation


class Idle:
    """Hovers at the start."""

    def __init__(self, info: MatchInfo) -> None:
        self._hover = RACER.mass * GRAVITY / (2 * RACER.max_thrust) - 1

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        actions = np.zeros((len(obs), 1, 4), np.float32)
        actions[:, 0, 0] = self._hover - obs["velocity"][:, 2]
        return actions


PILOTS: Mapping[str, Agent] = {"idle": Idle}
CAMERA_PILOTS: Mapping[str, Agent] = {"idle": Idle}
