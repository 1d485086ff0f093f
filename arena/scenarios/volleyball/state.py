"""The state of a rally. Each team is stored in its own frame, so swapping the seats mirrors a game exactly."""

from typing import NamedTuple

import numpy as np

from arena.physics.compiler import inline
from arena.physics.lanes import Block, get3, set3
from arena.physics.quadrotor import DRONE, GRAVITY, SUBSTEP, vehicle
from arena.physics.vector import HALF, ONE, ZERO, Quat, Vec3, f32
from arena.scenarios.kernels import Packed
from arena.scenarios.volleyball.court import COURTS, MAX_TOUCHES

_MASS = 1.52  # kg
_INERTIA = (0.0347563, 0.0458929, 0.0977)
_DAMPING = 0.2  # 1/s

IRIS = vehicle(
    mass=_MASS,
    inertia=_INERTIA,
    rotors=((0.22, -0.13, -0.016), (-0.20, 0.13, -0.016), (0.22, 0.13, 0.016), (-0.20, -0.13, 0.016)),
    max_thrust=6.0032,
    motor_lag=0.036,
    max_rates=(np.pi, np.pi, np.pi),
    rate_gain=(0.52 / _INERTIA[0], 0.52 / _INERTIA[1], 0.025 / _INERTIA[2]),
    linear_drag=(_DAMPING * _MASS, _DAMPING * _MASS, _DAMPING * _MASS),
    spin_damping=_DAMPING,
)

UNDECIDED = -1
UNTOUCHED = f32(-1)

RALLY = np.dtype(
    [
        ("ball_position", "f4", (3,)),  # in seat 0's frame
        ("ball_velocity", "f4", (3,)),
        ("substeps", "i4"),  # since the rally began
        ("server", "i4"),  # a seat
        ("holder", "i4"),  # the seat in possession
        ("last_toucher", "i4"),  # a seat
        ("possession_began", "f4"),  # s
        ("touches", "i4"),  # in this possession
        ("touched_at", "f4", (max(COURTS),)),  # s, by the holder's drone, or UNTOUCHED
        ("crossings", "i4"),
        ("winner", "i4"),  # a seat, DRAW or UNDECIDED
        ("culprit", "i4"),  # the loser's drone at fault, or NOBODY
        ("needs_referee", "i4"),  # something may happen in this substep
        # By seat, for metrics and rewards:
        ("touches_made", "i4", (2,)),
        ("touches_this_tick", "i4", (2,)),
        ("attacks", "i4", (2, MAX_TOUCHES)),  # by the number of touches, less one
        ("fastest_shot", "f4", (2,)),
    ]
)


def state_dtype(team_size: int) -> np.dtype[np.void]:
    return np.dtype([("rally", RALLY), ("drones", DRONE, (2, team_size))])


class Setup(NamedTuple):
    """The settings, as kernels take them."""

    half_length: f32
    half_width: f32
    toss_height: f32
    serving_drone: int
    direct_rotors: bool


@inline
def read_setup(setups: Packed) -> Setup:
    """Read from memory, the settings would slow the loops over lanes, which might be writing there."""
    setup = setups[0]
    return Setup(setup.half_length, setup.half_width, setup.toss_height, setup.serving_drone, setup.direct_rotors)


class Ball(NamedTuple):
    position: Vec3
    velocity: Vec3


@inline
def get_ball(rally: Block, lane: int) -> Ball:
    return Ball(get3(rally.ball_position, lane), get3(rally.ball_velocity, lane))


@inline
def set_ball(rally: Block, lane: int, ball: Ball) -> None:
    set3(rally.ball_position, lane, ball.position)
    set3(rally.ball_velocity, lane, ball.velocity)


@inline
def coast(ball: Ball, seconds: f32) -> Ball:
    """The exact parabola."""
    gain = Vec3(ZERO, ZERO, -GRAVITY * seconds)
    return Ball(ball.position + seconds * (ball.velocity + HALF * gain), ball.velocity + gain)


@inline
def reframe(v: Vec3, seat: int) -> Vec3:
    """Between seat 0's frame and that seat's, in either direction."""
    sign = ONE if seat == 0 else -ONE
    return Vec3(sign * v.x, sign * v.y, v.z)


@inline
def reframe_ball(ball: Ball, seat: int) -> Ball:
    return Ball(reframe(ball.position, seat), reframe(ball.velocity, seat))


@inline
def reframe_attitude(attitude: Quat, seat: int) -> Quat:
    return attitude if seat == 0 else Quat(-attitude.z, -attitude.y, attitude.x, attitude.w)


@inline
def clock(rally: Block, lane: int, fraction: f32) -> f32:
    """Seconds since the rally began, at this fraction of the coming substep."""
    return (f32(rally.substeps[lane]) + fraction) * SUBSTEP


@inline
def may_touch(rally: Block, lane: int, seat: int, drone: int, setup: Setup) -> bool:
    turn = (rally.holder[lane] == seat) & (rally.touches[lane] < MAX_TOUCHES)
    eligible = (rally.crossings[lane] > 0) | (drone == setup.serving_drone)
    return bool(turn & eligible & (rally.touched_at[drone, lane] == UNTOUCHED))
