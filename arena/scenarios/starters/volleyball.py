"""A volleyball team in plain numpy, to improve. The nearest drone bats every ball straight back.

Arrays have a row for each live game. The net is at x = 0, your half is x > 0, and z is up. Units are SI.
"""

import numpy as np
from numpy.typing import NDArray

import arena

POSTS: dict[int, list[tuple[float, float]]] = {  # (x, y) where each drone waits, by team size
    1: [(1.5, 0)],
    3: [(3, -1.5), (3, 1.5), (5, 0)],
    6: [(3, -3), (3, 0), (3, 3), (6, -3), (8, 0), (6, 3)],
}
UP = np.array([0, 0, 1.0])
GRAVITY, FULL_THRUST = 9.81, 15.8  # m/s²
WAIT_HEIGHT, STRIKE_HEIGHT = 1.4, 1.7  # m
SERVE_HEIGHT = {1: 2.3, 3: 2.7, 6: 3.1}  # m, by team size: a longer serve needs a longer climb
SWING_SECONDS, TILT_SECONDS = 0.4, 0.28  # before the strike: when to start rising, and when to aim the racket
TARGET = {1: -1.8, 3: -3.5, 6: -2.5}  # the x at which to land the ball, by team size
FLIGHT_SECONDS = 1.55  # of each shot


def policy(obs: arena.Observation) -> NDArray[np.float32]:
    """[games, drones, 4]: throttle, roll, pitch and yaw, each in [-1, 1]."""
    position, velocity = obs["position"], obs["velocity"]  # [games, drones, 3]
    ball, ball_velocity = obs["ball_position"][:, None], obs["ball_velocity"][:, None]  # [games, 1, 3]
    size, serving = obs.spec.drones, obs["serving"][:, None, None] > 0
    posts = np.array([(x, y, WAIT_HEIGHT) for x, y in POSTS[size]])

    # The ball feels only gravity, so we know when and where it will fall through the strike height.
    rise, drop = ball_velocity[..., 2:], ball[..., 2:] - np.where(serving, SERVE_HEIGHT[size], STRIKE_HEIGHT)
    seconds = (rise + np.sqrt(np.maximum(rise**2 + 2 * GRAVITY * drop, 0))) / GRAVITY
    spot = ball + seconds * ball_velocity - GRAVITY * seconds**2 / 2 * UP
    incoming = ball_velocity - GRAVITY * seconds * UP

    # The nearest drone that may touch it goes for it. While the opponents have the ball, any drone may get ready.
    free = (obs["may_touch"] > 0) | (obs["possession"][:, None] == 0)
    distance = np.where(free, np.linalg.norm(spot - position, axis=2), np.inf)
    hitter = (free & (distance == distance.min(axis=1, keepdims=True)))[..., None] & (spot[..., :1] > 0.5)

    # To land the ball in the other half, the racket must face along its change of velocity and move at this speed.
    target = np.array([TARGET[size], 0, 0])
    change = (target - spot) / FLIGHT_SECONDS + GRAVITY * FLIGHT_SECONDS / 2 * UP - incoming
    facing = change / np.linalg.norm(change, axis=2, keepdims=True)
    speed = np.sum((incoming + change / 1.8) * facing, axis=2, keepdims=True)  # 1.8 is 1 + the restitution

    # A spring and a damper pull each drone to its goal. The hitter then rises to meet the ball, and tilts last.
    goal = np.where(hitter, spot + np.array([0.15, 0, WAIT_HEIGHT - STRIKE_HEIGHT]), posts)
    thrust = np.clip(7 * (goal - position) - 3.8 * velocity, -6, 6) + GRAVITY * UP  # m/s², in the court's axes
    lift = GRAVITY + (speed / facing[..., 2:] - velocity[..., 2:]) / np.maximum(seconds - 0.08, 0.1)
    thrust[..., 2:] = np.where(hitter & (serving | (seconds < SWING_SECONDS)), lift.clip(3, 15), thrust[..., 2:])
    thrust = np.where(hitter & (seconds < TILT_SECONDS), thrust[..., 2:] / facing[..., 2:] * facing, thrust)
    action = sticks(thrust, obs["attitude"])
    return action if obs.spec.controls[0] == "throttle" else rotors(action, obs["body_rates"])


def sticks(thrust: NDArray[np.float64], attitude: NDArray[np.float32]) -> NDArray[np.float32]:
    """Roll and pitch toward the wanted thrust, and throttle for as much of it as points along the rotors."""
    w, axis = attitude[..., :1], attitude[..., 1:]
    in_body = thrust + 2 * np.cross(axis, np.cross(axis, thrust) - w * thrust)  # undo the quaternion's rotation
    forward, left, up = np.moveaxis(in_body, 2, 0)
    gain = 3.6 / np.linalg.norm(thrust, axis=2)
    action = np.stack([2 * up / FULL_THRUST - 1, -gain * left, gain * forward, np.zeros_like(up)], axis=2)
    return np.asarray(action.clip(-1, 1), np.float32)


def rotors(action: NDArray[np.float32], body_rates: NDArray[np.float32]) -> NDArray[np.float32]:
    """With `control = "rotors"`, the same sticks as a throttle for each rotor."""
    share = np.array([0.952, 1.048, 0.952, 1.048])  # of the thrust: the front rotors have the longer arms
    mixer = np.array([[-1, 1, 1, -1], [-1, 1, -1, 1]]) * [[0.33], [0.2]]  # each one's part in roll, and in pitch
    throttles = (action[..., :1] + 1) * share - 1 + (np.pi * action[..., 1:3] - body_rates[..., :2]) @ mixer
    return np.asarray(throttles.clip(-1, 1), np.float32)
