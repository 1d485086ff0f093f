"""The house pilots. The first line of each docstring is shown to users."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import HALF, ONE, TWO, ZERO, Quat, Vec3, clip, dot, f32, greater, norm, rotate, unrotate, vec3
from arena.player import Agent
from arena.scenarios.racing.lens import DOWN, FORWARD, RIGHT
from arena.spec import MatchInfo, Observation

_RIGHT, _DOWN, _FORWARD = vec3(*RIGHT), vec3(*DOWN), vec3(*FORWARD)
Floats = NDArray[np.float32]


class HousePilot:
    speed: ClassVar[float]

    def __init__(self, info: MatchInfo) -> None:
        pass

    def __call__(self, obs: Observation) -> Floats:
        actions, ways = np.zeros((len(obs), 1, 4), f32), np.zeros((len(obs), 3), f32)
        if "camera" in obs:
            _look(obs.state, obs["camera"], ways)
        else:
            _aim(obs["gate_offset"][:, 0].copy(), obs["gate_heading"][:, 0].copy(), ways)
        _fly(obs.state, ways, f32(self.speed / (2 if "camera" in obs else 1)), actions)
        return actions


@inline
def _attitude(row: Floats) -> Quat:
    return Quat(row[0], row[1], row[2], row[3])


@kernel
def _aim(offsets: Floats, headings: Floats, ways: Floats) -> None:
    for row in range(len(ways)):
        offset = Vec3(offsets[row, 0], offsets[row, 1], offsets[row, 2])
        normal = Vec3(headings[row, 0], headings[row, 1], ZERO)
        ways[row, 0], ways[row, 1], ways[row, 2] = offset + (f32(0.7) - f32(0.6) * dot(offset, normal)) * normal


@kernel
def _look(state: Floats, images: NDArray[np.uint8], ways: Floats) -> None:
    height, width = images.shape[1:3]
    for row in range(len(ways)):
        left, right, top, bottom = width, -1, height, -1
        for y in range(height):
            for x in range(width):
                if images[row, y, x, 0] == 255:
                    left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
        ray = Vec3(ONE, ZERO, ZERO)
        if 0 < top < height:
            bottom = top + right - left if bottom == height - 1 else bottom
            across, down = f32(left + right + 1 - width) / f32(width), f32(top + bottom + 1 - height) / f32(width)
            ray = rotate(_attitude(state[row]), _FORWARD + across * _RIGHT + down * _DOWN)
        ways[row, 0], ways[row, 1], ways[row, 2] = ray


@kernel
def _fly(state: Floats, ways: Floats, speed: f32, actions: Floats) -> None:
    for index, row in enumerate(state):
        way, velocity = Vec3(ways[index, 0], ways[index, 1], ways[index, 2]), Vec3(row[4], row[5], row[6])
        wanted = f32(4) * ((speed / greater(norm(way), f32(0.01))) * way - velocity) + HALF * velocity
        wanted = unrotate(_attitude(row), Vec3(wanted.x, wanted.y, greater(wanted.z + GRAVITY, TWO)))
        actions[index, 0, 0] = clip(wanted.z / f32(22.6) - ONE, -ONE, ONE)
        actions[index, 0, 1], actions[index, 0, 2] = -wanted.y / norm(wanted), wanted.x / norm(wanted)


class Idle(HousePilot):
    """Hovers at the start."""

    speed = 0


class Rookie(HousePilot):
    """Flies slowly from one gate to the next."""

    speed = 3.5


class Vision(HousePilot):
    """Steers for the middle of the orange pixels."""

    speed = 5


class Pro(HousePilot):
    """Flies briskly from one gate to the next."""

    speed = 6


class Daredevil(HousePilot):
    """Flies faster than it can turn."""

    speed = 10


PILOTS: Mapping[str, Agent] = {pilot.__name__.lower(): pilot for pilot in (Idle, Rookie, Pro, Daredevil)}
CAMERA_PILOTS: Mapping[str, Agent] = {pilot.__name__.lower(): pilot for pilot in (Idle, Rookie, Vision, Pro)}
