"""A racing pilot in plain numpy, to improve. It takes one gate at a time, at a steady speed.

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
    inverse = attitude * [1, -1, -1, -1]
    forward, left, up = rotate(inverse, thrust).T
    gain = 1.2 / np.linalg.norm(thrust, axis=1)
    yaw = 0.2 * rotate(inverse, wanted * (1 - UP))[:, 1]  # turn the nose to where it is going
    action = np.stack([2 * up / FULL_THRUST - 1, -gain * left, gain * forward, yaw], axis=1)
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
    """With `camera = true` there is no map. Fly at the middle of the next gate's orange, or else straight on."""
    picture = obs["camera"]  # [games, height, width, 3]
    orange, (height, width) = picture[..., 0] == 255, picture.shape[1:3]
    count = np.maximum(orange.sum(axis=(1, 2)), 1)
    left = orange.sum(axis=1) @ ((width - 1) / 2 - np.arange(width)) / count / (width / 2)
    up = orange.sum(axis=2) @ ((height - 1) / 2 - np.arange(height)) / count / (width / 2)
    cos, sin = np.cos(CAMERA_TILT), np.sin(CAMERA_TILT)
    sight = rotate(obs["attitude"], np.stack([cos - up * sin, left, sin + up * cos], axis=1))

    # Close up, the gate overflows the picture and its middle misleads.
    far = orange.any(axis=(1, 2)) & ~(orange[:, 0].any(axis=1) & orange[:, -1].any(axis=1))
    way = np.where(far[:, None], sight, rotate(obs["attitude"], np.array([1.0, 0, 0])) * (1 - UP))
    return np.asarray(CAMERA_SPEED * way / (np.linalg.norm(way, axis=1, keepdims=True) + 1e-6))


def rotate(quaternion: NDArray[np.floating], vectors: Vectors) -> Vectors:
    w, axis = quaternion[:, :1], quaternion[:, 1:]
    return np.asarray(vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors))
