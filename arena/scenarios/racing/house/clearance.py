"""The penalty for a leg that strays near a frame, the ground or the bounds."""

from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block, get3
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, clip, dot, f32, greater, lesser, root
from arena.scenarios.racing.gates import seen_from
from arena.scenarios.racing.house.course import pose_of, to_world
from arena.scenarios.racing.house.curve import SAMPLED, SAMPLES, SHAPES
from arena.scenarios.racing.house.flat import NOTHING, add
from arena.scenarios.racing.house.task import Task
from arena.scenarios.racing.state import Pose

_TUBE = f32(0.8)  # m: the radius of a tube that holds a bar, with a drone's radius and some to spare
_FRAME_WEIGHT = f32(3)  # s/m²
_TINY = f32(1e-6)


@subroutine
def clearance(desk: Block, start: Vec3, gates: Block, task: Task) -> f32:
    """For the points on the desk. It adds to the slopes by weight."""
    low = high = NOTHING
    for sample in range(1, SAMPLES):
        x, y, z = get3(desk.point, sample)
        low = Vec3(lesser(low.x, x), lesser(low.y, y), lesser(low.z, z))
        high = Vec3(greater(high.x, x), greater(high.y, y), greater(high.z, z))

    penalty, below, above = ZERO, _outside(start + low, task), _outside(start + high, task)
    for sample in range(SAMPLES if dot(below, below) + dot(above, above) else 0):
        outside = _outside(start + get3(desk.point, sample), task)
        penalty += dot(outside, outside)
        _push(desk, sample, TWO * outside)

    middle, reach, ring = start + HALF * (low + high), HALF * (high - low), task.window + _TUBE
    for gate in gates:
        if gate.real:
            pose, cos, sin = pose_of(gate), abs(gate.cos), abs(gate.sin)
            x, y, z = seen_from(pose, middle)
            beside = greater(abs(y) - sin * reach.x - cos * reach.y, abs(z) - reach.z)
            if abs(x) - cos * reach.x - sin * reach.y < _TUBE and beside < ring + _TUBE:
                penalty += _frame(desk, Pose(pose.centre - start, pose.cos, pose.sin), ring)
    return penalty


@subroutine
def _frame(desk: Block, gate: Pose, ring: f32) -> f32:
    """In section the four bars are one disc: a point has a place `along` the gate's axis, and one `out` from the ring
    that their middles form. Each straight line between samples counts where it is nearest to that disc."""
    for sample in range(SAMPLES):
        x, y, z = seen_from(gate, get3(desk.point, sample))
        desk.along[sample], desk.out[sample] = x, greater(abs(y), abs(z)) - ring
    penalty = ZERO
    for sample in range(SAMPLES - 1):
        along, next_along = desk.along[sample], desk.along[sample + 1]
        out, next_out = desk.out[sample], desk.out[sample + 1]
        if lesser(along, next_along) > _TUBE or lesser(greater(along, next_along), greater(out, next_out)) < -_TUBE:
            continue
        forward, outward = next_along - along, next_out - out
        share = clip(-(along * forward + out * outward) / (forward * forward + outward * outward + _TINY), ZERO, ONE)
        along, out = along + share * forward, out + share * outward
        distance = root(along * along + out * out) + _TINY
        if distance < _TUBE:
            penalty += _FRAME_WEIGHT * (_TUBE - distance) * (_TUBE - distance)
            for end in range(2):
                push = TWO * _FRAME_WEIGHT * (ONE - _TUBE / distance) * (share if end else ONE - share)
                _, y, z = seen_from(gate, get3(desk.point, sample + end))
                left, up = (-out if y < ZERO else out, ZERO) if abs(y) > abs(z) else (ZERO, -out if z < ZERO else out)
                _push(desk, sample + end, push * to_world(gate, Vec3(along, left, up)))
    return penalty


@subroutine
def _push(desk: Block, sample: int, slope: Vec3) -> None:
    """Add what follows from a slope by one point."""
    for index in range(SHAPES + 1):
        add(desk.weight_slopes, index, (SAMPLED[0, index, sample] if index < SHAPES else ONE) * slope)


@inline
def _outside(point: Vec3, task: Task) -> Vec3:
    (x, y, z), low, high = point, task.low, task.high
    return point - Vec3(clip(x, low.x, high.x), clip(y, low.y, high.y), clip(z, low.z, high.z))
