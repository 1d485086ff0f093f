"""What is to be planned, and the room in which that is done."""

from typing import NamedTuple

import numpy as np

from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block
from arena.physics.vector import ZERO, Vec3, f32
from arena.scenarios.racing.house.course import pose_of, to_world
from arena.scenarios.racing.house.curve import PIECE, SAMPLES, SHAPES, Motion, weigh
from arena.scenarios.racing.house.flat import Values, read
from arena.scenarios.racing.house.mind import ACCELERATION, CROSSING, GATE, JERK, LEG_VECTORS, LEGS, PLAN_SIZE, VELOCITY
from arena.scenarios.racing.house.telemetry import Build

_ROW = SAMPLES + 1  # a sample to spare, so that loops over neighbours fill whole vector registers

# Nothing in it carries over from one plan to the next. A slope is that of the cost, by what the name says.
DESK = np.dtype(
    [
        # The plan:
        ("route", GATE, (LEGS,)),  # where each leg ends
        ("excess", "f4"),  # as a PLAN's
        *((name, "f4", (PLAN_SIZE,)) for name in ("values", "slopes", "trial", "trial_slopes")),
        *((name, "f4", (PLAN_SIZE,)) for name in ("way", "next_way", "change")),
        ("inverse", "f4", (PLAN_SIZE, PLAN_SIZE)),  # an estimate of the inverse Hessian
        # One leg:
        ("piece", PIECE),
        ("weights", "f4", (3 * SHAPES,)),
        ("weight_slopes", "f4", (3 * SHAPES + 3,)),  # and last, the slope by a shift of the whole leg
        # Its samples:
        *((name, "f4", (3, _ROW)) for name in ("point", "velocity", "acceleration", "axis", "twist")),
        *((name, "f4", (_ROW,)) for name in ("thrust", "speed", "penalty", "haste", "along", "out")),
        ("shares", "f4", (3 * SHAPES, SAMPLES)),  # of `weight_slopes`
    ]
)


class Task(NamedTuple):
    start: Motion
    legs: int
    gates: int  # one fewer than the legs, if there is a waypoint
    build: Build
    thrust: f32  # m/s², the most to plan with
    turn_rate: f32  # rad/s
    top_speed: f32  # m/s
    exit_speed: f32  # m/s through the last gate; 0 if that is the finish
    low: Vec3  # the box to stay in
    high: Vec3
    window: f32  # m from a gate's middle within which the path must stay
    window_weight: f32  # s/m²
    lane: f32  # as in TRAFFIC
    side: Vec3


@inline
def duration_of(values: Values, leg: int) -> f32:
    return read(values, leg * LEG_VECTORS + CROSSING).x


@subroutine
def take_up(desk: Block, values: Values, leg: int, start: Motion) -> Motion:
    """Put a leg's weights on the desk, and return the motion at its end."""
    first, gate = leg * LEG_VECTORS, pose_of(desk.route[leg])
    duration, left, up = read(values, first + CROSSING)
    position, velocity = gate.centre + to_world(gate, Vec3(ZERO, left, up)), read(values, first + VELOCITY)
    end = Motion(position, velocity, read(values, first + ACCELERATION), read(values, first + JERK))
    weigh(desk.weights, start, end, duration)
    return end
