"""The gates that a pilot has in mind, however it came to know of them."""

import numpy as np

from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block
from arena.physics.random import jitter3
from arena.physics.vector import ZERO, Vec3, f32, greater, lesser
from arena.scenarios.racing.gates import seen_from
from arena.scenarios.racing.house.flat import NOTHING, read, write
from arena.scenarios.racing.state import Pose


@inline
def pose_of(gate: Block) -> Pose:
    return Pose(read(gate.centre, 0), gate.cos, gate.sin)


@inline
def set_pose(gate: Block, pose: Pose) -> None:
    write(gate.centre, 0, pose.centre)
    gate.cos, gate.sin = pose.cos, pose.sin


@inline
def to_world(gate: Pose, v: Vec3) -> Vec3:
    """A direction, from the gate's axes."""
    return Vec3(gate.cos * v.x - gate.sin * v.y, gate.sin * v.x + gate.cos * v.y, v.z)


@inline
def to_gate(gate: Pose, v: Vec3) -> Vec3:
    return seen_from(Pose(NOTHING, gate.cos, gate.sin), v)


@subroutine
def count_gates(mind: Block, passed: int) -> None:
    """Move the gates in mind up by as many as have been passed since the last tick."""
    for _ in range(min(passed - mind.passed, len(mind.gates))):
        for index in range(len(mind.gates) - 1):
            mind.gates[index] = mind.gates[index + 1]
        mind.gates[-1].real = False
    mind.passed = passed


@subroutine
def note_gate(mind: Block, index: int, pose: Pose, doubt: f32, scatter: f32, seed: int) -> None:
    """A pilot misjudges each gate in its own way, by up to `scatter`, and never learns better."""
    gate = mind.gates[index]
    if scatter and not gate.real:
        error = jitter3(np.uint64(seed << 32 | mind.game), mind.passed + index, Vec3(ZERO, scatter, scatter))
        write(gate.error, 0, to_world(pose, error))
    set_pose(gate, Pose(pose.centre + read(gate.error, 0), pose.cos, pose.sin))
    gate.doubt, gate.real = doubt, True
    for axis in range(3):
        mind.low[axis] = lesser(mind.low[axis], pose.centre[axis])
        mind.high[axis] = greater(mind.high[axis], pose.centre[axis])
