"""The thrust that a drone wants, as an acceleration in the court's axes: to strike, to hold a post, to stay safe."""

from arena.physics.compiler import inline, subroutine
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import HALF, ONE, ZERO, Vec3, clip, cross, dot, f32, norm, root
from arena.scenarios.volleyball.house.pilot import RESPONSE, TILT_LAG, Thrust
from arena.scenarios.volleyball.house.shots import Strike
from arena.scenarios.volleyball.house.situation import Drone
from arena.scenarios.volleyball.state import IRIS

_DRAG = IRIS.linear_drag.x / IRIS.mass  # 1/s
_DOWN = Vec3(ZERO, ZERO, -GRAVITY)

# How cheaply a swing may miss its position, velocity and thrust, against the integral of its squared jerk.
_ALONG_P = f32(3e-6)
_ALONG_V = f32(1e-5)
_ALONG_A = f32(1.0)
_ACROSS_P = f32(2e-5)
_ACROSS_V = f32(0.02)
_ACROSS_A = f32(1e-4)
_STRIKE_THRUST = f32(11)  # m/s²
_LEAST_HORIZON = f32(0.04)  # s
_LEAD = f32(0.02)

_STIFFNESS = f32(8)  # 1/s²
_DAMPING = f32(5)  # 1/s
_LONGEST_PULL = f32(2)  # m: a post farther off than this pulls no harder
_SHUN_STIFFNESS = f32(30)  # 1/s²
_FORESIGHT = f32(0.6)  # s

_NET_MARGIN = f32(0.3)  # m
_FLOOR_MARGIN = f32(0.5)  # m
_NET_BRAKING = f32(6)  # m/s²
_FLOOR_BRAKING = f32(4)  # m/s²
_BRAKING_DELAY = f32(0.2)  # s
_FLOOR_DELAY = f32(0.05)  # s
_BRAKING_GAIN = f32(8)  # 1/s


@subroutine
def swing(drone: Drone, thrust: Thrust, strike: Strike) -> Vec3:
    """The first step of the least-jerk path to the strike, planned afresh each tick."""
    normal, velocity = strike.normal, drone.velocity
    unpowered = _DOWN - _DRAG * velocity
    now = thrust.size * thrust.axis + unpowered
    settled = thrust.size * thrust.settled_axis

    # Along the normal it is the throttle that acts, almost at once.
    seconds = max(strike.seconds, _LEAST_HORIZON)
    late = seconds - strike.seconds
    along = _least_jerk(
        strike.position + (late * strike.speed) * normal - drone.position,
        strike.speed * normal,
        _STRIKE_THRUST * normal + unpowered,
        velocity,
        now,
        seconds,
        Vec3(_ALONG_P, _ALONG_V, _ALONG_A),
    )
    # Across it the drone must tilt, so plan from where it will be when a new command takes hold.
    across = _least_jerk(
        strike.position - (drone.position + TILT_LAG * (velocity + (HALF * TILT_LAG) * now)),
        Vec3(ZERO, ZERO, ZERO),
        unpowered,
        velocity + TILT_LAG * now,
        settled + unpowered,
        max(strike.seconds - TILT_LAG - _LEAD, _LEAST_HORIZON),
        Vec3(_ACROSS_P, _ACROSS_V, _ACROSS_A),
    )
    return settled + RESPONSE * (across + dot(along - across, normal) * normal)


@inline
def _least_jerk(
    way: Vec3, end_velocity: Vec3, end_acceleration: Vec3, velocity: Vec3, acceleration: Vec3, t: f32, slack: Vec3
) -> Vec3:
    """The jerk with which to set out. Slack in the three end conditions keeps it finite as the time runs out."""
    reach = Vec3(HALF * t * t, t, ONE)  # what a pulse of jerk now does to the end position, velocity and acceleration
    t2, t3 = t * t, t * t * t
    # The rows of the triple integrator's Gramian, plus the slack; solved against `reach` by Cramer's rule.
    a = Vec3(t2 * t3 / f32(20) + slack.x, t2 * t2 / f32(8), t3 / f32(6))
    b = Vec3(a.y, t3 / f32(3) + slack.y, HALF * t2)
    c = Vec3(a.z, b.z, t + slack.z)
    gain = (ONE / dot(a, cross(b, c))) * (reach.x * cross(b, c) + reach.y * cross(c, a) + reach.z * cross(a, b))
    return (
        gain.x * (way - t * velocity - reach.x * acceleration)
        + gain.y * (end_velocity - velocity - t * acceleration)
        + gain.z * (end_acceleration - acceleration)
    )


@inline
def hold(drone: Drone, post: Vec3) -> Vec3:
    way = post - drone.position
    return (_STIFFNESS * _LONGEST_PULL / max(norm(way), _LONGEST_PULL)) * way - _DAMPING * drone.velocity - _DOWN


@inline
def shun(offset: Vec3, drift: Vec3, room: f32) -> Vec3:
    """A push away from something that will soon be within `room`. `offset` points from it and changes by `drift`."""
    tiny = f32(1e-6)
    nearest = offset + clip(-dot(offset, drift) / (dot(drift, drift) + tiny), ZERO, _FORESIGHT) * drift
    if dot(nearest, nearest) >= room * room:
        return Vec3(ZERO, ZERO, ZERO)
    away = offset + nearest
    return (_SHUN_STIFFNESS * (room - norm(nearest)) / (norm(away) + tiny)) * away


@inline
def kept_safe(drone: Drone, wanted: Vec3) -> Vec3:
    """Overruled as far as it takes to stop short of the net and the floor."""
    position, velocity = drone.position, drone.velocity
    back = _braking(position.x - _NET_MARGIN + _BRAKING_DELAY * velocity.x, velocity.x, _NET_BRAKING)
    up = _braking(position.z - _FLOOR_MARGIN + _FLOOR_DELAY * velocity.z, velocity.z, _FLOOR_BRAKING) + GRAVITY
    return Vec3(max(wanted.x, back), wanted.y, max(wanted.z, up))


@inline
def _braking(room: f32, speed: f32, deceleration: f32) -> f32:
    """The least acceleration away from a wall. It is far below zero while there is room to spare."""
    return -_BRAKING_GAIN * (speed + root(f32(2) * deceleration * max(room, ZERO)))
