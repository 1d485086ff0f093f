"""Stepping games.

Motion, distances and rewards are computed for all of a block's lanes at once, and kept for the teams that are flying.
Only a flight that has just ended goes to the scalar rules.
"""

import numpy as np
from numpy.typing import NDArray

from arena.outcome import NOBODY, Events
from arena.physics.compiler import inline, kernel, subroutine
from arena.physics.lanes import LANES, Block, blocks_for, live_lanes
from arena.physics.vector import ZERO, Vec3, f32, root
from arena.scenarios.formation.dimensions import ARRIVAL_RADIUS, AVOIDANCE_RADIUS, MAX_TICKS, SLOT_TOLERANCE, TICK
from arena.scenarios.formation.layout import HOME
from arena.scenarios.formation.motion import accelerated, drifted, flown
from arena.scenarios.formation.plane import Vec2, get2, least, length, set2
from arena.scenarios.formation.reward import COLLISION_PENALTY, OBSTACLE_ZONE, SUCCESS_BONUS, TEAMMATE_ZONE
from arena.scenarios.formation.scenario import Event
from arena.scenarios.formation.scoring import arrival_score, judge, progress_score
from arena.scenarios.formation.state import Setup, Status, Touched
from arena.scenarios.formation.survey import clearance, survey_gaps, survey_shape
from arena.scenarios.kernels import Log, log_event, take_commands


@kernel
def step(
    layouts: Block,
    obstacles: Block,
    flights: Block,
    drones: Block,
    commands: NDArray[np.float32],
    actions: NDArray[np.int16],
    slots: NDArray[np.float32],
    setup: Setup,
    surveys: Block,
    events: Events,
    event_count: NDArray[np.intp],
) -> None:
    count, survey = actions.shape[1], surveys[0]
    for block in range(blocks_for(count)):
        layout, first, lanes = layouts[block], block * LANES, live_lanes(count, block)
        _drift(layout, obstacles[block])
        for seat in range(2):
            flight, team = flights[block, seat], drones[block, seat]
            for index in range(len(team)):
                take_commands(commands[block, seat, index], actions[seat, first : first + lanes], index)
            if not _begin_tick(flight, lanes):
                continue
            for index in range(len(team)):
                _fly(flight, team[index], commands[block, seat, index], setup)
            survey_shape(layout, team, slots, survey)
            survey_gaps(team, obstacles[block], survey)
            _account(layout, flight, survey, len(team), setup)
            for lane in range(lanes):
                if _needs_referee(layout, flight, survey, lane, setup):
                    log = Log(events, event_count, first + lane)
                    _referee(layout, flights[block], seat, team, survey, lane, setup, log)


@inline
def _is_flying(flight: Block, lane: int) -> bool:
    return bool(flight.status[lane] == Status.FLYING.value)


@inline
def _distance_left(layout: Block, survey: Block, lane: int) -> f32:
    return length(get2(layout.target, lane) - get2(survey.centre, lane))


@inline
def _has_touched(survey: Block, lane: int) -> bool:
    return bool((survey.obstacles.culprit[lane] != NOBODY) | (survey.teammates.culprit[lane] != NOBODY))


@inline
def _has_arrived(layout: Block, survey: Block, lane: int, setup: Setup) -> bool:
    in_order = (survey.worst_error[lane] <= SLOT_TOLERANCE * SLOT_TOLERANCE) & (not _has_touched(survey, lane))
    return bool((_distance_left(layout, survey, lane) < ARRIVAL_RADIUS) & (in_order | (not setup.match_rules)))


@subroutine
def _drift(layout: Block, obstacles: Block) -> None:
    for lane in range(LANES):
        layout.ticks[lane] += 1
    for obstacle in obstacles:
        for lane in range(LANES):
            before = get2(obstacle.position, lane)
            position, velocity = drifted(before, get2(obstacle.velocity, lane))
            set2(obstacle.position, lane, position)
            set2(obstacle.velocity, lane, velocity)
            set2(obstacle.move, lane, position - before)


@subroutine
def _begin_tick(flight: Block, lanes: int) -> bool:
    """Clear the last tick's rewards, and say whether the seat is still flying in any of these games."""
    for term in range(len(flight.reward)):
        for lane in range(LANES):
            flight.reward[term, lane] = ZERO
    flying = False
    for lane in range(lanes):
        flying |= _is_flying(flight, lane)
    return flying


@subroutine
def _fly(flight: Block, drone: Block, command: NDArray[np.float32], setup: Setup) -> None:
    for lane in range(LANES):
        before = get2(drone.position, lane)
        position, velocity = flown(before, accelerated(get2(drone.velocity, lane), get2(command, lane), setup.damping))
        if _is_flying(flight, lane):
            set2(drone.position, lane, position)
            set2(drone.velocity, lane, velocity)
            set2(drone.move, lane, position - before)


@subroutine
def _account(layout: Block, flight: Block, survey: Block, team_size: int, setup: Setup) -> None:
    """Pay the tick's reward, and add the tick to the flight's totals."""
    teammates, obstacles = survey.teammates, survey.obstacles
    for lane in range(LANES):
        avoiding = obstacles.nearest[lane] < AVOIDANCE_RADIUS * AVOIDANCE_RADIUS
        relaxed = avoiding & setup.mode_switch
        terms = (
            -_distance_left(layout, survey, lane),
            survey.boundary[lane],
            SUCCESS_BONUS if _has_arrived(layout, survey, lane, setup) else ZERO,
            ZERO if relaxed else -survey.squared_errors[lane],
            ZERO if relaxed else -survey.heading[lane],
            -teammates.nearness[lane],
            -obstacles.nearness[lane],
            -COLLISION_PENALTY * (teammates.collisions[lane] + obstacles.collisions[lane]),
        )
        gap = least(clearance(teammates, lane, TEAMMATE_ZONE), clearance(obstacles, lane, OBSTACLE_ZONE))
        if _is_flying(flight, lane):
            for term, value in enumerate(terms):
                flight.reward[term, lane] = value
                flight.paper_return[lane] += value
            flight.ticks[lane] += 1
            flight.avoiding_ticks[lane] += avoiding
            flight.shape_error[lane] += TICK * root(survey.squared_errors[lane] / f32(team_size))
            flight.clearance[lane] = least(gap, flight.clearance[lane])


@inline
def _needs_referee(layout: Block, flight: Block, survey: Block, lane: int, setup: Setup) -> bool:
    time_up = layout.ticks[lane] >= MAX_TICKS
    return _is_flying(flight, lane) and (
        time_up or _has_touched(survey, lane) or _has_arrived(layout, survey, lane, setup)
    )


@subroutine
def _referee(
    layout: Block, flights: Block, seat: int, team: Block, survey: Block, lane: int, setup: Setup, log: Log
) -> None:
    """Note a contact, end and score the flight if it is over, and rule if the other seat's is over too."""
    flight, now = flights[seat], TICK * f32(layout.ticks[lane])
    if flight.touched[lane] == Touched.NOTHING and _has_touched(survey, lane):
        on_obstacle = survey.obstacles.culprit[lane] != NOBODY
        flight.touched[lane] = Touched.OBSTACLE.value if on_obstacle else Touched.TEAMMATE.value
        flight.culprit[lane] = (survey.obstacles if on_obstacle else survey.teammates).culprit[lane]

    target, centre, move = get2(layout.target, lane), get2(survey.centre, lane), get2(survey.centre_move, lane)
    trip, left = length(target - HOME), length(target - centre)
    if setup.match_rules and _has_touched(survey, lane):
        drone = team[flight.culprit[lane]]
        flight.status[lane], score = Status.CRASHED.value, ZERO
        _record(log, Event.CONTACT, now, seat, flight, lane, get2(drone.position, lane), get2(drone.move, lane))
    elif _has_arrived(layout, survey, lane, setup):
        before = length(target - (centre - move))
        time = now - TICK * ((ARRIVAL_RADIUS - left) / (before - left) if before >= ARRIVAL_RADIUS else ZERO)
        flight.status[lane], flight.arrival_time[lane] = Status.ARRIVED.value, time
        score = arrival_score(trip, time, flight.shape_error[lane])
        _record(log, Event.ARRIVAL, time, seat, flight, lane, centre, move)
    elif layout.ticks[lane] >= MAX_TICKS:
        flight.status[lane], score = Status.OUT_OF_TIME.value, progress_score(trip, left, flight.shape_error[lane])
        _record(log, Event.TIME_UP, now, seat, flight, lane, centre, move)
    else:
        return
    flight.score[lane] = score if flight.touched[lane] == Touched.NOTHING else ZERO

    if not _is_flying(flights[1 - seat], lane):
        winner, ending, culprit = judge(flights, lane)
        log_event(log, Event.RULING.value, now, winner, culprit, ending, Vec3(target.x, target.y, ZERO), ZERO)


@inline
def _record(log: Log, kind: Event, time: f32, seat: int, flight: Block, lane: int, place: Vec2, move: Vec2) -> None:
    drone, touched = int(flight.culprit[lane]), int(flight.touched[lane])
    log_event(log, kind.value, time, seat, drone, touched, Vec3(place.x, place.y, ZERO), length(move) / TICK)
