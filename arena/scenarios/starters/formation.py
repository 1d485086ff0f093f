"""A formation team in plain numpy, to improve. It flies at the target in shape, and sidesteps obstacles as one body.

Arrays have a row for each live game. The map is flat, and units are SI.
"""

import numpy as np
from numpy.typing import NDArray

import arena

TOP_SPEED, FULL_ACCELERATION = 1.0, 5.0  # m/s, m/s²
CLEARANCE = 0.1  # m between the centres of a drone and an obstacle; they touch at 0.05
MOMENTS = np.linspace(0.03, 0.7, 24)  # s ahead, at which to look for obstacles
TURNS = np.radians([0, -30, 30, -60, 60, -100, 100, 180])  # from the straight way, the best first


def policy(obs: arena.Observation) -> NDArray[np.float32]:
    """[games, drones, 2]: each drone's acceleration in x and y, each in [-1, 1]."""
    # As complex numbers, points are easy to turn and to measure.
    position, velocity, slot, obstacles, drift, target = (
        obs[name] @ np.array([1, 1j], np.complex64)
        for name in ("position", "velocity", "slot", "obstacle_position", "obstacle_velocity", "target")
    )
    centre = position.mean(axis=1, keepdims=True)  # [games, 1]

    # The team could fly straight at the target, or at one of a few angles to it.
    ways = TOP_SPEED * np.exp(1j * (np.angle(target[:, None] - centre) + TURNS))  # [games, turns]

    # Take the straightest way on which no drone is about to meet an obstacle.
    gaps = (obstacles[:, None] - position[..., None])[:, None]  # [games, 1, drones, obstacles]
    closing = (drift[:, None] - ways[..., None])[:, :, None]  # [games, turns, 1, obstacles]
    danger = sum((abs(gaps + closing * moment) < CLEARANCE).sum(axis=(2, 3)) / moment for moment in MOMENTS)
    way = np.take_along_axis(ways, np.argmin(danger, axis=1, keepdims=True), axis=1)

    # Each drone matches that velocity, and is drawn to its slot.
    wanted = way + 3 * (centre + slot - position)
    push = (wanted - velocity) / obs.spec.tick_seconds / FULL_ACCELERATION
    return np.asarray(np.stack([push.real, push.imag], axis=2).clip(-1, 1), np.float32)
