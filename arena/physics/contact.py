"""Swept tests. Each gives the fraction of a straight move, from 0 to 1, at which something first happens, or NEVER."""

from typing import NamedTuple

from arena.physics.compiler import inline, subroutine
from arena.physics.vector import ONE, ZERO, Vec3, clip, dot, f32, greater, lesser, norm, root

NEVER = f32(9)
_TOUCHING = f32(1e-5)  # m
_TINY = f32(1e-20)
_MAX_ADVANCES = 32  # a graze, the slowest case, closes three quarters of its gap each time


class Solid(NamedTuple):
    """A box about the origin, widened in x and y by a disc: a box, an upright cylinder or a flat sheet."""

    half_size: Vec3
    radius: f32


@inline
def clearance(solid: Solid, point: Vec3) -> Vec3:
    """From the solid's nearest point to `point`; zero inside it."""
    half = solid.half_size
    x, y = point.x - clip(point.x, -half.x, half.x), point.y - clip(point.y, -half.y, half.y)
    outward = root(x * x + y * y)
    beyond = ONE - solid.radius / outward if outward > solid.radius else ZERO
    return Vec3(beyond * x, beyond * y, point.z - clip(point.z, -half.z, half.z))


@subroutine
def sweep_sphere(solid: Solid, start: Vec3, end: Vec3, radius: f32) -> f32:
    """When a sphere meets the solid. One that starts in touch and is moving away does not.

    Distance to a convex solid is convex along a line, so Newton's steps close in from before the contact and
    cannot jump over it, however fast the sphere.
    """
    move, fraction = end - start, ZERO
    for _ in range(_MAX_ADVANCES):
        offset = clearance(solid, start + fraction * move)
        distance = norm(offset)
        if distance == ZERO:
            break
        closing = -dot(offset, move) / distance
        if closing <= ZERO:
            return NEVER
        if distance - radius <= _TOUCHING:
            break
        fraction += (distance - radius) / closing
        if fraction > ONE:
            return NEVER
    return fraction


@inline
def enters_box(start: Vec3, end: Vec3, low: Vec3, high: Vec3) -> f32:
    """When a point is first in the closed box from `low` to `high`."""
    enter, leave = ZERO, ONE
    for axis in range(3):
        move = end[axis] - start[axis]
        if move != ZERO:
            a, b = (low[axis] - start[axis]) / move, (high[axis] - start[axis]) / move
            enter, leave = greater(lesser(a, b), enter), lesser(greater(a, b), leave)
        elif not low[axis] <= start[axis] <= high[axis]:
            return NEVER
    return enter if enter <= leave else NEVER


@inline
def falls_below(start: f32, end: f32, level: f32) -> f32:
    """When a value passes under `level`: at once, if it starts there and stays."""
    if end >= level:
        return NEVER
    return (start - level) / (start - end) if start > level else ZERO


@inline
def rises_above(start: f32, end: f32, level: f32) -> f32:
    return falls_below(-start, -end, -level)


@inline
def comes_within(start: Vec3, end: Vec3, distance: f32) -> f32:
    """When an offset first gets as short as `distance`."""
    move = end - start
    excess, approach = dot(start, start) - distance * distance, -dot(start, move)
    if excess <= ZERO:
        return ZERO
    discriminant = approach * approach - dot(move, move) * excess
    if approach <= ZERO or discriminant < ZERO:
        return NEVER
    fraction = excess / (approach + root(discriminant))
    return fraction if fraction <= ONE else NEVER


@inline
def closest_approach(start: Vec3, end: Vec3) -> f32:
    """The least length of an offset that moves from `start` to `end`."""
    move = end - start
    return norm(start + clip(-dot(start, move) / greater(dot(move, move), _TINY), ZERO, ONE) * move)


@inline
def may_come_within(end: Vec3, move: Vec3, distance: f32) -> bool:
    """A cheap test for lane loops: never false if the offset was that short anywhere on its `move` to `end`."""
    # (a + b)² ≤ 1.1 a² + 11 b² needs no root, and is tight for a move that is a tenth of the distance.
    return bool(dot(end, end) <= f32(1.101) * distance * distance + f32(11) * dot(move, move))
