"""Stepping games.

Motion, distances and rewards are computed for all of a block's lanes at once, and kept for the teams that are flying.
Only a flight that has just ended goes to the scalar rules.
"""

import numpy as np
from numpy.typing import NDArray

from arena.outcome import Events
from arena.physics.compiler import kernel, subroutine
from arena.physics.flags import flagged_lanes, next_lane
from arena.physics.lanes import LANES, Block, Rows, blocks_for, live_lanes
from arena.physics.plane import get2, set2, set2_where
from arena.physics.vector import ZERO, f32, lesser, root
from arena.scenarios.formation.dimensions import AVOIDANCE_RADIUS, TICK
from arena.scenarios.formation.gaps import clearance, survey_gaps
from arena.scenarios.formation.motion import accelerated, drifted, flown
from arena.scenarios.formation.referee import distance_left, has_arrived, needs_referee, referee
from arena.scenarios.formation.reward import COLLISION_PENALTY, OBSTACLE_ZONE, SUCCESS_BONUS, TEAMMATE_ZONE
from arena.scenarios.formation.state import Setup, Status, is_flying
from arena.scenarios.formation.survey import survey_shape
from arena.scenarios.kernels import Log, take_commands


@kernel
def step(
    layouts: Block,
    obstacles: Block,
    flights: Block,
    drones: Block,
    orders: Block,
    actions: NDArray[np.int16],
    slots: NDArray[np.float32],
    setup: Setup,
    surveys: Block,
    nearby: Block,  # room for all the obstacles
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
                take_commands(orders[block, seat, index].command, actions[seat, first : first + lanes], index)
            if not _begin_tick(flight, lanes):
                continue
            for index in range(len(team)):
                _fly(flight, team[index], orders[block, seat, index], setup)
            survey_shape(layout, team, slots, survey)
            survey_gaps(flight, team, obstacles[block], nearby, survey, lanes)
            _account(layout, flight, survey, len(team), setup)
            for lane in range(LANES):
                survey.flags[lane] = needs_referee(layout, flight, survey, lane, setup)
            flagged = flagged_lanes(survey.flags, lanes)
            while flagged:
                lane, flagged = next_lane(flagged)
                referee(layout, flights[block], seat, team, survey, lane, setup, Log(events, event_count, first + lane))


@kernel
def withdraw(flights: Block, rows: Rows, seat: int) -> bool:
    """False, with nothing changed, unless the other seat is flying in all of these rows."""
    for row in rows:
        if not is_flying(flights[row // LANES, 1 - seat], row % LANES):
            return False
    for row in rows:
        flights[row // LANES, seat].status[row % LANES] = Status.WITHDRAWN.value
    return True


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
        flying |= is_flying(flight, lane)
    return flying


@subroutine
def _fly(flight: Block, drone: Block, order: Block, setup: Setup) -> None:
    for lane in range(LANES):
        before, command, flying = get2(drone.position, lane), get2(order.command, lane), is_flying(flight, lane)
        position, velocity = flown(before, accelerated(get2(drone.velocity, lane), command, setup.damping))
        set2_where(flying, drone.position, lane, position)
        set2_where(flying, drone.velocity, lane, velocity)
        set2_where(flying, drone.move, lane, position - before)


@subroutine
def _account(layout: Block, flight: Block, survey: Block, team_size: int, setup: Setup) -> None:
    """Pay the tick's reward, and add the tick to the flight's totals."""
    teammates, obstacles = survey.teammates, survey.obstacles
    for lane in range(LANES):
        avoiding = obstacles.nearest[lane] < AVOIDANCE_RADIUS * AVOIDANCE_RADIUS
        relaxed = avoiding & setup.mode_switch
        terms = (
            -distance_left(layout, survey, lane),
            survey.boundary[lane],
            SUCCESS_BONUS if has_arrived(layout, survey, lane, setup) else ZERO,
            ZERO if relaxed else -survey.squared_errors[lane],
            ZERO if relaxed else -survey.heading[lane],
            -teammates.nearness[lane],
            -obstacles.nearness[lane],
            -COLLISION_PENALTY * (teammates.collisions[lane] + obstacles.collisions[lane]),
        )
        gap = lesser(clearance(teammates, lane, TEAMMATE_ZONE), clearance(obstacles, lane, OBSTACLE_ZONE))
        flying, total = is_flying(flight, lane), ZERO
        for term, value in enumerate(terms):
            flight.reward[term, lane] = value if flying else ZERO
            total += value
        flight.paper_return[lane] += total if flying else ZERO
        flight.ticks[lane] += flying
        flight.avoiding_ticks[lane] += flying & avoiding
        flight.shape_error[lane] += TICK * root(survey.squared_errors[lane] / f32(team_size)) if flying else ZERO
        if flying:
            flight.clearance[lane] = lesser(gap, flight.clearance[lane])
