"""Setting up a heat: its track, its gates, its vehicle and the start, all drawn from its seed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel, subroutine
from arena.physics.elementary import bearing, decayed, direction
from arena.physics.lanes import LANES, Block, Rows, get3, set3, set4
from arena.physics.quadrotor import SUBSTEP, place
from arena.physics.random import jitter, jitter3, random_bits
from arena.physics.vector import HALF, ONE, ZERO, Quat, Vec3, f32, greater, lesser, norm, vec3
from arena.scenarios.kernels import Packed
from arena.scenarios.racing.measures import RUN_OFF, SECRET_SHIFT, SLOT_OFFSET, START_SPREAD
from arena.scenarios.racing.outlook import look_ahead
from arena.scenarios.racing.state import MOTOR_LAG, RACER, WITHDRAWN, Blocks, Race, Setup, block_of, drawn_vehicle
from arena.scenarios.racing.tracks import Track

_MASS_SPREAD, _DRAG_SPREAD = f32(0.1), f32(0.25)  # also of inertia, and of motor lag
_SECRET_SHIFT = vec3(*SECRET_SHIFT[:2], np.degrees(SECRET_SHIFT[2]))
_START_SPREAD = Vec3(START_SPREAD, START_SPREAD, START_SPREAD)
_LAG = f32(MOTOR_LAG)
_STACKED = 0.05  # m: gates whose centres are this close, seen from above, shift together

# Each purpose has draws of its own, so a seed gives the same track at every level. Those in threes count in threes.
_TRACK_DRAW, _MASS_DRAW, _INERTIA_DRAW, _DRAG_DRAW, _LAG_DRAW = range(5)
_START_DRAWS, _GATE_DRAWS = 2, 3

PLAN = np.dtype([("start", "f4", (3,)), ("spread", "f4", (3,)), ("gate_count", "i4"), ("laps", "i4")])
PLANNED_GATE = np.dtype([("centre", "f4", (3,)), ("yaw", "f4"), ("stack", "i4")])  # its stack's first gate


def lay_out(tracks: Sequence[Track], most_gates: int) -> tuple[NDArray[np.void], NDArray[np.void]]:
    """The tracks as `start` takes them: a PLAN for each, and [tracks, gates] of PLANNED_GATE."""
    plans = np.array([(track.start, track.spread[1:], len(track.gates), track.laps) for track in tracks], PLAN)
    planned = np.zeros((len(tracks), most_gates), PLANNED_GATE)
    for row, track in zip(planned, tracks, strict=True):
        gates, used = np.array(track.gates), row[: len(track.gates)]
        used["centre"], used["yaw"] = gates[:, :3], gates[:, 3]
        used["stack"] = (abs(gates[:, None, :2] - gates[:, :2]) < _STACKED).all(axis=-1).argmax(axis=1)
    return plans, planned


@kernel
def start(
    blocks: Blocks,
    rows: Rows,
    seeds: NDArray[np.uint64],
    sides: NDArray[np.uint8],
    plans: NDArray[np.void],
    planned: NDArray[np.void],
    setups: Packed,
) -> None:
    """The rows must be zeroed. The seat with the first side has the left slot."""
    setup = setups[0]
    for index, row in enumerate(rows):
        race, lane, seed = block_of(blocks, row // LANES), row % LANES, seeds[index]
        track = random_bits(seed, _TRACK_DRAW) * len(plans) >> 32
        plan, heat = plans[track], race.heat
        heat.track[lane], heat.gate_count[lane], heat.laps[lane] = track, plan.gate_count, plan.laps
        set3(heat.start, lane, _vector(plan.start))
        for gate in range(plan.gate_count):
            _put_up_gate(race.gates, lane, gate, planned[track], _vector(plan.spread), seed, setup)
        _line_up(race, lane, seed, sides[index], setup)
        _derive(race, lane)


@kernel
def complete(blocks: Blocks, rows: Rows) -> None:
    """Work out what follows from the rest of these rows' state, which may have been edited."""
    for row in rows:
        _derive(block_of(blocks, row // LANES), row % LANES)


@kernel
def withdraw(runs: Block, rows: Rows, seat: int) -> None:
    for row in rows:
        runs[row // LANES, seat].stop[row % LANES] = WITHDRAWN


@subroutine
def _put_up_gate(
    gates: Block, lane: int, index: int, planned: Block, spread: Vec3, seed: np.uint64, setup: Setup
) -> None:
    gate, centre, yaw = gates[index], _vector(planned[index].centre), planned[index].yaw
    if spread.x:
        y, z, turn = jitter3(seed, _GATE_DRAWS + 2 * index, spread)
        centre, yaw = centre + Vec3(ZERO, y, z), yaw + turn
    set3(gate.planned_position, lane, centre)
    gate.planned_heading[0, lane], gate.planned_heading[1, lane] = direction(yaw)
    if setup.hidden_gates:
        first = planned[index].stack
        sideways, up, turn = jitter3(seed, _GATE_DRAWS + 2 * first + 1, _SECRET_SHIFT)
        cos, sin = gates[first].planned_heading[0, lane], gates[first].planned_heading[1, lane]
        centre, yaw = centre + Vec3(-sin * sideways, cos * sideways, up), yaw + turn
    set3(gate.position, lane, centre)
    gate.heading[0, lane], gate.heading[1, lane] = direction(yaw)
    gate.known[0, lane] = gate.known[1, lane] = not setup.hidden_gates


@subroutine
def _derive(race: Race, lane: int) -> None:
    heat, gates = race.heat, race.gates
    for seat in range(2):
        look_ahead(race, seat, lane)
    for axis in range(3):
        low = high = heat.start[axis, lane]
        for gate in gates[: heat.gate_count[lane]]:
            low, high = lesser(low, gate.position[axis, lane]), greater(high, gate.position[axis, lane])
        heat.low[axis, lane], heat.high[axis, lane] = low - RUN_OFF, high + RUN_OFF


@subroutine
def _draw_vehicle(drone: Block, lane: int, seed: np.uint64, setup: Setup) -> None:
    drone.mass[lane] = drone.inertia[lane] = drone.drag[lane] = ONE
    drone.motor_response[lane] = RACER.motor_response
    if setup.varied_mass:
        drone.mass[lane] += _MASS_SPREAD * jitter(seed, _MASS_DRAW)
        drone.inertia[lane] += _MASS_SPREAD * jitter(seed, _INERTIA_DRAW)
    if setup.varied_drag:
        drone.drag[lane] += _DRAG_SPREAD * jitter(seed, _DRAG_DRAW)
        drone.motor_response[lane] = decayed(SUBSTEP / (_LAG * (ONE + _DRAG_SPREAD * jitter(seed, _LAG_DRAW))))


@inline
def _line_up(race: Race, lane: int, seed: np.uint64, side: int, setup: Setup) -> None:
    heat, first = race.heat, race.gates[0]
    ahead = get3(first.planned_position, lane) - get3(heat.start, lane)  # the true one would give a secret away
    yaw = bearing(ahead.x, ahead.y)
    cos, sin = direction(yaw)
    heat.start_heading[0, lane], heat.start_heading[1, lane] = cos, sin
    half_cos, half_sin = direction(HALF * yaw)
    middle = get3(heat.start, lane) + jitter3(seed, _START_DRAWS, _START_SPREAD)
    for seat in range(2):
        left = (SLOT_OFFSET if seat == side else -SLOT_OFFSET) if setup.contact else ZERO
        position = middle + Vec3(-sin * left, cos * left, ZERO)
        _draw_vehicle(race.drones[seat], lane, seed, setup)
        place(drawn_vehicle(race.drones[seat], lane), race.drones[seat], lane, position)
        set4(race.drones[seat].attitude, lane, Quat(half_cos, ZERO, ZERO, half_sin))
        race.runs[seat].closest[lane] = norm(get3(first.position, lane) - position)


@inline
def _vector(values: NDArray[np.float32]) -> Vec3:
    return Vec3(values[0], values[1], values[2])
