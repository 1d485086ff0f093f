"""The track and the rival as a pilot is told of them, when there is no camera."""

from typing import NamedTuple

from arena.physics.compiler import kernel, subroutine
from arena.physics.lanes import Block, Rows
from arena.physics.vector import ONE, ZERO, Vec3, clip, dot, f32, greater, norm
from arena.scenarios.kernels import Packed
from arena.scenarios.racing.house.course import count_gates, note_gate, pose_of, to_gate
from arena.scenarios.racing.house.flat import NOTHING, Values, read3, write
from arena.scenarios.racing.house.mind import AHEAD, BEHIND
from arena.scenarios.racing.house.telemetry import read_drone
from arena.scenarios.racing.state import Pose

_FLOOR = f32(0.5)  # m
_SECRET_SHIFT = f32(0.17)  # m by which a hidden gate's window may have moved
_NEAR, _ALONGSIDE = f32(3), f32(1.5)  # m from the rival
_FORESIGHT = f32(0.3)  # s
_ELBOW_ROOM = f32(0.6)  # m between the drones' centres
_SHYNESS = f32(22)  # m/s² for each metre that is lacking of that
_TINY = f32(0.01)


class Columns(NamedTuple):
    """Where each field starts in the state, or 0 if there is no such field."""

    position: int
    gates_left: int
    last_gate_offset: int
    last_gate_heading: int
    gate_offset: int
    gate_heading: int
    gate_known: int
    rival_offset: int
    rival_velocity: int
    rival_racing: int


@kernel
def brief(state: Values, slots: Rows, minds: Block, layout: Packed, ahead: int, scatter: f32, seed: int) -> None:
    columns = layout[0]
    for index in range(len(state)):
        row, mind, drone = state[index], minds[slots[index]], read_drone(state[index])
        if not drone.racing:
            continue
        position = read3(row, columns.position)
        write(mind.position, 0, position)
        if not mind.floor:
            write(mind.low, 0, position)
            write(mind.high, 0, position)
        count_gates(mind, drone.passed)
        mind.floor, mind.to_finish = _FLOOR, int(row[columns.gates_left])
        mind.known = max(min(ahead, AHEAD, mind.to_finish), 0)
        for slot in range(-1 if mind.passed else 0, mind.known):
            offset, heading, doubt = columns.last_gate_offset, columns.last_gate_heading, ZERO
            if slot >= 0:
                offset, heading = columns.gate_offset + 3 * slot, columns.gate_heading + 2 * slot
                doubt = ZERO if row[columns.gate_known + slot] else _SECRET_SHIFT
            pose = Pose(position + read3(row, offset), row[heading], row[heading + 1])
            note_gate(mind, BEHIND + slot, pose, doubt, scatter, seed)
        if columns.rival_racing:
            offset_now = read3(row, columns.rival_offset) if row[columns.rival_racing] else Vec3(_NEAR, _NEAR, _NEAR)
            closing = read3(row, columns.rival_velocity) - drone.velocity if row[columns.rival_racing] else NOTHING
            _mind_rival(mind, offset_now, closing)


@subroutine
def _mind_rival(mind: Block, offset: Vec3, velocity: Vec3) -> None:
    """Given the rival's motion relative to one's own. Two pilots that both do this take opposite corners of a gate."""
    traffic, distance = mind.traffic, norm(offset) + _TINY
    if distance > _NEAR:
        traffic.lane = ZERO
    elif not traffic.lane:
        above = offset.z if abs(offset.z) > _TINY else to_gate(pose_of(mind.gates[BEHIND]), offset).y
        traffic.lane = -ONE if above > ZERO else ONE
    write(traffic.side, 0, (-ONE / distance if distance < _ALONGSIDE else ZERO) * offset)
    miss = offset + clip(-dot(offset, velocity) / (dot(velocity, velocity) + _TINY), ZERO, _FORESIGHT) * velocity
    write(traffic.dodge, 0, (-_SHYNESS * greater(_ELBOW_ROOM - norm(miss), ZERO) / (norm(miss) + _TINY)) * miss)
