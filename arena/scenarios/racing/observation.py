"""What a seat is told of each heat. It is written a block at a time, a field to a row of lanes, and then turned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel, subroutine
from arena.physics.lanes import LANES, Block, blocks_for, get3, get4, laned, live_lanes, padded, set3, set4
from arena.physics.memory import aligned_zeros
from arena.physics.quadrotor import SUBSTEP, SUBSTEPS, body_force
from arena.physics.transpose import write_rows
from arena.physics.vector import ONE, ZERO, Vec3, Vec4, canonical, f32, unrotate
from arena.scenarios.racing import fields
from arena.scenarios.racing.scenario import Racing
from arena.scenarios.racing.state import (
    RACING,
    Blocks,
    Moment,
    Race,
    block_of,
    clock,
    drawn_vehicle,
    frame_is_old,
    gates_passed,
)
from arena.spec import Field

_TICK = f32(SUBSTEPS) * SUBSTEP


class Observer:
    def __init__(self, scenario: Racing) -> None:
        spec = scenario.spec
        columns = aligned_zeros(spec.state_size, (f32, LANES))

        def part(group: Sequence[Field]) -> NDArray[np.void]:
            """The group's columns, with its fields by name: one record, or none if they are not observed."""
            dtype = laned(np.dtype([(each.name, f32, each.shape) for each in group]))
            used = group[0].name in spec.columns
            return np.frombuffer(columns[spec.columns[group[0].name].start if used else 0 :], dtype, int(used))

        gates = [columns[spec.columns.get(each.name, slice(0))] for each in fields.coming_gates(1)]
        groups = fields.TELEMETRY, fields.SHUTTER, fields.COURSE, fields.RIVAL
        self._parts: tuple[Any, ...] = (*map(part, groups), *gates, columns)

    def observe(self, blocks: Blocks, seat: int, out: NDArray[np.float32]) -> None:
        _observe(blocks, seat, out, *self._parts)


@kernel
def _observe(
    blocks: Blocks,
    seat: int,
    out: NDArray[np.float32],
    telemetry: Block,
    shutter: Block,
    course: Block,
    rival: Block,
    offsets: NDArray[np.float32],
    headings: NDArray[np.float32],
    known: NDArray[np.float32],
    columns: NDArray[np.float32],  # all the parts above, as one array
) -> None:
    for block in range(blocks_for(len(out))):
        race, live = block_of(blocks, block), live_lanes(len(out), block)
        heat, run, drone, lanes = race.heat, race.runs[seat], race.drones[seat], padded(live)
        _motion(drone, telemetry[0], lanes)
        _progress(heat, run, telemetry[0], lanes)
        for lane in range(live if len(shutter) else 0):
            shutter[0].frame_age[lane] = _TICK if frame_is_old(heat, lane) else ZERO
        if len(course):
            view, outlook = course[0], race.outlook[seat]
            _tell(outlook[0], drone, view.last_gate_offset[:], view.last_gate_heading[:], lanes)
            for slot in range(len(known)):
                _tell(outlook[1 + slot], drone, offsets[3 * slot :], headings[2 * slot :], lanes)
                for lane in range(lanes):
                    known[slot, lane] = outlook[1 + slot].known[lane]
            _locate(heat, run, drone, outlook[1], view, lanes)
        if len(rival):
            _rival(race, seat, rival[0], live)
        write_rows(columns, out[block * LANES : block * LANES + live])


@subroutine
def _motion(drone: Block, view: Block, lanes: int) -> None:
    for lane in range(lanes):
        craft, attitude, velocity = drawn_vehicle(drone, lane), get4(drone.attitude, lane), get3(drone.velocity, lane)
        force = body_force(craft, attitude, velocity, get4(drone.rotor_thrust, lane))
        set4(view.attitude, lane, canonical(attitude))
        set3(view.velocity, lane, velocity)
        set3(view.body_rates, lane, get3(drone.body_rates, lane))
        set3(view.acceleration, lane, (ONE / craft.mass) * force)
        set4(view.last_action, lane, get4(drone.command, lane))


@subroutine
def _progress(heat: Block, run: Block, view: Block, lanes: int) -> None:
    for lane in range(lanes):
        view.gates_passed[lane], view.racing[lane] = gates_passed(heat, run, lane), run.stop[lane] == RACING
        view.time[lane] = clock(heat, lane, Moment(0, ZERO))


@subroutine
def _tell(gate: Block, drone: Block, offset: NDArray[np.float32], heading: NDArray[np.float32], lanes: int) -> None:
    for axis in range(3):
        for lane in range(lanes):
            offset[axis, lane] = gate.position[axis, lane] - drone.position[axis, lane]
    for axis in range(2):
        for lane in range(lanes):
            heading[axis, lane] = gate.heading[axis, lane]


@subroutine
def _locate(heat: Block, run: Block, drone: Block, next_gate: Block, view: Block, lanes: int) -> None:
    for lane in range(lanes):
        position = get3(drone.position, lane)
        set3(view.position, lane, position)
        set3(view.next_gate, lane, unrotate(get4(drone.attitude, lane), get3(next_gate.position, lane) - position))
    for lane in range(lanes):
        view.gates_left[lane] = np.int32(heat.gate_count[lane] * heat.laps[lane] - gates_passed(heat, run, lane))


@subroutine
def _rival(race: Race, seat: int, view: Block, lanes: int) -> None:
    drone, run, own = race.drones[1 - seat], race.runs[1 - seat], race.drones[seat]
    for lane in range(lanes):
        if run.stop[lane] == RACING:
            lead = gates_passed(race.heat, run, lane) - gates_passed(race.heat, race.runs[seat], lane)
            set3(view.rival_offset, lane, get3(drone.position, lane) - get3(own.position, lane))
            set3(view.rival_velocity, lane, get3(drone.velocity, lane))
            set4(view.rival_attitude, lane, canonical(get4(drone.attitude, lane)))
            view.rival_lead[lane], view.rival_racing[lane] = lead, ONE
        else:
            set3(view.rival_offset, lane, Vec3(ZERO, ZERO, ZERO))
            set3(view.rival_velocity, lane, Vec3(ZERO, ZERO, ZERO))
            set4(view.rival_attitude, lane, Vec4(ZERO, ZERO, ZERO, ZERO))
            view.rival_lead[lane] = view.rival_racing[lane] = ZERO
