"""The state of a heat. Both drones fly in the world's frame, through the same gates."""

from typing import NamedTuple, TypeAlias

import numpy as np

from arena.physics.compiler import inline, macro
from arena.physics.lanes import Block, get3
from arena.physics.quadrotor import DRONE, SUBSTEPS, Vehicle, rebuilt, vehicle
from arena.physics.vector import Vec3, f32

MOTOR_LAG = 0.033  # s

RACER = vehicle(
    mass=0.752,
    inertia=(0.0025, 0.0021, 0.0043),
    rotors=((0.075, 0.1, 0.022), (0.075, -0.1, -0.022), (-0.075, 0.1, -0.022), (-0.075, -0.1, 0.022)),
    max_thrust=8.5,
    motor_lag=MOTOR_LAG,
    max_rates=(10, 10, 4),
    rate_gain=(16.6, 16.6, 5),
    linear_drag=(0.26, 0.26, 0.3),
    quadratic_drag=0.015,
)

_SUBSTEPS_A_SECOND = f32(200)
RACING, WITHDRAWN = 0, -1  # a run's `stop`, unless it is the Event that ended it

HEAT = np.dtype(
    [
        ("substeps", "i4"),  # since the start
        ("track", "i4"),  # which of the scenario's
        ("gate_count", "i4"),
        ("laps", "i4"),
        ("start", "f4", (3,)),
        ("start_heading", "f4", (2,)),
        ("low", "f4", (3,)),  # the bounds
        ("high", "f4", (3,)),
        ("excused", "i4"),  # the drones have touched with nobody at fault, and have not parted since
    ]
)

# What varies between heats lies in the drone's own record, or the flight would not vectorise. It comes first, or
# Numba would take the record for a subtype of DRONE, and warn of that.
_DRAWN = ("mass", "inertia", "drag", "motor_response")  # the first three multiply the vehicle's own
DRAWN_DRONE = np.dtype([*((name, "f4") for name in _DRAWN), *DRONE.descr])

GATE = np.dtype(
    [
        ("position", "f4", (3,)),
        ("heading", "f4", (2,)),  # the cosine and sine of its yaw
        ("planned_position", "f4", (3,)),  # what a seat is told until it knows better
        ("planned_heading", "f4", (2,)),
        ("known", "i4", (2,)),  # by seat
    ]
)

SIGHTING = np.dtype([("position", "f4", (3,)), ("heading", "f4", (2,)), ("known", "f4")])  # a gate as a seat is told

RUN = np.dtype(
    [
        ("stop", "i4"),
        ("stopped_at", "f4"),  # s
        ("next_gate", "i4"),  # from 0
        ("laps_done", "i4"),
        ("aim", "f4", (3,)),  # that gate's centre
        ("last_pass", "f4"),  # s
        ("closest", "f4"),  # m: the nearest that it has been to its next gate's centre
        # Where the camera took its last picture:
        ("shutter_position", "f4", (3,)),
        ("shutter_attitude", "f4", (4,)),
        ("shutter_gate", "i4"),
        # For metrics:
        ("ticks", "i4"),
        ("gate_speed_sum", "f4"),
        ("jerk_sum", "f4"),
        ("jerk_peak", "f4"),
        # The last tick, for rewards:
        ("raced", "i4"),
        ("gained", "f4"),  # m
        ("new_gates", "i4"),
        ("jerk", "f4"),
    ]
)

# One drone's flight through the tick that is being played. It is no part of the state.
TRACE = np.dtype(
    [
        ("path", "f4", (SUBSTEPS + 1, 3)),  # its position before and after each substep
        ("target", "f4", (3,)),  # its run's `aim` as the tick began
        ("origin", "f4", (3,)),  # where in this tick it began to race toward its present `aim`
        ("force", "f4", (3,)),  # N, in the body's axes: of the substep being flown
        ("middle", "f4", (3,)),  # a box around the path
        ("reach", "f4", (3,)),
        ("radius", "f4"),  # of a ball around that box
        ("near_edge", "i4"),  # it may have met the ground or the bounds
        ("near_gates", "i4"),  # how many gates it may have met
        ("last_near", "i4"),  # and the last of those
        ("passed_in", "i4"),  # the substep of its last pass: one is all that a substep can hold
        ("flagged", "i4"),  # something may have happened
    ]
)


def state_dtype(gates: int, gates_ahead: int, passes: int) -> np.dtype[np.void]:
    """The bounds, a run's `aim` and the `outlook` follow from the rest, and are worked out again on restoring."""
    return np.dtype(
        [
            ("heat", HEAT),
            ("runs", RUN, (2,)),
            ("drones", DRAWN_DRONE, (2,)),
            ("gates", GATE, (gates,)),
            ("outlook", SIGHTING, (2, 1 + gates_ahead)),  # by seat: the last gate, then those to come
            ("splits", "f4", (2, passes)),  # s, by seat
        ]
    )


class Race(NamedTuple):
    """The parts of one block's state."""

    heat: Block
    runs: Block
    drones: Block
    gates: Block
    outlook: Block
    splits: Block


Blocks: TypeAlias = tuple[Block, ...]  # the same for all blocks: Numba takes a plain tuple 1 µs sooner than a named one


class Setup(NamedTuple):
    """The settings, as kernels take them."""

    half_opening: f32
    time_limit: f32
    contact: bool
    camera: bool
    varied_mass: bool
    varied_drag: bool  # and motor lag
    hidden_gates: bool


class Moment(NamedTuple):
    """Within the tick that is being played."""

    substep: int
    fraction: f32


class Pose(NamedTuple):
    """A gate's."""

    centre: Vec3
    cos: f32
    sin: f32


@macro
def block_of(blocks: Blocks, block: int) -> Race:
    heat, runs, drones, gates, outlook, splits = blocks
    return Race(heat[block], runs[block], drones[block], gates[block], outlook[block], splits[block])


@inline
def true_pose(gate: Block, lane: int) -> Pose:
    return Pose(get3(gate.position, lane), gate.heading[0, lane], gate.heading[1, lane])


@inline
def drawn_vehicle(drone: Block, lane: int) -> Vehicle:
    return rebuilt(RACER, drone.mass[lane], drone.inertia[lane], drone.drag[lane], drone.motor_response[lane])


@inline
def gates_passed(heat: Block, run: Block, lane: int) -> np.int32:
    return np.int32(run.laps_done[lane] * heat.gate_count[lane] + run.next_gate[lane])


@inline
def clock(heat: Block, lane: int, moment: Moment) -> f32:
    """Seconds since the start."""
    return (f32(np.int32(heat.substeps[lane] + moment.substep)) + moment.fraction) / _SUBSTEPS_A_SECOND


@inline
def frame_is_old(heat: Block, lane: int) -> bool:
    """The camera takes a picture on every second tick."""
    return bool(heat.substeps[lane] // SUBSTEPS & 1)


@inline
def position_at(trace: Block, lane: int, moment: Moment) -> Vec3:
    start = get3(trace.path[moment.substep], lane)
    return start + moment.fraction * (get3(trace.path[moment.substep + 1], lane) - start)


@inline
def velocity_at(trace: Block, lane: int, moment: Moment) -> Vec3:
    return _SUBSTEPS_A_SECOND * (get3(trace.path[moment.substep + 1], lane) - get3(trace.path[moment.substep], lane))
