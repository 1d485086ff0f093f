"""The paper's reward, term by term. All drones of a team get the same."""

from typing import NamedTuple

from arena.physics.compiler import inline
from arena.physics.elementary import small_cosine
from arena.physics.vector import ONE, ZERO, f32
from arena.scenarios.formation.dimensions import OBSTACLE_CONTACT, TEAMMATE_CONTACT

SUCCESS_BONUS = f32(3000)
COLLISION_PENALTY = f32(10)

_BOUNDARY_RADIUS = f32(0.5)  # m
_FREE_ANGLE = f32(20)  # degrees
_NEARNESS_WEIGHT = f32(0.08)  # keeps every near miss cheaper than a collision


class Zone(NamedTuple):
    """The distances, in m, at which a pair touches and at which it stops being too near."""

    contact: f32
    safe: f32


TEAMMATE_ZONE = Zone(TEAMMATE_CONTACT, f32(0.07))
OBSTACLE_ZONE = Zone(OBSTACLE_CONTACT, f32(0.08))


@inline
def boundary_bonus(distance: f32) -> f32:
    """For a drone this far from the target. It peaks on the circle of arrival."""
    sine = small_cosine(f32(1.25 * 180 / 8) * (distance + f32(3)) - f32(90))
    return f32(10) * sine + f32(10) if distance < _BOUNDARY_RADIUS else ZERO


@inline
def heading_penalty(degrees: f32) -> f32:
    excess = degrees - _FREE_ANGLE
    return f32(0.01) * excess * excess if excess > ZERO else ZERO


@inline
def nearness_penalty(distance: f32, zone: Zone) -> f32:
    excess = ONE / distance - ONE / zone.safe
    return _NEARNESS_WEIGHT * excess * excess if (distance > zone.contact) & (distance < zone.safe) else ZERO
