"""All that the rules and the reward need to know of a team after a tick, measured for a block's lanes at once."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, subroutine
from arena.physics.elementary import bearing
from arena.physics.lanes import LANES, Block, laned, unmasked
from arena.physics.plane import ORIGIN, Vec2, cross, dot, get2, length, set2
from arena.physics.vector import ONE, ZERO, f32, greater, lesser
from arena.scenarios.formation.gaps import GAPS, SHORTLIST
from arena.scenarios.formation.reward import (
    boundary_bonus,
    heading_penalty,
)

_SHORTEST_SQUARED = f32(1e-12)  # a shorter vector has no direction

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
            ("teammates", GAPS),
            ("obstacles", GAPS),
            ("shortlist", SHORTLIST),
            ("flags", "i4"),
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
            position = get2(drone.position, lane)
            error = position - (get2(survey.centre, lane) + slot)
            survey.squared_errors[lane] += dot(error, error)
            survey.worst_error[lane] = unmasked(greater(dot(error, error), survey.worst_error[lane]))
            survey.boundary[lane] += boundary_bonus(length(get2(layout.target, lane) - position))
        for lane in range(LANES):
            course = get2(layout.target, lane) - get2(survey.centre, lane)
            survey.heading[lane] += share * heading_penalty(heading_error(get2(drone.velocity, lane), course))
