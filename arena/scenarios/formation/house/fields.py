"""Potential fields: what pulls a drone to its place, and what pushes it from whatever it is about to meet."""

from arena.physics.compiler import inline, subroutine
from arena.physics.plane import ORIGIN, Vec2, dot, length
from arena.physics.vector import ONE, ZERO, clip, f32
from arena.scenarios.formation.house.situation import Briefing, Row, read2

_STIFFNESS = f32(3)  # m/s for each m from the slot
_FORESIGHT = f32(0.25)  # s
_OBSTACLE_RANGE, _TEAMMATE_RANGE = f32(0.08), f32(0.06)  # m
_STRENGTH = f32(0.7)  # m/s, on a dead collision course
_TINY = f32(1e-6)


@inline
def attraction(position: Vec2, place: Vec2) -> Vec2:
    """A velocity to add to the team's."""
    return _STIFFNESS * (place - position)


@subroutine
def repulsion(row: Row, briefing: Briefing, index: int, wanted: Vec2) -> Vec2:
    """A velocity to add to the `wanted` one of that drone."""
    columns, push = briefing.columns, ORIGIN
    position = read2(row, columns.position, index)
    for other in range(briefing.obstacles):
        offset = position - read2(row, columns.obstacle_position, other)
        push = push + _push(offset, wanted - read2(row, columns.obstacle_velocity, other), _OBSTACLE_RANGE)
    for other in range(briefing.drones):
        if other != index:
            offset = position - read2(row, columns.position, other)
            push = push + _push(offset, wanted - read2(row, columns.velocity, other), _TEAMMATE_RANGE)
    return push


@inline
def _push(offset: Vec2, closing: Vec2, extent: f32) -> Vec2:
    """The field is about the point of closest approach: one about the obstacle itself acts too late at these speeds."""
    miss = offset + clip(-dot(offset, closing) / (dot(closing, closing) + _TINY), ZERO, _FORESIGHT) * closing
    if dot(miss, miss) >= extent * extent:
        return ORIGIN
    distance = length(miss) + _TINY
    return (_STRENGTH * (ONE - distance / extent) / distance) * miss
