"""From the motion that a pilot wants to the sticks that bring it about."""

from arena.physics.compiler import subroutine
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import ONE, TWO, ZERO, Vec3, Vec4, clip, cross, dot, f32, greater, norm, root, unrotate
from arena.scenarios.racing.house.curve import Motion
from arena.scenarios.racing.house.telemetry import UP, Build, Drone
from arena.scenarios.racing.state import RACER

LEAD = f32(0.06)  # s by which the body's rates trail the sticks

STIFFNESS, DAMPING = f32(15), f32(9)  # 1/s² and 1/s, of the position
_TILT_GAIN = f32(14.5)  # 1/s
_RATE_GAIN = f32(1.45)  # on top of the vehicle's own rate loop
_THROTTLE_LEAD = f32(0.9)  # as a share of LEAD
_YAW_DAMPING = f32(0.1)  # s
_LEAST_THROTTLE = f32(-0.9)  # idle rotors could not turn the drone
_LEAST_THRUST = f32(3)  # m/s²: any less has no direction worth following


@subroutine
def steer(drone: Drone, build: Build, now: Motion, soon: Motion, correction: Vec3, look: Vec3) -> Vec4:
    """The sticks that follow a path, whose motion is `now` and, LEAD later, `soon`.

    The `correction` is an acceleration to add. The nose turns toward `look`, the more keenly the longer that is.
    """
    thrust, spin = _demand(now, build)
    next_thrust, next_spin = _demand(soon, build)
    wanted = unrotate(drone.attitude, thrust + correction)

    tilt = cross(UP, wanted)
    tilt = (ONE / greater(norm(wanted if wanted.z > ZERO else tilt), _LEAST_THRUST)) * tilt
    rates = unrotate(drone.attitude, next_spin + _RATE_GAIN * spin) - _RATE_GAIN * drone.rates + _TILT_GAIN * tilt
    roll, pitch = rates.x / RACER.max_rates.x, rates.y / RACER.max_rates.y
    most = greater(greater(abs(roll), abs(pitch)), ONE)  # scaled down together, so that the axis stays

    size = wanted.z + _THROTTLE_LEAD * (norm(next_thrust) - norm(thrust))
    size += build.axial_drag * unrotate(drone.attitude, drone.velocity).z
    throttle = clip(TWO * size / build.full_thrust - ONE, _LEAST_THROTTLE, ONE)

    ahead, left, _ = unrotate(drone.attitude, look)
    turn = left if ahead > ZERO else root(ahead * ahead + left * left) * (-ONE if left < ZERO else ONE)
    return Vec4(throttle, roll / most, pitch / most, clip(turn - _YAW_DAMPING * drone.rates.z * norm(look), -ONE, ONE))


@subroutine
def _demand(motion: Motion, build: Build) -> tuple[Vec3, Vec3]:
    """The thrust that a motion takes, in m/s², and how fast that turns, in rad/s about the world's axes."""
    drag = build.linear_drag + build.quadratic_drag * norm(motion.velocity)
    thrust = motion.acceleration + drag * motion.velocity + GRAVITY * UP
    square = greater(dot(thrust, thrust), _LEAST_THRUST * _LEAST_THRUST)
    return thrust, (ONE / square) * cross(thrust, motion.jerk + drag * motion.acceleration)
