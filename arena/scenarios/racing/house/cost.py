"""What a plan costs, in seconds: its duration, plus a penalty for each limit that it breaks."""

import numpy as np

from arena.physics.compiler import subroutine
from arena.physics.lanes import Block
from arena.physics.vector import ONE, TWO, ZERO, Vec3, clip, dot, f32, greater, lesser, per_axis
from arena.scenarios.racing.house.clearance import clearance
from arena.scenarios.racing.house.course import pose_of, to_gate, to_world
from arena.scenarios.racing.house.curve import SHAPES, Motion
from arena.scenarios.racing.house.flat import Values, add, clear, read
from arena.scenarios.racing.house.mind import ACCELERATION, CROSSING, JERK, LEG_VECTORS, VELOCITY
from arena.scenarios.racing.house.strain import strain
from arena.scenarios.racing.house.task import Task, duration_of, take_up
from arena.scenarios.racing.measures import DRONE_RADIUS, FRAME_HALF_DEPTH

SHORTEST_LEG = f32(0.02)  # s

_DEPTH = FRAME_HALF_DEPTH + DRONE_RADIUS + f32(0.05)  # m before and behind a gate in which a path keeps to its window
_LANE_HEIGHT, _LANE_WIDTH = f32(0.26), f32(0.2)  # m from the middle of a gate
_LEAST_SPEED, _DAWDLING = f32(2.5), f32(0.1)  # m/s through a gate, and s per (m/s)² short of that
# For leaving the last known gate too fast, askew, tilted or tilting: in s for the square of each, in SI units.
_HASTY, _ASKEW, _TILTED, _TILTING = f32(0.05), f32(0.01), f32(1.5e-3), f32(8e-6)


@subroutine
def cost(desk: Block, values: Values, slopes: Values, gates: Block, task: Task) -> tuple[f32, f32]:
    """The cost of these values, and their `excess`. It fills `slopes` with the gradient."""
    clear(slopes)
    total, excess, start = ZERO, ZERO, task.start
    for leg in range(task.legs):
        duration = duration_of(values, leg)
        if not duration > SHORTEST_LEG:
            return f32(np.inf), f32(np.inf)
        end = take_up(desk, values, leg, start)
        straining, haste = strain(desk, duration, task)
        penalty = straining + clearance(desk, start.position, gates, task)
        pull_back(desk, slopes, leg, duration, duration + straining - haste)
        if desk.route[leg].real:
            penalty += _crossing(values, slopes, leg * LEG_VECTORS, desk.route[leg], task)
        excess += penalty if leg < 2 + task.legs - task.gates else ZERO
        total, start = total + duration + penalty, end
    if task.exit_speed:
        total += _exit(slopes, (task.legs - 1) * LEG_VECTORS, desk.route[task.legs - 1], start, task)
    return total, excess


@subroutine
def pull_back(desk: Block, slopes: Values, leg: int, duration: f32, stretch: f32) -> None:
    """Add to the slopes by value what follows from those by weight, and from `stretch`: that by the duration's log."""
    first, weights, pulls, scale = leg * LEG_VECTORS, desk.weights, desk.weight_slopes, ONE
    for order in range(1, 4):
        scale *= duration
        leaving, arriving = read(pulls, order), read(pulls, 3 + order)
        stretch += f32(order) * (dot(leaving, read(weights, order)) + dot(arriving, read(weights, 3 + order)))
        add(slopes, first + order, scale * arriving)
        if leg:
            add(slopes, first - LEG_VECTORS + order, scale * leaving)
    _, left, up = to_gate(pose_of(desk.route[leg]), read(pulls, 0))
    add(slopes, first + CROSSING, Vec3(stretch / duration, left, up))
    if leg:
        _, left, up = to_gate(pose_of(desk.route[leg - 1]), read(pulls, SHAPES) - read(pulls, 0))
        add(slopes, first - LEG_VECTORS + CROSSING, Vec3(ZERO, left, up))


@subroutine
def _crossing(values: Values, slopes: Values, first: int, gate: Block, task: Task) -> f32:
    """The penalty for not going forward through the gate's window, from its front face to its back, and in lane."""
    pose, window, weight = pose_of(gate), greater(task.window - gate.doubt, ZERO), task.window_weight
    place, velocity = read(values, first + CROSSING), to_gate(pose, read(values, first + VELOCITY))

    side = to_gate(pose, task.side).y
    left = greater(lesser(_LANE_WIDTH, window) * side * side - side * place.y, ZERO)
    up = greater(lesser(_LANE_HEIGHT, window) * task.lane * task.lane - task.lane * place.z, ZERO)
    too_slow, forward = greater(_LEAST_SPEED - velocity.x, ZERO), greater(velocity.x, ONE)
    penalty = weight * (left * left + up * up) + _DAWDLING * too_slow * too_slow
    by_place = (-TWO * weight) * Vec3(ZERO, left * side, up * task.lane)
    by_velocity = Vec3(-TWO * _DAWDLING * too_slow, ZERO, ZERO)

    for time in (-_DEPTH / forward, _DEPTH / forward):
        _, y, z = place + time * velocity
        outside = Vec3(ZERO, y - clip(y, -window, window), z - clip(z, -window, window))
        penalty, by_place = penalty + weight * dot(outside, outside), by_place + (TWO * weight) * outside
        by_forward = -dot(outside, velocity) / forward if velocity.x > ONE else ZERO
        by_velocity = by_velocity + (TWO * weight * time) * Vec3(by_forward, outside.y, outside.z)
    add(slopes, first + CROSSING, by_place)
    add(slopes, first + VELOCITY, to_world(pose, by_velocity))
    return penalty


@subroutine
def _exit(slopes: Values, first: int, gate: Block, end: Motion, task: Task) -> f32:
    """The penalty for not being ready for whatever follows the last known gate. It matters less, the later that is."""
    forward, left, up = to_gate(pose_of(gate), end.velocity)
    wrong, square = Vec3(greater(forward - task.exit_speed, ZERO), left, up), f32(task.gates * task.gates)
    pull = per_axis(Vec3(_HASTY, _ASKEW / (square * square), _ASKEW / (square * square)), wrong)
    add(slopes, first + VELOCITY, TWO * to_world(pose_of(gate), pull))
    if task.gates > 1:
        return dot(pull, wrong)
    add(slopes, first + ACCELERATION, (TWO * _TILTED) * end.acceleration)
    add(slopes, first + JERK, (TWO * _TILTING) * end.jerk)
    return dot(pull, wrong) + _TILTED * dot(end.acceleration, end.acceleration) + _TILTING * dot(end.jerk, end.jerk)
