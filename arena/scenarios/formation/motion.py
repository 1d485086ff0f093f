"""How drones and obstacles move in a tick."""

from arena.physics.compiler import inline
from arena.physics.lanes import unmasked
from arena.physics.plane import Vec2, boxed, capped
from arena.physics.vector import ONE, TWO, ZERO, clip, f32
from arena.scenarios.formation.dimensions import HALF_MAP, MAX_ACCELERATION, MAX_SPEED, OBSTACLE_LIMIT, TICK

KICK = MAX_ACCELERATION * TICK  # m/s gained in a tick of full command


@inline
def accelerated(velocity: Vec2, command: Vec2, damping: f32) -> Vec2:
    return capped((ONE - damping) * velocity + KICK * command, MAX_SPEED)


@inline
def flown(position: Vec2, velocity: Vec2) -> tuple[Vec2, Vec2]:
    """A drone's next position and velocity. The edge of the map stops it, on that axis."""
    free = position + TICK * velocity
    held = boxed(free, HALF_MAP)
    return held, Vec2(velocity.x if held.x == free.x else ZERO, velocity.y if held.y == free.y else ZERO)


@inline
def drifted(position: Vec2, velocity: Vec2) -> tuple[Vec2, Vec2]:
    """An obstacle's next position and velocity. The edge of the map reflects it."""
    x, x_speed = _reflected(position.x + TICK * velocity.x, velocity.x)
    y, y_speed = _reflected(position.y + TICK * velocity.y, velocity.y)
    return Vec2(x, y), Vec2(x_speed, y_speed)


@inline
def _reflected(place: f32, speed: f32) -> tuple[f32, f32]:
    held = clip(place, -OBSTACLE_LIMIT, OBSTACLE_LIMIT)
    return TWO * held - place, unmasked(speed if held == place else -speed)
