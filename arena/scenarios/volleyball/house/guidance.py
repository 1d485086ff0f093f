"""The thrust that a drone wants, as an acceleration in the court's axes: to strike, to hold a post, to stay safe."""

from arena.physics.compiler import inline, subroutine
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, clip, cross, dot, f32, norm, root
from arena.scenarios.volleyball.house.pilot import RESPONSE, TILT_LAG, Thrust
from arena.scenarios.volleyball.house.shots import Strike
from arena.scenarios.volleyball.house.situation import Drone
from arena.scenarios.volleyball.state import IRIS

_DRAG = IRIS.linear_drag.x / IRIS.mass  # 1/s
_DOWN = Vec3(ZERO, ZERO, -GRAVITY)

_SWING_SECONDS = f32(0.56)  # from rest at the bottom of the backswing to the ball
_SWING_HORIZON = f32(0.73)  # s: the soonest that it tries to be back on the swing's path
_SPEED_HORIZON = f32(0.1)
_SINKING = f32(4.3)
_SURE_RISE = f32(6.4)
_LEAST_SWING_LIFT = f32(1.8)  # m/s²
_MOST_SWING_THRUST = f32(15.3)  # m/s²
_MEAN_LIFT = f32(11)  # m/s², by which tilt is taken to become acceleration
_FOLLOW_THROUGH = f32(0.8)
_STEEPEST_SWING = f32(2.1)
_LEAST_UPRIGHT = f32(0.3)

# How cheaply lining up may miss its end position, velocity and acceleration, against the integral of squared jerk.
_POSITION_SLACK = f32(0.0002)  # s⁵
_VELOCITY_SLACK = f32(0.012)  # s³
_ACCELERATION_SLACK = f32(3.6e-05)  # s
_SETTLING = f32(0.026)  # s before the strike by which the tilt should be done
_TILT_HORIZON = f32(0.025)  # s, at least

_STIFFNESS = f32(6)  # 1/s²
_DAMPING = f32(3.5)  # 1/s
_LONGEST_PULL = f32(2)  # m: a post farther off than this pulls no harder
_SHUN_STIFFNESS = f32(28)  # 1/s²
_FORESIGHT = f32(0.75)  # s

_NET_MARGIN = f32(0.25)  # m
_FLOOR_MARGIN = f32(0.5)  # m
_NET_BRAKING = f32(5.4)  # m/s²
_FLOOR_BRAKING = f32(3.4)  # m/s²
_BRAKING_DELAY = f32(0.23)  # s
_FLOOR_DELAY = f32(0.14)  # s
_BRAKING_GAIN = f32(4.5)  # 1/s


@subroutine
def swing(drone: Drone, thrust: Thrust, strike: Strike) -> Vec3:
    """Planned afresh each tick. The tilt lines the drone up, and the throttle supplies the rest of the speed."""
    normal = strike.normal
    lean, arrival_velocity = _line_up(drone, thrust, strike)
    climb = (strike.speed - dot(arrival_velocity, normal)) / max(normal.z, _LEAST_UPRIGHT)
    lift = max(_rise(drone, strike, climb) + GRAVITY + _DRAG * drone.velocity.z, _LEAST_SWING_LIFT)
    axis = (_STEEPEST_SWING / max(_STEEPEST_SWING, norm(lean))) * lean + Vec3(ZERO, ZERO, ONE)
    return min(lift, _MOST_SWING_THRUST / norm(axis)) * axis


@inline
def _rise(drone: Drone, strike: Strike, climb: f32) -> f32:
    """The upward acceleration: to the bottom of the backswing, then evenly up to meet the ball at `climb` m/s."""
    horizon = max(strike.seconds - _SWING_SECONDS, _SWING_HORIZON)
    left = strike.seconds - horizon  # of the swing, where the drone joins it
    speed = climb * (ONE - left / _SWING_SECONDS)
    way = strike.position.z - drone.position.z - HALF * (speed + climb) * left
    # The start of the cubic that covers `way` and ends at `speed`.
    tracking = (f32(6) * way / horizon - f32(4) * drone.velocity.z - TWO * speed) / horizon
    # Speed matters more than height, so it sinks only while it can still make the speed up.
    needed = (climb - drone.velocity.z) / max(strike.seconds, _SPEED_HORIZON)
    return max(tracking, needed - _SINKING * max(ZERO, _SURE_RISE - needed))


@inline
def _line_up(drone: Drone, thrust: Thrust, strike: Strike) -> tuple[Vec3, Vec3]:
    """The least-jerk level path that ends under the ball with the racket's lean: its first lean and last velocity."""
    # A command takes hold only after the lag, so the path begins where the drone will be by then.
    gain = TILT_LAG * (thrust.size * thrust.axis - _DRAG * drone.velocity)
    position, velocity = drone.position + TILT_LAG * (drone.velocity + HALF * gain), drone.velocity + gain
    lean = _lean(thrust.settled_axis)
    t = max(strike.seconds - TILT_LAG - _SETTLING, _TILT_HORIZON)

    # By how much it would miss with no jerk at all.
    coasting = velocity + t * (_MEAN_LIFT * lean - _DRAG * velocity)
    wanted_velocity = _level((_FOLLOW_THROUGH * strike.speed) * strike.normal)
    misses = (
        _level(strike.position - position - (HALF * t) * (velocity + coasting)),
        wanted_velocity - _level(coasting),
        _MEAN_LIFT * (_lean(strike.normal) - lean),
    )
    a, b, c = _inverse_gramian(t)
    jerk = _combine((HALF * t * t) * a + t * b + c, misses)
    return lean + (RESPONSE / _MEAN_LIFT) * jerk, wanted_velocity - _VELOCITY_SLACK * _combine(b, misses)


@inline
def _inverse_gramian(t: f32) -> tuple[Vec3, Vec3, Vec3]:
    """Of a triple integrator over `t`, by rows. The slack on its diagonal keeps it finite as the time runs out."""
    t2, t3 = t * t, t * t * t
    a = Vec3(t2 * t3 / f32(20) + _POSITION_SLACK, t2 * t2 / f32(8), t3 / f32(6))
    b = Vec3(a.y, t3 / f32(3) + _VELOCITY_SLACK, HALF * t2)
    c = Vec3(a.z, b.z, t + _ACCELERATION_SLACK)
    scale = ONE / dot(a, cross(b, c))
    return scale * cross(b, c), scale * cross(c, a), scale * cross(a, b)


@inline
def _combine(weights: Vec3, vectors: tuple[Vec3, Vec3, Vec3]) -> Vec3:
    return weights.x * vectors[0] + weights.y * vectors[1] + weights.z * vectors[2]


@inline
def _lean(axis: Vec3) -> Vec3:
    """How far the axis goes sideways for each unit that it goes up."""
    return (ONE / max(axis.z, _LEAST_UPRIGHT)) * _level(axis)


@inline
def _level(v: Vec3) -> Vec3:
    return Vec3(v.x, v.y, ZERO)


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
    return -_BRAKING_GAIN * (speed + root(TWO * deceleration * max(room, ZERO)))
