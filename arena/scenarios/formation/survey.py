"""All that the rules and the reward need to know of a team after a tick, measured for a block's lanes at once."""

import numpy as np
from numpy.typing import NDArray

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.elementary import bearing
from arena.physics.lanes import LANES, Block, laned, unmasked
from arena.physics.plane import ORIGIN, Vec2, cross, dot, get2, length, set2, squared_miss
from arena.physics.vector import ONE, ZERO, f32, greater, lesser, root
from arena.scenarios.formation.reward import (
    OBSTACLE_ZONE,
    TEAMMATE_ZONE,
    Zone,
    boundary_bonus,
    heading_penalty,
    nearness_penalty,
)

_FAR = f32(100)  # m², more than any squared distance on the map
_SHORTEST_SQUARED = f32(1e-12)  # a shorter vector has no direction

# Over all pairs of one kind: a drone and a teammate, or a drone and an obstacle.
_GAPS = np.dtype(
    [
        ("swept", "f4"),  # m², the least at any moment of the tick
        ("nearest", "f4"),  # m², the least at its end
        ("own", "f4"),  # m², the same for the drone being measured
        ("nearness", "f4"),  # the sum of the penalties
        ("collisions", "f4"),  # pairs that end it in contact
        ("culprit", "i4"),  # the first drone that touched during it, or NOBODY
    ]
)

# Working space, and no part of a game's state.
SURVEY = laned(
    np.dtype(
        [
            ("centre", "f4", (2,)),
            ("centre_move", "f4", (2,)),
            ("squared_errors", "f4"),  # m², summed over the slots
            ("worst_error", "f4"),  # m²
            ("boundary", "f4"),  # the sum of the bonuses
            ("heading", "f4"),  # the mean of the penalties
            ("teammates", _GAPS),
            ("obstacles", _GAPS),
        ]
    )
)


@subroutine
def locate_centre(team: Block, survey: Block) -> None:
    share = ONE / f32(len(team))
    for lane in range(LANES):
        set2(survey.centre, lane, ORIGIN)
        set2(survey.centre_move, lane, ORIGIN)
    for drone in team:
        for lane in range(LANES):
            set2(survey.centre, lane, get2(survey.centre, lane) + share * get2(drone.position, lane))
            set2(survey.centre_move, lane, get2(survey.centre_move, lane) + share * get2(drone.move, lane))


@inline
def heading_error(velocity: Vec2, course: Vec2) -> f32:
    """The angle between them, from 0° to 180°, and 0° if either has no direction."""
    angle = bearing(dot(velocity, course), f32(abs(cross(velocity, course))))
    return angle if lesser(dot(velocity, velocity), dot(course, course)) >= _SHORTEST_SQUARED else ZERO


@subroutine
def survey_shape(layout: Block, team: Block, slots: NDArray[np.float32], survey: Block) -> None:
    """How the drones stand to their slots and to the target."""
    locate_centre(team, survey)
    share = ONE / f32(len(team))
    for lane in range(LANES):
        survey.squared_errors[lane] = survey.worst_error[lane] = survey.boundary[lane] = survey.heading[lane] = ZERO
    for index in range(len(team)):
        drone, slot = team[index], get2(slots, index)
        for lane in range(LANES):
            position, centre, target = get2(drone.position, lane), get2(survey.centre, lane), get2(layout.target, lane)
            error = position - (centre + slot)
            survey.squared_errors[lane] += dot(error, error)
            survey.worst_error[lane] = greater(dot(error, error), survey.worst_error[lane])
            survey.boundary[lane] += boundary_bonus(length(target - position))
            survey.heading[lane] += share * heading_penalty(heading_error(get2(drone.velocity, lane), target - centre))


@subroutine
def survey_gaps(team: Block, obstacles: Block, survey: Block) -> None:
    """How near the drones came to each other and to the obstacles."""
    _clear(survey.teammates)
    _clear(survey.obstacles)
    for index in range(len(team)):
        _measure(team, index, team[:index], TEAMMATE_ZONE, survey.teammates)
        _measure(team, index, obstacles, OBSTACLE_ZONE, survey.obstacles)


@inline
def clearance(gaps: Block, lane: int, zone: Zone) -> f32:
    """The least distance between edges during the tick. Zero or less is contact."""
    return root(gaps.swept[lane]) - zone.contact


@inline
def _clear(gaps: Block) -> None:
    for lane in range(LANES):
        gaps.swept[lane] = gaps.nearest[lane] = _FAR
        gaps.nearness[lane] = gaps.collisions[lane] = ZERO
        gaps.culprit[lane] = NOBODY


@subroutine
def _measure(team: Block, index: int, others: Block, zone: Zone, gaps: Block) -> None:
    """One drone against the `others`. The test is swept, since they can pass right through each other in a tick."""
    drone = team[index]
    for lane in range(LANES):
        gaps.own[lane] = _FAR
    for other in others:
        for lane in range(LANES):
            offset = get2(drone.position, lane) - get2(other.position, lane)
            miss = squared_miss(offset, get2(drone.move, lane) - get2(other.move, lane))
            gaps.swept[lane] = unmasked(lesser(miss, gaps.swept[lane]))
            gaps.own[lane] = unmasked(lesser(dot(offset, offset), gaps.own[lane]))
    for lane in range(LANES):
        gaps.nearest[lane] = unmasked(lesser(gaps.own[lane], gaps.nearest[lane]))
        first = (gaps.culprit[lane] == NOBODY) & (clearance(gaps, lane, zone) <= ZERO)
        gaps.culprit[lane] = index if first else gaps.culprit[lane]
    for lane in range(LANES):
        if gaps.own[lane] < zone.safe * zone.safe:  # in a few lanes of a hundred
            for other in others:
                distance = length(get2(drone.position, lane) - get2(other.position, lane))
                if distance < zone.safe:
                    gaps.nearness[lane] += nearness_penalty(distance, zone)
                    gaps.collisions[lane] += ONE if distance <= zone.contact else ZERO
