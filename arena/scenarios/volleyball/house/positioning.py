"""Holding a post, and staying out of trouble. Each function gives thrust as an acceleration, in the court's axes."""

from arena.physics.compiler import inline
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import TWO, ZERO, Vec3, clip, dot, f32, norm, root
from arena.scenarios.volleyball.house.pilot import level
from arena.scenarios.volleyball.house.situation import Drone, Layout, Row, read3

_STIFFNESS = f32(6)  # 1/s²
_DAMPING = f32(3.5)  # 1/s
_LONGEST_PULL = f32(2)  # m: a post farther off than this pulls no harder

_BALL_ROOM = f32(1.5)  # m left around the place where the ball comes down
_TEAMMATE_ROOM = f32(1)  # m
_SHUN_STIFFNESS = f32(28)  # 1/s²
_FORESIGHT = f32(0.75)  # s
_TINY = f32(1e-6)  # in place of a divisor of zero

# Each limit's margin in m, the seconds that braking takes to begin, and the m/s² that it can count on.
_NET = (f32(0.25), f32(0.23), f32(5.4))
_FLOOR = (f32(0.5), f32(0.14), f32(3.4))
_BRAKING_GAIN = f32(4.5)  # 1/s


@inline
def hold(drone: Drone, post: Vec3) -> Vec3:
    way = post - drone.position
    pull = (_STIFFNESS * _LONGEST_PULL / max(norm(way), _LONGEST_PULL)) * way
    return pull - _DAMPING * drone.velocity + Vec3(ZERO, ZERO, GRAVITY)


@inline
def make_way(row: Row, layout: Layout, drone: Drone, index: int, spot: Vec3) -> Vec3:
    """A push away from teammates, and from the spot where the ball comes down if that is in this half."""
    push = Vec3(ZERO, ZERO, ZERO)
    if spot.x > ZERO:
        push = _shun(level(drone.position - spot), level(drone.velocity), _BALL_ROOM)
    for mate in range(layout.drones):
        if mate != index:
            offset = drone.position - read3(row, layout.columns.position, mate)
            push = push + _shun(offset, drone.velocity - read3(row, layout.columns.velocity, mate), _TEAMMATE_ROOM)
    return push


@inline
def kept_safe(drone: Drone, wanted: Vec3) -> Vec3:
    """Overruled as far as it takes to stop short of the net and the floor."""
    back = _braking(drone.position.x, drone.velocity.x, _NET)
    up = _braking(drone.position.z, drone.velocity.z, _FLOOR) + GRAVITY
    return Vec3(max(wanted.x, back), wanted.y, max(wanted.z, up))


@inline
def _shun(offset: Vec3, drift: Vec3, room: f32) -> Vec3:
    """A push away from something that will soon be within `room`. `offset` points from it, and changes by `drift`."""
    nearest = offset + clip(-dot(offset, drift) / (dot(drift, drift) + _TINY), ZERO, _FORESIGHT) * drift
    if dot(nearest, nearest) >= room * room:
        return Vec3(ZERO, ZERO, ZERO)
    away = offset + nearest  # backward if the two would meet head on, and partly sideways if they would pass
    return (_SHUN_STIFFNESS * (room - norm(nearest)) / (norm(away) + _TINY)) * away


@inline
def _braking(distance: f32, speed: f32, limit: tuple[f32, f32, f32]) -> f32:
    """The least acceleration away from a limit, given the speed away from it. Far below zero while there is room."""
    margin, delay, deceleration = limit
    room = max(ZERO, distance + delay * speed - margin)
    return -_BRAKING_GAIN * (speed + root(TWO * deceleration * room))
