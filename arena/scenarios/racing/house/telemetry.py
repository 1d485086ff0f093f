"""A pilot's own drone: how it is moving, and how heavy and draggy it feels."""

from typing import NamedTuple

from arena.physics.compiler import subroutine
from arena.physics.lanes import Block
from arena.physics.quadrotor import GRAVITY, SUBSTEP, SUBSTEPS, body_force, rate_loop
from arena.physics.vector import ONE, ZERO, Quat, Vec3, Vec4, clip, cross, dot4, f32, rotate
from arena.scenarios.kernels import put
from arena.scenarios.racing.fields import TELEMETRY
from arena.scenarios.racing.house.curve import Motion
from arena.scenarios.racing.house.flat import Values, read3, read4
from arena.scenarios.racing.state import RACER
from arena.spec import Spec

TICK = f32(SUBSTEPS) * SUBSTEP
FULL_THRUST = f32(4) * RACER.max_thrust / RACER.mass  # m/s²
UP = Vec3(ZERO, ZERO, ONE)

_COLUMNS = Spec(TELEMETRY, 1, (), float(TICK)).columns  # every mode's observation begins with these
_ATTITUDE, _VELOCITY, _RATES, _FELT, _STICKS, _PASSED, _RACING = (
    _COLUMNS[name].start
    for name in ("attitude", "velocity", "body_rates", "acceleration", "last_action", "gates_passed", "racing")
)
_RESPONSE = f32(1 - (1 - float(RACER.motor_response)) ** SUBSTEPS)  # of a rotor, in a tick
_LINEAR_DRAG, _QUADRATIC_DRAG = RACER.linear_drag.x / RACER.mass, RACER.quadratic_drag / RACER.mass
_AXIAL_DRAG = RACER.linear_drag.z / RACER.mass - _LINEAR_DRAG
_NO_THRUST = Vec4(ZERO, ZERO, ZERO, ZERO)
_MASS_PRIOR, _DRAG_PRIOR = f32(100), f32(0.01)  # (m/s²)²: what the first assumptions weigh


class Drone(NamedTuple):
    attitude: Quat
    velocity: Vec3
    rates: Vec3
    felt: Vec3  # by the accelerometer
    sticks: Vec4
    passed: int
    racing: bool


class Build(NamedTuple):
    """The vehicle, per kilogram."""

    full_thrust: f32  # m/s²
    linear_drag: f32  # 1/s
    axial_drag: f32  # 1/s more, along the thrust
    quadratic_drag: f32  # 1/m


@subroutine
def read_drone(row: Values) -> Drone:
    motion = read4(row, _ATTITUDE), read3(row, _VELOCITY), read3(row, _RATES), read3(row, _FELT)
    return Drone(*motion, read4(row, _STICKS), int(row[_PASSED]), bool(row[_RACING] > ZERO))


@subroutine
def present_motion(drone: Drone, position: Vec3) -> Motion:
    acceleration = rotate(drone.attitude, drone.felt) - GRAVITY * UP
    return Motion(position, drone.velocity, acceleration, rotate(drone.attitude, cross(drone.rates, drone.felt)))


@subroutine
def sense(feel: Block, drone: Drone, assumed_lightness: f32) -> Build:
    """Compare the accelerometer with the vehicle's design, by least squares over the heat so far."""
    drag = (ONE / RACER.mass) * body_force(RACER, drone.attitude, drone.velocity, _NO_THRUST)
    first = not feel.dragginess[1]
    if first:
        feel.lightness[0], feel.lightness[1] = _MASS_PRIOR * assumed_lightness, _MASS_PRIOR
        feel.dragginess[0] = feel.dragginess[1] = _DRAG_PRIOR
    feel.dragginess[0] += drone.felt.x * drag.x + drone.felt.y * drag.y  # the rotors do not push along these axes
    feel.dragginess[1] += drag.x * drag.x + drag.y * drag.y
    dragginess = clip(feel.dragginess[0] / feel.dragginess[1], ZERO, f32(16))

    thrust, rotors = drone.felt.z - dragginess * drag.z, read4(feel.rotors, 0)
    if first:
        rotors = (thrust * RACER.mass / f32(4)) * Vec4(ONE, ONE, ONE, ONE)
    else:
        rotors = rotors + _RESPONSE * (rate_loop(RACER, drone.sticks, drone.rates) - rotors)
        designed = dot4(RACER.effect[0], rotors) / RACER.mass
        feel.lightness[0] += thrust * designed
        feel.lightness[1] += designed * designed
    put(feel.rotors, 0, rotors)
    full_thrust = clip(feel.lightness[0] / feel.lightness[1], f32(0.25), f32(4)) * FULL_THRUST
    return Build(full_thrust, dragginess * _LINEAR_DRAG, dragginess * _AXIAL_DRAG, dragginess * _QUADRATIC_DRAG)
