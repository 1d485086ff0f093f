"""From the thrust that a drone wants to the sticks, or rotor commands, that bring it about."""

from typing import NamedTuple

from arena.physics.compiler import inline
from arena.physics.quadrotor import SUBSTEP, rate_loop
from arena.physics.vector import ONE, TWO, ZERO, Vec3, Vec4, clip, dot, dot4, f32, norm, root, rotate, unrotate
from arena.scenarios.volleyball.house.situation import Drone
from arena.scenarios.volleyball.state import IRIS

RESPONSE = f32(0.06)  # s in which the pilot means to turn to the wanted thrust
TILT_LAG = TWO / (IRIS.rate_gain.x + IRIS.rate_gain.y)  # s by which the attitude trails the sticks
# Short of either end of the rotors' range, where they could not turn the drone.
MOST_THRUST = f32(15.5)  # m/s²
LEAST_LIFT = f32(2)  # m/s²
MOST_LEAN = f32(1.5)  # the tangent of the steepest tilt

_MOST_LIFT = f32(15)  # m/s², which leaves some thrust to steer with
_FULL_THRUST = f32(4) * IRIS.max_thrust / IRIS.mass  # m/s²
_MOTOR_LAG = SUBSTEP / IRIS.motor_response  # s


class Thrust(NamedTuple):
    size: f32  # m/s²
    axis: Vec3  # in the court's axes
    settled_axis: Vec3  # where the axis would come to rest if the sticks were centred now


@inline
def present_thrust(drone: Drone) -> Thrust:
    collective, roll, pitch, _ = IRIS.effect
    rates, rotors = drone.body_rates, drone.rotor_thrust
    # The turn still to come from the present rates and torques, which the rate loop takes time to undo.
    rolled = (rates.x + _MOTOR_LAG * IRIS.inverse_inertia.x * dot4(roll, rotors)) / IRIS.rate_gain.x
    pitched = (rates.y + _MOTOR_LAG * IRIS.inverse_inertia.y * dot4(pitch, rotors)) / IRIS.rate_gain.y
    settled = Vec3(pitched, -rolled, ONE)
    return Thrust(
        dot4(collective, rotors) / IRIS.mass,
        rotate(drone.attitude, Vec3(ZERO, ZERO, ONE)),
        rotate(drone.attitude, (ONE / norm(settled)) * settled),
    )


@inline
def command(drone: Drone, thrust: Thrust, wanted: Vec3, direct_rotors: bool) -> Vec4:
    """The drone's action. Heading does not matter to a round racket, so the yaw stick stays centred."""
    wanted = _flyable(wanted)
    turn = unrotate(drone.attitude, (ONE / norm(wanted)) * wanted - thrust.settled_axis)
    roll, pitch = -turn.y / (RESPONSE * IRIS.max_rates.x), turn.x / (RESPONSE * IRIS.max_rates.y)
    size = clip(dot(wanted, thrust.settled_axis), LEAST_LIFT, MOST_THRUST)
    sticks = Vec4(TWO / _FULL_THRUST * size - ONE, clip(roll, -ONE, ONE), clip(pitch, -ONE, ONE), ZERO)
    if direct_rotors:
        return (TWO / IRIS.max_thrust) * rate_loop(IRIS, sticks, drone.body_rates) - Vec4(ONE, ONE, ONE, ONE)
    return sticks


@inline
def level(v: Vec3) -> Vec3:
    return Vec3(v.x, v.y, ZERO)


@inline
def _flyable(wanted: Vec3) -> Vec3:
    """Within the limits of thrust and tilt. Lift comes first."""
    lift = clip(wanted.z, LEAST_LIFT, _MOST_LIFT)
    spare = min(MOST_LEAN * lift, root(MOST_THRUST * MOST_THRUST - lift * lift))
    return (spare / max(spare, norm(level(wanted)))) * level(wanted) + Vec3(ZERO, ZERO, lift)
