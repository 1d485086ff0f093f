"""Rough plans, for the descent to start from."""

from arena.physics.compiler import subroutine
from arena.physics.lanes import Block
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, clip, dot, f32, greater, lesser, norm, root, vec3
from arena.scenarios.racing.house.cost import SHORTEST_LEG
from arena.scenarios.racing.house.course import pose_of, set_pose, to_world
from arena.scenarios.racing.house.curve import Motion, motion_at, shape
from arena.scenarios.racing.house.flat import NOTHING, write
from arena.scenarios.racing.house.mind import CROSSING, LEG_SIZE, LEG_VECTORS, LEGS, PLAN_SIZE, VELOCITY
from arena.scenarios.racing.house.task import Task, take_up
from arena.scenarios.racing.state import Pose

SWERVES = (vec3(0, 0, 2), vec3(0, -2.5, 0), vec3(0, 2.5, 0))  # m, in the gate's axes: enough to clear its frame

_SPEEDING_UP, _CORNERING = f32(1.05), f32(0.24)  # (m/s)² at a gate, per m/s² of thrust and m of the way to it
_SLOWEST, _CRUISE, _FASTEST = f32(3), f32(25), f32(30)  # m/s
_TILTING = f32(0.3)  # s
_SPLIT = f32(0.22)  # the share of a long leg that comes before its waypoint
_RUN_UP = f32(1.5)  # m before a gate
_TINY = f32(0.1)


@subroutine
def guess_leg(desk: Block, leg: int, start: Motion, task: Task) -> None:
    """A gentle leg that ends square to its gate. The more it has to bend, the slower it arrives."""
    gate = pose_of(desk.route[leg])
    way, normal = gate.centre - start.position, Vec3(gate.cos, gate.sin, ZERO)
    distance, speed = norm(way) + _TINY, norm(start.velocity)
    leaving = dot(way, start.velocity) / speed if speed > ONE else distance
    bend = clip(ONE - HALF * (leaving + dot(way, normal)) / distance, ZERO, ONE)

    reachable = root(speed * speed + _SPEEDING_UP * task.thrust * distance)
    cornering = root(_CORNERING * task.thrust * (distance + ONE) / (bend + HALF * _TINY))
    arrival = clip(lesser(lesser(reachable, cornering), task.top_speed), _SLOWEST, _FASTEST)
    if leg == task.legs - 1 and task.exit_speed:
        arrival = lesser(arrival, task.exit_speed)

    dash = greater(f32(2.2) * root(distance / task.thrust), distance / lesser(task.top_speed, _CRUISE)) + _TILTING
    duration = clip(TWO * distance / (speed + arrival), TWO * SHORTEST_LEG, dash)
    astray = norm(way - (HALF * duration) * (start.velocity + arrival * normal))
    duration += bend * root(f32(3) * astray / task.thrust)
    if distance < _RUN_UP:  # as on a circuit of one gate: there is no way to go, but it must turn back twice
        duration = greater(duration, bend * bend * TWO * (_TILTING + (speed + arrival) / task.thrust))
    write(desk.values, leg * LEG_VECTORS + CROSSING, Vec3(duration, ZERO, ZERO))
    write(desk.values, leg * LEG_VECTORS + VELOCITY, arrival * normal)


@subroutine
def split_first_leg(desk: Block, task: Task) -> None:
    """Put a waypoint on it: one polynomial is too stiff to speed up, cruise and turn."""
    whole = desk.values[0]
    take_up(desk, desk.values, 0, task.start)
    shape(desk.piece, task.start.position, desk.weights, whole)
    _insert_waypoint(desk, motion_at(desk.piece, _SPLIT * whole), _SPLIT * whole, (ONE - _SPLIT) * whole)


@subroutine
def swerve(desk: Block, task: Task, aside: Vec3) -> None:
    """Begin by braking to a waypoint that lies off to one side, and come round to the first gate from there."""
    gate, braking = pose_of(desk.route[0]), f32(1.5) * _TILTING + norm(task.start.velocity) / task.thrust
    place = task.start.position + (HALF * braking) * task.start.velocity + to_world(gate, aside)
    way = gate.centre - _RUN_UP * Vec3(gate.cos, gate.sin, ZERO) - place
    rest = _TILTING + TWO * root(norm(way) / task.thrust)
    _insert_waypoint(desk, Motion(place, (HALF / rest) * way, NOTHING, NOTHING), braking, rest)


@subroutine
def _insert_waypoint(desk: Block, motion: Motion, before: f32, after: f32) -> None:
    """It is a gate with no frame and a window of any size. The last leg makes way for it, if there is no room."""
    for index in range(PLAN_SIZE - 1, LEG_SIZE - 1, -1):
        desk.values[index] = desk.values[index - LEG_SIZE]
    for leg in range(LEGS - 1, 0, -1):
        desk.route[leg] = desk.route[leg - 1]
    x, y, _ = motion.velocity
    level = root(x * x + y * y)
    set_pose(desk.route[0], Pose(motion.position, x / level if level else ONE, y / level if level else ZERO))
    desk.route[0].real, desk.values[LEG_SIZE] = False, after
    for order in range(LEG_VECTORS):
        write(desk.values, order, motion[order] if order else Vec3(before, ZERO, ZERO))
