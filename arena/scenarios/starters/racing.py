"""A racing pilot in plain numpy, to improve. It takes one gate at a time, at a steady speed, and never yaws.

Arrays have a row for each live game. z is up, and the body's x is forward and its y left. Units are SI.
"""

import numpy as np
from numpy.typing import NDArray

import arena

Vectors = NDArray[np.floating]  # [games, 3]

UP = np.array([0, 0, 1.0])
GRAVITY, FULL_THRUST, DRAG = 9.81, 45.2, 0.35  # m/s², m/s², 1/s
SPEED, CAMERA_SPEED = 6.0, 2.5  # m/s
CAMERA_TILT = np.radians(20)


def policy(obs: arena.Observation) -> NDArray[np.float32]:
    """[games, 4]: throttle, roll, pitch and yaw, each in [-1, 1]."""
    wanted = by_camera(obs) if "camera" in obs else by_map(obs)  # the velocity to fly at
    attitude, velocity = obs["attitude"], obs["velocity"]
    thrust = np.clip(5 * (wanted - velocity), -8, 8) + DRAG * velocity + GRAVITY * UP  # m/s², in the world's axes

    # Roll and pitch toward that thrust, and throttle for as much of it as points along the rotors.
    forward, left, up = rotate(attitude * [1, -1, -1, -1], thrust).T  # in the body's axes
    gain = 1.2 / np.linalg.norm(thrust, axis=1)
    action = np.stack([2 * up / FULL_THRUST - 1, -gain * left, gain * forward, np.zeros_like(up)], axis=1)
    return np.asarray(action.clip(-1, 1), np.float32)


def by_map(obs: arena.Observation) -> Vectors:
    """Aim before the gate while off its axis, and beyond it once lined up."""
    offset, axis = obs["gate_offset"][:, 0], np.pad(obs["gate_heading"][:, 0], [(0, 0), (0, 1)])
    ahead = np.sum(offset * axis, axis=1, keepdims=True)  # negative once it has missed the gate
    aside = offset - ahead * axis
    miss = np.linalg.norm(aside, axis=1, keepdims=True)
    aim = offset + axis * (0.8 - np.minimum(2.5 * miss, 2.5))
    # From behind the gate, go back around its frame.
    aim = np.where((ahead < 0.3) & (miss > 0.6), offset - 2 * axis - 2.2 * aside / (miss + 1e-6), aim)
    distance = np.linalg.norm(aim, axis=1, keepdims=True)
    return np.asarray(aim / (distance + 1e-6) * np.minimum(SPEED, 1.5 + distance))


def by_camera(obs: arena.Observation) -> Vectors:
    """With `camera = true` there is no map. Fly at the hole in the next gate's orange frame, or else coast."""
    orange = obs["camera"][..., 0] == 255  # [games, height, width]
    height, width = orange.shape[1:]
    before = np.logical_or.accumulate
    hole = ~orange & before(orange, axis=1) & before(orange, axis=2) & before(orange[..., ::-1], axis=2)[..., ::-1]

    # The camera looks up, so the hole's lower edge is often out of view. It is as high as it is wide.
    columns, top = hole.any(axis=1), hole.any(axis=2).argmax(axis=1)
    size = columns.sum(axis=1)
    left = (width - 2 * columns.argmax(axis=1) - size) / width
    up = (height - 2 * top - size) / width
    cos, sin = np.cos(CAMERA_TILT), np.sin(CAMERA_TILT)
    sight = rotate(obs["attitude"], np.stack([cos - up * sin, left, sin + up * cos], axis=1))
    sight *= CAMERA_SPEED / np.linalg.norm(sight, axis=1, keepdims=True)
    return np.where(((size > 0) & (size < width / 2))[:, None], sight, obs["velocity"])


def rotate(quaternion: NDArray[np.floating], vectors: Vectors) -> Vectors:
    w, axis = quaternion[:, :1], quaternion[:, 1:]
    return np.asarray(vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors))
