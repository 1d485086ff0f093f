"""Where a gate stands, from its outline: a Kalman filter for its centre and yaw, with each edge as a measurement."""

from typing import NamedTuple

import numpy as np

from arena.physics.compiler import inline, subroutine
from arena.physics.elementary import bearing, direction
from arena.physics.lanes import Block
from arena.physics.vector import HALF, ONE, TWO, ZERO, Vec3, Vec4, clip, dot, dot4, f32, greater, lesser, norm, root
from arena.scenarios.racing.gates import seen_from
from arena.scenarios.racing.house.course import to_gate, to_world
from arena.scenarios.racing.house.flat import read
from arena.scenarios.racing.house.outline import Picture, focal_length, ray, shows_nothing
from arena.scenarios.racing.measures import BAR_WIDTH, FRAME_HALF_DEPTH
from arena.scenarios.racing.state import Pose

_BLUR, _LEAST_BLUR = f32(0.5), f32(0.01)  # by which an edge may be off: in pixels, and in m
_OUTLIER = f32(3)  # blurs: no edge counts as further off than this
_FEW = 8  # edges: fewer say little of the misfit
_MISSING = f32(0.1)  # the misfit of a bar or a corner that should show and does not
_GRAZING = f32(0.05)  # the least slope of a ray to the gate's plane

# Finding a gate afresh:
_DISTANCES, _NEARER = 3, f32(0.62)  # how many are tried, and each one over the one before
_ASKEW = f32(55)  # degrees that it is tried turned by
_PASSES = 4  # over the edges, from each start
_SPREAD, _YAW_SPREAD = f32(0.15), f32(0.4)  # of a start: as a share of its distance, and in rad
_GOOD_ENOUGH, _CLEARLY_BETTER = f32(0.12), f32(0.02)  # misfits

_NONE = Vec4(ZERO, ZERO, ZERO, ZERO)
_CERTAIN = (_NONE, _NONE, _NONE, _NONE)


class Belief(NamedTuple):
    pose: Pose
    spread: tuple[Vec4, Vec4, Vec4, Vec4]  # the covariance of x, y, z and yaw
    misfit: f32  # with the last picture: 0 is perfect, and 1 hopeless


@subroutine
def refined(belief: Belief, doubt: f32, yaw_doubt: f32, picture: Picture, outline: Block, half_opening: f32) -> Belief:
    """In the light of a picture. First the belief is made less sure, by so many metres and radians."""
    pose, (a, b, c, d), misfit, more = belief.pose, belief.spread, ZERO, doubt * doubt
    a, b = a + Vec4(more, ZERO, ZERO, ZERO), b + Vec4(ZERO, more, ZERO, ZERO)
    c, d = c + Vec4(ZERO, ZERO, more, ZERO), d + Vec4(ZERO, ZERO, ZERO, yaw_doubt * yaw_doubt)
    for edge in range(outline.count):
        way, outward = to_gate(pose, read(outline.rays, edge)), to_gate(pose, read(outline.outward, edge))
        error, slopes, blur = _measure(pose, picture, way, outward, half_opening)
        misfit += lesser(error * error / (_OUTLIER * _OUTLIER * blur * blur), ONE)
        gain = Vec4(dot4(a, slopes), dot4(b, slopes), dot4(c, slopes), dot4(d, slopes))
        # An edge that is far off may belong to another bar, so it is trusted less.
        trust = ONE / (greater(dot4(gain, slopes), ZERO) + blur * blur + TWO * error * error)
        x, y, z, turn = (-trust * error) * gain
        cos, sin = pose.cos - turn * pose.sin, pose.sin + turn * pose.cos
        length = root(cos * cos + sin * sin)
        pose = Pose(pose.centre + Vec3(x, y, z), cos / length, sin / length)
        a, b = a - (trust * gain.w) * gain, b - (trust * gain.x) * gain
        c, d = c - (trust * gain.y) * gain, d - (trust * gain.z) * gain

    misfit /= f32(max(outline.count, _FEW))
    for left in range(-1, 2):
        for up in range(-1, 2):
            bar = pose.centre + (half_opening + HALF * BAR_WIDTH) * to_world(pose, Vec3(ZERO, f32(left), f32(up)))
            misfit += _MISSING if (left or up) and shows_nothing(picture, bar) else ZERO
    return Belief(pose, (a, b, c, d), misfit)


@subroutine
def found(picture: Picture, outline: Block, half_opening: f32) -> Belief:
    """From one picture, facing away from the drone.

    It may be partly out of view, so it is tried from each corner of its box, then askew, and then all that nearer.
    """
    left, top, right, bottom = outline.box
    size, best = greater(right - left, bottom - top), Belief(Pose(picture.position, ONE, ZERO), _CERTAIN, f32(np.inf))
    for _ in range(_DISTANCES):
        distance = TWO * (half_opening + BAR_WIDTH) * focal_length(picture) / size
        for start in range(8):
            x, turn = (left + HALF * size, -_ASKEW) if start & 1 else (right - HALF * size, _ASKEW)
            x, turn = (HALF * (left + right), turn) if start & 4 else (x, ZERO)
            way = distance * ray(picture, x, top + HALF * size if start & 2 else bottom - HALF * size)
            cos, sin = direction(bearing(way.x, way.y) + turn)
            belief = Belief(Pose(picture.position + way, cos, sin), _CERTAIN, ZERO)
            for _ in range(_PASSES):
                belief = Belief(belief.pose, _CERTAIN, ZERO)
                belief = refined(belief, _SPREAD * distance, _YAW_SPREAD, picture, outline, half_opening)
            if belief.misfit < best.misfit - _CLEARLY_BETTER:
                best = belief
        if best.misfit < _GOOD_ENOUGH:
            break
        size /= _NEARER
    facing = -ONE if seen_from(best.pose, picture.position).x > ZERO else ONE
    return Belief(Pose(best.pose.centre, facing * best.pose.cos, facing * best.pose.sin), best.spread, best.misfit)


@inline
def _measure(pose: Pose, picture: Picture, way: Vec3, outward: Vec3, half_opening: f32) -> tuple[f32, Vec4, f32]:
    """How far, in m, a ray meets the gate's plane from the nearer edge that faces `outward`; the slopes of that by the
    gate's pose; and how much of it blur could account for. Both directions are in the gate's axes."""
    eye, outer = seen_from(pose, picture.position), half_opening + BAR_WIDTH
    slant = (ONE / (greater(way.x, _GRAZING) if eye.x < ZERO else lesser(way.x, -_GRAZING))) * way
    point = eye - eye.x * slant
    leftward = (outward.y - outward.x * slant.y) / root(ONE + slant.y * slant.y)
    upward = (outward.z - outward.x * slant.z) / root(ONE + slant.z * slant.z)
    across = Vec3(ZERO, ONE, ZERO) if abs(leftward) > abs(upward) else Vec3(ZERO, ZERO, ONE)
    across = across if leftward * across.y + upward * across.z > ZERO else -ONE * across

    lean = dot(slant, across)
    place = dot(point, across) - FRAME_HALF_DEPTH * abs(lean)  # a bar shows its front or its back, whichever sticks out
    error = place - outer if place > HALF * BAR_WIDTH else place + half_opening
    x, y, z = to_world(pose, Vec3(lean, ZERO, ZERO) - across)
    blur = _LEAST_BLUR + _BLUR * abs(eye.x) * norm(slant) * root(ONE + lean * lean) / focal_length(picture)
    return error, Vec4(x, y, z, -lean * clip(point.y, -outer, outer)), blur
