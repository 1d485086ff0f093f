"""A rigid quadrotor with a body-rate loop, four lagging rotors and drag. Body x is forward, y left and z up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.physics.compiler import inline
from arena.physics.lanes import Block, get3, get4, set3, set4
from arena.physics.vector import (
    HALF,
    ONE,
    ZERO,
    Quat,
    Vec3,
    Vec4,
    clip,
    cross,
    dot4,
    f32,
    norm,
    per_axis,
    rotate,
    turned,
    unrotate,
    vec3,
)

GRAVITY = f32(9.81)  # m/s²
SUBSTEPS = 4  # per tick
SUBSTEP = f32(0.005)  # s
_MAX_MAGNITUDE = 2000  # in SI units: far beyond play, and far short of overflow
_MAX_SPEED, _MAX_RATE, _MAX_THRUST = 100, 50, 20  # m/s, rad/s and N, within which a substep is stable

DRONE = np.dtype(
    [
        ("position", "f4", (3,)),  # m
        ("attitude", "f4", (4,)),  # quaternion (w, x, y, z), body to world
        ("velocity", "f4", (3,)),  # m/s, world frame
        ("body_rates", "f4", (3,)),  # rad/s, body frame
        ("rotor_thrust", "f4", (4,)),  # N
        ("command", "f4", (4,)),  # the action being flown, each in [-1, 1]
    ]
)

Triple = tuple[float, float, float]


class Vehicle(NamedTuple):
    """A quadrotor's numbers in the form that the kernels use. Make one with `vehicle`."""

    mass: f32
    inertia: Vec3
    inverse_inertia: Vec3
    max_thrust: f32
    motor_response: f32  # the share of a rotor's error that one substep removes
    max_rates: Vec3
    rate_gain: Vec3
    linear_drag: Vec3
    quadratic_drag: f32
    spin_damping: f32
    effect: tuple[Vec4, ...]  # rotor thrusts to collective thrust and the three torques, by rows
    mixer: tuple[Vec4, ...]  # its inverse


def vehicle(
    *,
    mass: float,  # kg
    inertia: Triple,  # kg·m²
    rotors: Sequence[Triple],  # each x and y in m, and the yaw torque per thrust in m
    max_thrust: float,  # N per rotor
    motor_lag: float,  # s
    max_rates: Triple,  # rad/s
    rate_gain: Triple,  # 1/s
    linear_drag: Triple,  # N·s/m, body axes
    quadratic_drag: float = 0,  # N·s²/m²
    spin_damping: float = 0,  # 1/s
) -> Vehicle:
    effect = np.array([(1, y, -x, yaw) for x, y, yaw in rotors]).T
    return Vehicle(
        mass=f32(mass),
        inertia=vec3(*inertia),
        inverse_inertia=vec3(*(1 / moment for moment in inertia)),
        max_thrust=f32(max_thrust),
        motor_response=f32(1 - math.exp(-float(SUBSTEP) / motor_lag)),
        max_rates=vec3(*max_rates),
        rate_gain=vec3(*rate_gain),
        linear_drag=vec3(*linear_drag),
        quadratic_drag=f32(quadratic_drag),
        spin_damping=f32(spin_damping),
        effect=tuple(Vec4(*row) for row in effect.astype(f32)),
        mixer=tuple(Vec4(*row) for row in np.linalg.inv(effect).astype(f32)),
    )


@inline
def rebuilt(craft: Vehicle, mass: f32, inertia: f32, drag: f32, motor_response: f32) -> Vehicle:
    """The vehicle with other motors, and its mass, inertia and drag multiplied by these factors."""
    return Vehicle(
        mass * craft.mass,
        inertia * craft.inertia,
        (ONE / inertia) * craft.inverse_inertia,
        craft.max_thrust,
        motor_response,
        craft.max_rates,
        craft.rate_gain,
        drag * craft.linear_drag,
        drag * craft.quadratic_drag,
        craft.spin_damping,
        craft.effect,
        craft.mixer,
    )


def is_moderate(*arrays: NDArray[np.float32]) -> bool:
    return all((abs(values) < _MAX_MAGNITUDE).all() for values in arrays)


def flight_conditions(drones: NDArray[np.void]) -> list[tuple[ArrayLike, str]]:
    """What must be true of DRONE records for them to be flown, and each rule in words."""
    return [
        (is_moderate(np.ascontiguousarray(drones).view(f32)), "a drone is too far away"),
        (abs(drones["velocity"]) <= _MAX_SPEED, f"no velocity may be over {_MAX_SPEED} m/s on an axis"),
        (abs(drones["body_rates"]) <= _MAX_RATE, f"no body rate may be over {_MAX_RATE} rad/s"),
        (abs(drones["rotor_thrust"]) <= _MAX_THRUST, f"no rotor's thrust may be over {_MAX_THRUST} N"),
        (abs((drones["attitude"] ** 2).sum(axis=-1) - 1) < 0.02, "an attitude must be a quaternion of length 1"),
    ]


@inline
def place(craft: Vehicle, drone: Block, lane: int, position: Vec3) -> None:
    """Level and at rest, facing +x, with the rotors holding a hover."""
    still = Vec3(ZERO, ZERO, ZERO)
    set3(drone.position, lane, position)
    set4(drone.attitude, lane, Quat(ONE, ZERO, ZERO, ZERO))
    set3(drone.velocity, lane, still)
    set3(drone.body_rates, lane, still)
    set4(drone.rotor_thrust, lane, _product(craft.mixer, Vec4(craft.mass * GRAVITY, ZERO, ZERO, ZERO)))
    set4(drone.command, lane, Vec4(ZERO, ZERO, ZERO, ZERO))


@inline
def fly(craft: Vehicle, drone: Block, lane: int, direct_rotors: bool) -> None:
    """One substep. The command is (throttle, roll, pitch, yaw) or, with `direct_rotors`, a throttle for each rotor."""
    command = get4(drone.command, lane)
    if direct_rotors:
        wanted = (HALF * craft.max_thrust) * (command + Vec4(ONE, ONE, ONE, ONE))
    else:
        wanted = rate_loop(craft, command, get3(drone.body_rates, lane))
    spool(craft, drone, lane, wanted)
    push(craft, drone, lane, force_on(craft, drone, lane))
    spin(craft, drone, lane)
    turn(drone, lane)


# The stages of a substep, in their order.


@inline
def spool(craft: Vehicle, drone: Block, lane: int, wanted: Vec4) -> None:
    """Bring the rotors nearer to the `wanted` thrusts."""
    thrust = get4(drone.rotor_thrust, lane)
    set4(drone.rotor_thrust, lane, thrust + craft.motor_response * (wanted - thrust))


@inline
def force_on(craft: Vehicle, drone: Block, lane: int) -> Vec3:
    return body_force(craft, get4(drone.attitude, lane), get3(drone.velocity, lane), get4(drone.rotor_thrust, lane))


@inline
def push(craft: Vehicle, drone: Block, lane: int, force: Vec3) -> None:
    """Move the drone under gravity and this `body_force`."""
    acceleration = (ONE / craft.mass) * rotate(get4(drone.attitude, lane), force) - Vec3(ZERO, ZERO, GRAVITY)
    velocity = get3(drone.velocity, lane) + SUBSTEP * acceleration
    set3(drone.velocity, lane, velocity)
    set3(drone.position, lane, get3(drone.position, lane) + SUBSTEP * velocity)


@inline
def spin(craft: Vehicle, drone: Block, lane: int) -> None:
    """Change the body rates by the rotors' torque."""
    _, roll, pitch, yaw = _product(craft.effect, get4(drone.rotor_thrust, lane))
    rates = get3(drone.body_rates, lane)
    torque = Vec3(roll, pitch, yaw) - _gyroscopic(craft, rates)
    change = per_axis(craft.inverse_inertia, torque) - craft.spin_damping * rates
    set3(drone.body_rates, lane, rates + SUBSTEP * change)


@inline
def turn(drone: Block, lane: int) -> None:
    set4(drone.attitude, lane, turned(get4(drone.attitude, lane), SUBSTEP * get3(drone.body_rates, lane)))


@inline
def body_force(craft: Vehicle, attitude: Quat, velocity: Vec3, thrust: Vec4) -> Vec3:
    """Thrust and drag, in the body's axes."""
    airflow = unrotate(attitude, velocity)
    force = Vec3(ZERO, ZERO, dot4(craft.effect[0], thrust)) - per_axis(craft.linear_drag, airflow)
    return force - (craft.quadratic_drag * norm(airflow)) * airflow if craft.quadratic_drag else force


@inline
def position_at(drone: Block, lane: int, fraction: f32) -> Vec3:
    """Where the drone was at this fraction of the substep that it has just flown."""
    return get3(drone.position, lane) + ((fraction - ONE) * SUBSTEP) * get3(drone.velocity, lane)


@inline
def attitude_at(drone: Block, lane: int, fraction: f32) -> Quat:
    return turned(get4(drone.attitude, lane), ((fraction - ONE) * SUBSTEP) * get3(drone.body_rates, lane))


@inline
def rate_loop(craft: Vehicle, sticks: Vec4, rates: Vec3) -> Vec4:
    """The rotor thrusts that the sticks ask for, as far as the rotors can give them."""
    throttle, roll, pitch, yaw = sticks
    error = per_axis(craft.max_rates, Vec3(roll, pitch, yaw)) - rates
    torque = per_axis(per_axis(craft.inertia, craft.rate_gain), error) + _gyroscopic(craft, rates)
    collective = (f32(2) * craft.max_thrust) * (throttle + ONE)
    a, b, c, d = _product(craft.mixer, Vec4(collective, torque.x, torque.y, torque.z))
    top = craft.max_thrust
    return Vec4(clip(a, ZERO, top), clip(b, ZERO, top), clip(c, ZERO, top), clip(d, ZERO, top))


@inline
def _gyroscopic(craft: Vehicle, rates: Vec3) -> Vec3:
    return cross(rates, per_axis(craft.inertia, rates))


@inline
def _product(matrix: tuple[Vec4, ...], v: Vec4) -> Vec4:
    return Vec4(dot4(matrix[0], v), dot4(matrix[1], v), dot4(matrix[2], v), dot4(matrix[3], v))
