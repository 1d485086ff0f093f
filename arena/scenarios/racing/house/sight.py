"""The next gate as a pilot makes it out from its camera. Places are measured from the start, by adding up velocities.

So a gate that has been seen once can be flown through blind, as it must be when a hard tilt takes it out of view.
"""

from typing import NamedTuple

import numpy as np

from arena.physics.compiler import kernel, subroutine
from arena.physics.lanes import Block, Rows
from arena.physics.vector import HALF, ZERO, f32, lesser, norm
from arena.scenarios.kernels import put
from arena.scenarios.racing.gates import seen_from
from arena.scenarios.racing.house.course import count_gates, note_gate, pose_of, set_pose
from arena.scenarios.racing.house.flat import Values, add, read, read4, write
from arena.scenarios.racing.house.mind import BEHIND
from arena.scenarios.racing.house.outline import Picture, Pixels, locate, ray, trace
from arena.scenarios.racing.house.survey import Belief, found, refined
from arena.scenarios.racing.house.telemetry import TICK, read_drone

_EARLIER = f32(0.375)  # the weight of a tick's first velocity in the mean over its substeps
_TOO_NEAR = f32(1.2)  # m from a gate, where its bars show more of their depth than of their faces
_THROUGH, _JUST_THROUGH = f32(1), f32(2)  # m past a gate's plane, and from its centre
_DIP = f32(0.35)  # m: the ground has no features, so a path stays this near to the lowest of the start and the gates
_DRIFT, _YAW_DRIFT = f32(0.01), f32(0.02)  # doubt added each frame: a share of the distance, and rad

_PERFECT_FIT, _CLOSE_FIT, _FAIR_FIT, _CLEARLY_BETTER = f32(0.08), f32(0.17), f32(0.3), f32(0.05)  # misfits
_SOME_EDGES, _MANY_EDGES = 6, 12
_MOST_TRUST, _LEAST_TRUST = 10, -2
# Focal lengths by which a gate's centre may be out of view. The less of it shows, the more easily it is mistaken.
_JUST_OUTSIDE, _WELL_OUTSIDE = f32(0.1), f32(0.35)


class Eyes(NamedTuple):
    frame_age: int  # its column in the state
    half_opening: f32
    scatter: f32
    seed: int


@kernel
def watch(state: Values, images: Pixels, slots: Rows, minds: Block, eyes: Eyes, outlines: Block) -> None:
    outline = outlines[0]
    for index in range(len(state)):
        mind, drone = minds[slots[index]], read_drone(state[index])
        if not drone.racing:
            continue
        sight = mind.sight
        add(mind.position, 0, TICK * (drone.velocity + _EARLIER * (read(sight.velocity, 0) - drone.velocity)))
        write(sight.velocity, 0, drone.velocity)

        # A gate that was flown through and not counted faces the other way, so it too is looked for anew.
        picture = Picture(images[index], read(mind.position, 0), drone.attitude)
        place = seen_from(pose_of(sight), picture.position)
        if drone.passed != mind.passed or (place.x > _THROUGH and norm(place) < _JUST_THROUGH):
            mind.known = 0
        count_gates(mind, drone.passed)
        if state[index, eyes.frame_age] or (mind.known and norm(place) < _TOO_NEAR):
            continue

        trace(picture, outline)
        _survey(mind, picture, outline, eyes)
        sight.glimpsed = outline.count > 0 and not mind.known
        if sight.glimpsed:
            left, top, right, bottom = outline.box
            write(sight.hint, 0, ray(picture, HALF * (left + right), HALF * (top + bottom)))
        elif mind.known and norm(read(outline.others, 0)):
            write(sight.hint, 0, read(outline.others, 0))


@subroutine
def _survey(mind: Block, picture: Picture, outline: Block, eyes: Eyes) -> None:
    """A belief that many pictures have borne out survives a few that do not."""
    sight = mind.sight
    spread = read4(sight.spread, 0), read4(sight.spread, 4), read4(sight.spread, 8), read4(sight.spread, 12)
    belief = Belief(pose_of(sight), spread, f32(np.inf))
    if mind.known:
        drift = _DRIFT * norm(belief.pose.centre - picture.position)
        belief = refined(belief, drift, _YAW_DRIFT, picture, outline, eyes.half_opening)
    if belief.misfit < _CLOSE_FIT:
        sight.trust = min(sight.trust + (outline.count >= _MANY_EDGES), _MOST_TRUST)
    else:
        sight.trust = sight.trust - 1 if mind.known else 0
        if sight.trust <= 0 and outline.count >= _SOME_EDGES and not outline.sliver:
            fresh = found(picture, outline, eyes.half_opening)
            convincing = fresh.misfit < _PERFECT_FIT and outline.count >= _MANY_EDGES
            in_view = locate(picture, fresh.pose.centre)[2] < (_WELL_OUTSIDE if convincing else _JUST_OUTSIDE)
            if in_view and fresh.misfit < belief.misfit - _CLEARLY_BETTER:
                belief, sight.trust = fresh, 0
        if not belief.misfit < _FAIR_FIT:
            mind.known = mind.known if sight.trust >= _LEAST_TRUST else 0
            return
    set_pose(sight, belief.pose)
    for row, values in enumerate(belief.spread):
        put(sight.spread, 4 * row, values)
    note_gate(mind, BEHIND, belief.pose, ZERO, eyes.scatter, eyes.seed)
    mind.known, mind.floor = 1, lesser(lesser(mind.floor, -_DIP), belief.pose.centre.z - _DIP)
