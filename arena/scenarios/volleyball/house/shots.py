"""Ballistics: when the ball comes down, how it must leave to reach a target, and the racket that sends it so."""

from typing import NamedTuple

from arena.physics.compiler import inline
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, dot, f32, norm, root
from arena.scenarios.volleyball.court import BALL_RADIUS, DRONE_HALF_HEIGHT, NET_HEIGHT, RESTITUTION
from arena.scenarios.volleyball.state import Ball

_LONGEST_FLIGHT = f32(2.6)  # s, which keeps the ball well under the ceiling


class Strike(NamedTuple):
    """How a drone must meet the ball. The racket has no friction, so its speed across `normal` does not matter."""

    seconds: f32  # from now
    position: Vec3  # of the drone's centre
    normal: Vec3  # of the racket
    speed: f32  # m/s along the normal


@inline
def apex(ball: Ball) -> f32:
    """The top of the ball's arc, whether that is still to come or past."""
    return ball.position.z + ball.velocity.z * ball.velocity.z / (TWO * GRAVITY)


@inline
def seconds_to_fall(ball: Ball, height: f32) -> f32:
    """When the ball comes down through this height, negative if it has. For an arc that stays lower, its top."""
    return (ball.velocity.z + root(TWO * GRAVITY * max(ZERO, apex(ball) - height))) / GRAVITY


@inline
def seconds_over_net(start: Vec3, target: Vec3, clearance: f32) -> f32:
    """The shortest flight to a target in the other half that passes this far above the net."""
    share = start.x / (start.x - target.x)  # of the way, at the net
    bulge = NET_HEIGHT + clearance - (start.z + share * (target.z - start.z))
    return min(_LONGEST_FLIGHT, root(max(ZERO, TWO * bulge / (GRAVITY * share * (ONE - share)))))


@inline
def strike_toward(arrival: Ball, seconds: f32, target: Vec3, flight: f32) -> Strike:
    """For a ball that will be at `arrival` in `seconds`, and is to reach `target` `flight` seconds after that."""
    departure = (ONE / flight) * (target - arrival.position) + Vec3(ZERO, ZERO, HALF * GRAVITY * flight)
    change = departure - arrival.velocity
    normal = (ONE / norm(change)) * change
    speed = dot(arrival.velocity, normal) + norm(change) / (ONE + RESTITUTION)
    return Strike(seconds, arrival.position - (BALL_RADIUS + DRONE_HALF_HEIGHT) * normal, normal, speed)
