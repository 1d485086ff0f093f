"""How the hitter flies to its strike. The thrust that it wants is an acceleration, in the court's axes."""

from typing import TypeAlias

from arena.physics.compiler import inline, subroutine
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, cross, dot, f32, norm
from arena.scenarios.volleyball.house.pilot import LEAST_LIFT, MOST_LEAN, MOST_THRUST, RESPONSE, TILT_LAG, Thrust, level
from arena.scenarios.volleyball.house.shots import Strike
from arena.scenarios.volleyball.house.situation import Drone
from arena.scenarios.volleyball.state import IRIS

_Matrix: TypeAlias = tuple[Vec3, Vec3, Vec3]  # by rows

_DRAG = IRIS.linear_drag.x / IRIS.mass  # 1/s
_LEAST_UPRIGHT = f32(0.3)  # the least z of a unit axis that is divided by

_RISE_SECONDS = f32(0.56)  # from rest at the bottom of the backswing to the ball
_HEIGHT_HORIZON = f32(0.73)  # s, at least, in which to mend an error of height
_SPEED_HORIZON = f32(0.1)  # s, likewise for the rate of climb
_HARDEST_RISE = f32(6.4)  # m/s²: when the climb needs this much, there is no more backswing
_BACKSWING_GAIN = f32(4.3)  # m/s² that it may sink for each m/s² in hand

_MEAN_LIFT = f32(11)  # m/s² during a swing, by which a lean becomes an acceleration
_SETTLING = f32(0.026)  # s before the strike by which the tilt should be done
_TILT_HORIZON = f32(0.025)  # s, at least
# How cheaply lining up may miss each of its end conditions, against the integral of its squared jerk.
_POSITION_SLACK = f32(2e-4)  # s⁵
_VELOCITY_SLACK = f32(1.2e-2)  # s³
_ACCELERATION_SLACK = f32(3.6e-5)  # s


@subroutine
def swing(drone: Drone, thrust: Thrust, strike: Strike) -> Vec3:
    """Planned afresh each tick. The tilt lines the drone up, and the throttle supplies the rest of the speed."""
    lean, end_velocity = _line_up(drone, thrust, strike)
    climb = (strike.speed - dot(end_velocity, strike.normal)) / max(strike.normal.z, _LEAST_UPRIGHT)
    lift = max(_rise(drone, strike, climb) + GRAVITY + _DRAG * drone.velocity.z, LEAST_LIFT)
    # When thrust runs short, it is lift that gives way: the racket's angle matters more than its speed.
    axis = (MOST_LEAN / max(MOST_LEAN, norm(lean))) * lean + Vec3(ZERO, ZERO, ONE)
    return min(lift, MOST_THRUST / norm(axis)) * axis


@inline
def _rise(drone: Drone, strike: Strike, climb: f32) -> f32:
    """The upward acceleration: to the bottom of the backswing, then evenly up to meet the ball at `climb` m/s."""
    horizon = max(strike.seconds - _RISE_SECONDS, _HEIGHT_HORIZON)
    left = strike.seconds - horizon  # of the rise, at the horizon; negative in the follow-through
    speed = climb * (ONE - left / _RISE_SECONDS)
    way = strike.position.z - drone.position.z - HALF * (speed + climb) * left
    # The start of the cubic that covers `way` and ends at `speed`.
    tracking = (f32(6) * way / horizon - f32(4) * drone.velocity.z - TWO * speed) / horizon
    # Speed matters more than height, so the drone sinks only while it can still make the speed up.
    needed = (climb - drone.velocity.z) / max(strike.seconds, _SPEED_HORIZON)
    return max(tracking, needed - _BACKSWING_GAIN * max(ZERO, _HARDEST_RISE - needed))


@inline
def _line_up(drone: Drone, thrust: Thrust, strike: Strike) -> tuple[Vec3, Vec3]:
    """The lean to ask for now, and the end velocity, of the least-jerk level path to the strike."""
    # A command takes hold only after the lag, so the path begins where the drone will be by then.
    gain = TILT_LAG * (thrust.size * thrust.axis - _DRAG * drone.velocity)
    position, velocity = drone.position + TILT_LAG * (drone.velocity + HALF * gain), drone.velocity + gain
    lean = _lean(thrust.settled_axis)
    t = max(strike.seconds - TILT_LAG - _SETTLING, _TILT_HORIZON)

    wanted_velocity = level(strike.speed * strike.normal)
    jerkless_velocity = velocity + t * (_MEAN_LIFT * lean - _DRAG * velocity)
    jerkless_misses = (
        level(strike.position - position - (HALF * t) * (velocity + jerkless_velocity)),
        wanted_velocity - level(jerkless_velocity),
        _MEAN_LIFT * (_lean(strike.normal) - lean),
    )
    a, b, c = _inverse_gramian(t)
    jerk = _combine((HALF * t * t) * a + t * b + c, jerkless_misses)
    return lean + (RESPONSE / _MEAN_LIFT) * jerk, wanted_velocity - _VELOCITY_SLACK * _combine(b, jerkless_misses)


@inline
def _inverse_gramian(t: f32) -> _Matrix:
    """Of a triple integrator over `t` seconds. The slack on its diagonal keeps the jerk finite as time runs out."""
    t2, t3 = t * t, t * t * t
    a = Vec3(t2 * t3 / f32(20) + _POSITION_SLACK, t2 * t2 / f32(8), t3 / f32(6))
    b = Vec3(a.y, t3 / f32(3) + _VELOCITY_SLACK, HALF * t2)
    c = Vec3(a.z, b.z, t + _ACCELERATION_SLACK)
    scale = ONE / dot(a, cross(b, c))
    return scale * cross(b, c), scale * cross(c, a), scale * cross(a, b)


@inline
def _combine(weights: Vec3, rows: _Matrix) -> Vec3:
    return weights.x * rows[0] + weights.y * rows[1] + weights.z * rows[2]


@inline
def _lean(axis: Vec3) -> Vec3:
    """How far the axis goes sideways for each unit that it goes up."""
    return (ONE / max(axis.z, _LEAST_UPRIGHT)) * level(axis)
