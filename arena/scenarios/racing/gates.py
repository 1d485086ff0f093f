"""A drone's straight move against one gate. Points are in the gate's frame, whose +x is the direction of flight."""

from arena.physics.compiler import inline, subroutine
from arena.physics.contact import NEVER, enters_box
from arena.physics.vector import ZERO, Vec3, f32, greater, lesser
from arena.scenarios.racing.measures import BAR_WIDTH, DRONE_RADIUS, FRAME_HALF_DEPTH
from arena.scenarios.racing.state import Pose

# The bars are grown by the drone's radius, and the drone is then a point.
_DEPTH = FRAME_HALF_DEPTH + DRONE_RADIUS
_RIM = BAR_WIDTH + DRONE_RADIUS


@inline
def seen_from(gate: Pose, point: Vec3) -> Vec3:
    x, y, z = point - gate.centre
    return Vec3(gate.cos * x + gate.sin * y, gate.cos * y - gate.sin * x, z)


@inline
def passes(start: Vec3, end: Vec3, half_opening: f32) -> f32:
    """When the drone's centre goes forward through the opening."""
    if not start.x < ZERO <= end.x:
        return NEVER
    fraction = start.x / (start.x - end.x)
    _, y, z = start + fraction * (end - start)
    return fraction if abs(y) < half_opening and abs(z) < half_opening else NEVER


@inline
def hits_frame(start: Vec3, end: Vec3, half_opening: f32) -> f32:
    inner = half_opening - DRONE_RADIUS
    clear = greater(greater(abs(start.y), abs(end.y)), greater(abs(start.z), abs(end.z))) < inner
    return NEVER if clear else _hits_bars(start, end, inner, half_opening + _RIM)


@inline
def may_meet(middle: Vec3, radius: f32, half_opening: f32) -> bool:
    """A cheap test for lane loops: never false if a path within `radius` of `middle` passes or hits the gate."""
    across = greater(abs(middle.y), abs(middle.z))
    depth = ZERO if across < half_opening - DRONE_RADIUS - radius else _DEPTH  # clear of the bars, it can only pass
    return bool(greater(across - (half_opening + _RIM), abs(middle.x) - depth) <= radius)


@inline
def is_in_range(offset: Vec3, radius: f32, half_opening: f32) -> bool:
    """As `may_meet`, but coarser and cheaper still. The `offset` from the gate's centre is in the world's axes."""
    return bool(greater(abs(offset.x), abs(offset.y)) <= radius + (half_opening + _RIM + _DEPTH))


@subroutine
def _hits_bars(start: Vec3, end: Vec3, inner: f32, outer: f32) -> f32:
    first = NEVER
    for low, high in ((inner, outer), (-outer, -inner)):
        side = enters_box(start, end, Vec3(-_DEPTH, low, -outer), Vec3(_DEPTH, high, outer))
        level = enters_box(start, end, Vec3(-_DEPTH, -outer, low), Vec3(_DEPTH, outer, high))
        first = lesser(first, lesser(side, level))
    return first
