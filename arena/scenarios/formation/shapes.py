"""The shapes that a team can hold. They never turn. A line and a wedge face the far corner of the map."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.elementary import direction
from arena.physics.vector import f32
from arena.scenarios.formation.scenario import Shape

_LEAST_RADIUS, _LEAST_HALF_SIDE = f32(0.15), f32(0.1)  # m, of a polygon
_ABREAST = 0.125  # m between neighbours, across the way that they face: a wedge of eight just fits in its corner


def slots(shape: Shape, team_size: int) -> NDArray[np.float32]:
    """[2, drones]: where each drone belongs, from the team's centre. They sum to zero, or no team could be in shape."""
    if shape == "polygon":
        corners = np.empty((2, team_size), f32)
        _polygon(corners)
        return corners
    places = np.arange(team_size) - (team_size - 1) / 2
    ranks = np.abs(places) if shape == "wedge" else np.zeros(team_size)
    right, ahead = _ABREAST * places, _ABREAST * (ranks.mean() - ranks)
    return np.array(np.stack([ahead + right, ahead - right]) / np.sqrt(2), f32)


@kernel
def _polygon(corners: NDArray[np.float32]) -> None:
    sides = f32(corners.shape[1])
    radius = max(_LEAST_RADIUS, _LEAST_HALF_SIDE / direction(f32(180) / sides)[1])
    for corner in range(corners.shape[1]):
        cosine, sine = direction(f32(90) + f32(360) * f32(corner) / sides)
        corners[0, corner], corners[1, corner] = radius * cosine, radius * sine
