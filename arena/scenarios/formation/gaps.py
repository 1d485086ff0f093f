"""How near a team's drones came to each other and to the obstacles in a tick, measured for a block's lanes at once.

Most obstacles are too far away to matter, so each lane first makes a shortlist, and only that is measured.
"""

import numpy as np

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.flags import flagged_lanes, next_lane
from arena.physics.lanes import LANES, Block, unmasked
from arena.physics.plane import Vec2, dot, get2, length, set2, squared_miss
from arena.physics.vector import ONE, ZERO, f32, greater, lesser, root
from arena.scenarios.formation.dimensions import AVOIDANCE_RADIUS
from arena.scenarios.formation.reward import OBSTACLE_ZONE, TEAMMATE_ZONE, Zone, nearness_penalty
from arena.scenarios.formation.state import is_flying

_FAR = f32(100)  # m or m², more than any distance on the map or its square
_SLACK = f32(0.001)  # m: more than any rounding

# Over all pairs of one kind: a drone and a teammate, or a drone and an obstacle.
GAPS = np.dtype(
    [
        ("swept", "f4"),  # m², the least at any moment of the tick
        ("nearest", "f4"),  # m², the least at its end
        ("own", "f4"),  # m², the same for the drone being measured
        ("nearness", "f4"),  # the sum of the penalties
        ("collisions", "f4"),  # pairs that end it in contact
        ("culprit", "i4"),  # the first drone that touched during it, or NOBODY
        ("flags", "i4"),
    ]
)

SHORTLIST = np.dtype(
    [
        ("low", "f4", (2,)),  # the box that an obstacle must enter to be listed
        ("high", "f4", (2,)),
        ("length", "i4"),
        ("flags", "i4"),
    ]
)


@subroutine
def survey_gaps(flight: Block, team: Block, obstacles: Block, nearby: Block, survey: Block, lanes: int) -> None:
    """`nearby` is room for as many bodies as there are obstacles."""
    _clear(survey.teammates)
    for index in range(1, len(team)):
        _measure(team[index], index, team[:index], TEAMMATE_ZONE, survey.teammates, lanes)
    _surround(flight, team, survey.teammates, survey.shortlist)
    longest = _pick(obstacles, survey.shortlist, nearby, lanes)
    _clear(survey.obstacles)
    for index in range(len(team)):
        _measure(team[index], index, nearby[:longest], OBSTACLE_ZONE, survey.obstacles, lanes)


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
def _surround(flight: Block, team: Block, teammates: Block, box: Block) -> None:
    """An obstacle that stays outside the box can neither start avoidance mode nor lower the least clearance."""
    for lane in range(LANES):
        set2(box.low, lane, Vec2(_FAR, _FAR))
        set2(box.high, lane, Vec2(-_FAR, -_FAR))
    for drone in team:
        for axis in range(2):
            for lane in range(LANES):
                low, high = _span(drone, axis, lane)
                box.low[axis, lane] = unmasked(lesser(low, box.low[axis, lane]))
                box.high[axis, lane] = unmasked(greater(high, box.high[axis, lane]))
    for lane in range(LANES):
        least = lesser(flight.clearance[lane], clearance(teammates, lane, TEAMMATE_ZONE))
        margin = greater(least + OBSTACLE_ZONE.contact, AVOIDANCE_RADIUS) + _SLACK
        margin = margin if is_flying(flight, lane) else -_FAR
        set2(box.low, lane, get2(box.low, lane) - Vec2(margin, margin))
        set2(box.high, lane, get2(box.high, lane) + Vec2(margin, margin))


@subroutine
def _pick(obstacles: Block, shortlist: Block, nearby: Block, lanes: int) -> int:
    """Copy each lane's shortlist to `nearby`, in order. Returns the longest's length, to which all are padded."""
    longest = 0
    for lane in range(LANES):
        shortlist.length[lane] = 0
    for obstacle in obstacles:
        for lane in range(LANES):
            shortlist.flags[lane] = _overlaps(obstacle, shortlist, 0, lane) & _overlaps(obstacle, shortlist, 1, lane)
        flagged = flagged_lanes(shortlist.flags, lanes)
        while flagged:
            lane, flagged = next_lane(flagged)
            place = shortlist.length[lane]
            if place == longest:
                _put_far_away(nearby[place])
                longest += 1
            set2(nearby[place].position, lane, get2(obstacle.position, lane))
            set2(nearby[place].move, lane, get2(obstacle.move, lane))
            shortlist.length[lane] += 1
    return longest


@inline
def _overlaps(body: Block, box: Block, axis: int, lane: int) -> bool:
    low, high = _span(body, axis, lane)
    return bool((high >= box.low[axis, lane]) & (low <= box.high[axis, lane]))


@inline
def _span(body: Block, axis: int, lane: int) -> tuple[f32, f32]:
    """The least and the greatest of this coordinate during the tick."""
    end = body.position[axis, lane]
    start = end - body.move[axis, lane]
    return lesser(start, end), greater(start, end)


@inline
def _put_far_away(body: Block) -> None:
    for lane in range(LANES):
        set2(body.position, lane, Vec2(_FAR, _FAR))


@subroutine
def _measure(drone: Block, index: int, others: Block, zone: Zone, gaps: Block, lanes: int) -> None:
    """The test is swept, since the drone and the `others` can pass right through each other in a tick."""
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
        gaps.flags[lane] = first | (gaps.own[lane] < zone.safe * zone.safe)
    flagged = flagged_lanes(gaps.flags, lanes)  # a few in a hundred
    while flagged:
        lane, flagged = next_lane(flagged)
        if gaps.culprit[lane] == NOBODY and clearance(gaps, lane, zone) <= ZERO:
            gaps.culprit[lane] = index
        for other in others:
            distance = length(get2(drone.position, lane) - get2(other.position, lane))
            if distance < zone.safe:
                gaps.nearness[lane] += nearness_penalty(distance, zone)
                gaps.collisions[lane] += ONE if distance <= zone.contact else ZERO
