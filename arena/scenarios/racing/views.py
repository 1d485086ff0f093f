"""What is read from heats: observations, poses and shaped rewards, each in the order that the scenario declares."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel
from arena.physics.lanes import LANES, Block, blocks_for, get3, get4, live_lanes
from arena.physics.quadrotor import SUBSTEP, SUBSTEPS, body_force
from arena.physics.vector import ONE, ZERO, canonical, f32, lesser, unrotate
from arena.scenarios.kernels import put, put_pose
from arena.scenarios.racing.fields import RIVAL, TELEMETRY
from arena.scenarios.racing.scenario import ATTITUDE_STEP
from arena.scenarios.racing.state import (
    RACING,
    Moment,
    Pose,
    Race,
    Setup,
    block_of,
    clock,
    drawn_vehicle,
    frame_is_old,
    gates_passed,
    true_pose,
)
from arena.scenarios.racing.terms import CRASH_PENALTY, GATE_REWARD, PROGRESS_REWARD, TICK_PENALTY, Event

_TELEMETRY_SIZE, _RIVAL_SIZE = (sum(field.size for field in group) for group in (TELEMETRY, RIVAL))
_TICK = f32(SUBSTEPS) * SUBSTEP
_ATTITUDE_SCALE = f32(1 / ATTITUDE_STEP)


@kernel
def observe(blocks: Race, seat: int, ahead: int, setup: Setup, out: NDArray[np.float32]) -> None:
    for block in range(blocks_for(len(out))):
        race, rows = block_of(blocks, block), out[block * LANES : block * LANES + live_lanes(len(out), block)]
        for lane in range(len(rows)):
            _telemetry(race, seat, lane, rows[lane])
        if setup.camera:
            for lane in range(len(rows)):
                rows[lane, _TELEMETRY_SIZE] = _TICK if frame_is_old(race.heat, lane) else ZERO
            continue
        for lane in range(len(rows)):
            _track(race, seat, lane, ahead, rows[lane, _TELEMETRY_SIZE:])
        for lane in range(len(rows) if setup.contact else 0):
            _rival(race, seat, lane, rows[lane, -_RIVAL_SIZE:])


@kernel
def pose(blocks: Race, steps_per_metre: f32, out: NDArray[np.int16]) -> None:
    for block in range(blocks_for(len(out))):
        race, rows = block_of(blocks, block), out[block * LANES : block * LANES + live_lanes(len(out), block)]
        for seat in range(2):
            drone = race.drones[seat]
            for lane in range(len(rows)):
                put_pose(rows[lane], 3 * seat, get3(drone.position, lane), steps_per_metre)
                put_pose(rows[lane], 6 + 4 * seat, get4(drone.attitude, lane), _ATTITUDE_SCALE)
                rows[lane, 14 + seat] = gates_passed(race.heat, race.runs[seat], lane)


@kernel
def reward(runs: Block, jerk_penalty: f32, jerk_clip: f32, out: NDArray[np.float32]) -> None:
    for row in range(len(out)):
        for seat in range(2):
            run, lane = runs[row // LANES, seat], row % LANES
            stop, raced = run.stop[lane], f32(run.raced[lane])
            crashed = (Event.FRAME_HIT.value <= stop <= Event.OUT_OF_BOUNDS.value) | (stop == Event.DISQUALIFIED.value)
            terms = (
                f32(PROGRESS_REWARD) * run.gained[lane],
                f32(GATE_REWARD) * f32(run.new_gates[lane]),
                ZERO - f32(CRASH_PENALTY) * raced * f32(crashed),
                ZERO - f32(TICK_PENALTY) * raced,
                ZERO - jerk_penalty * lesser(run.jerk[lane], jerk_clip),
            )
            put(out[row, seat, 0], 0, terms)


@inline
def _telemetry(race: Race, seat: int, lane: int, row: NDArray[np.float32]) -> None:
    heat, run, drone = race.heat, race.runs[seat], race.drones[seat]
    craft, attitude, velocity = drawn_vehicle(heat, lane), get4(drone.attitude, lane), get3(drone.velocity, lane)
    put(row, 0, canonical(attitude))
    put(row, 4, velocity)
    put(row, 7, get3(drone.body_rates, lane))
    put(row, 10, (ONE / craft.mass) * body_force(craft, attitude, velocity, get4(drone.rotor_thrust, lane)))
    put(row, 13, get4(drone.command, lane))
    time = clock(heat, lane, Moment(0, ZERO))
    put(row, 17, (f32(gates_passed(heat, run, lane)), f32(run.stop[lane] == RACING), time))


@inline
def _track(race: Race, seat: int, lane: int, ahead: int, row: NDArray[np.float32]) -> None:
    heat, run, position = race.heat, race.runs[seat], get3(race.drones[seat].position, lane)
    count, passed = heat.gate_count[lane], gates_passed(heat, run, lane)
    left = count * heat.laps[lane] - passed
    index = (run.next_gate[lane] if run.next_gate[lane] else count) - 1
    if passed:
        last = _as_known(race.gates[np.uintp(index)], seat, lane)
    else:
        last = Pose(get3(heat.start, lane), heat.start_heading[0, lane], heat.start_heading[1, lane])
    put(row, 0, position)
    put(row, 3, (f32(left),))
    put(row, 7, last.centre - position)
    put(row, 10, (last.cos, last.sin))
    for slot in range(ahead):
        if slot < left:  # beyond the finish, the last gate repeats
            index = index + 1 if index + 1 < count else 0
        gate = race.gates[np.uintp(index)]
        coming = _as_known(gate, seat, lane)
        if not slot:
            put(row, 4, unrotate(get4(race.drones[seat].attitude, lane), coming.centre - position))
        put(row, 12 + 3 * slot, coming.centre - position)
        put(row, 12 + 3 * ahead + 2 * slot, (coming.cos, coming.sin))
        put(row, 12 + 5 * ahead + slot, (f32(gate.known[seat, lane]),))


@inline
def _rival(race: Race, seat: int, lane: int, row: NDArray[np.float32]) -> None:
    rival, run = race.drones[1 - seat], race.runs[1 - seat]
    if run.stop[lane] != RACING:
        for column in range(len(row)):
            row[column] = ZERO
        return
    put(row, 0, get3(rival.position, lane) - get3(race.drones[seat].position, lane))
    put(row, 3, get3(rival.velocity, lane))
    put(row, 6, canonical(get4(rival.attitude, lane)))
    put(row, 10, (f32(gates_passed(race.heat, run, lane) - gates_passed(race.heat, race.runs[seat], lane)), ONE))


@inline
def _as_known(gate: Block, seat: int, lane: int) -> Pose:
    if gate.known[seat, lane]:
        return true_pose(gate, lane)
    return Pose(get3(gate.planned_position, lane), gate.planned_heading[0, lane], gate.planned_heading[1, lane])
