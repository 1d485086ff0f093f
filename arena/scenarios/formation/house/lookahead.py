"""Flying a rigid group past obstacles: try many manoeuvres in the mind, one to a lane, and begin the best.

A manoeuvre holds a velocity for some ticks and then heads for the target. The planner has no memory, but what is left
of the last tick's choice is among this tick's, or nearly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import subroutine
from arena.physics.lanes import LANES, Block, laned, unmasked
from arena.physics.plane import Vec2, dot, get2, length, set2, squared_miss
from arena.physics.vector import ONE, ZERO, f32, greater, lesser
from arena.scenarios.formation.dimensions import ARRIVAL_RADIUS, HALF_MAP, MAX_SPEED, OBSTACLE_CONTACT, TICK
from arena.scenarios.formation.house.situation import Briefing, Row, command_for, full_speed, mean2, read2
from arena.scenarios.formation.motion import accelerated, drifted

_HORIZON = 8  # ticks
_SAFE_DISTANCE = OBSTACLE_CONTACT + f32(0.001)  # m
_NEARLY_THERE = f32(1e-6)  # m, for a team that is in the circle but out of shape
_CRASH_COST = f32(60)  # s, in the first tick
_DISCOUNT = f32(0.4)  # for each tick later, since there is more time to find another way

# Velocities are (toward the target, to one side), as shares of full speed.
_SWERVES = ((0.99, 0.14), (0.95, 0.31), (0.85, 0.52), (0.66, 0.75), (0.35, 0.93), (-0.2, 0.98), (0.6, 0.25), (0.1, 0.5))
_BRAKES = ((0.8, 0.0), (0.55, 0.0), (0.2, 0.0), (-0.3, 0.0), (-1.0, 0.0))
_HOLDS = (1, 2, 4)  # ticks


def _manoeuvres() -> NDArray[np.float32]:
    """[3, LANES]: ahead, left, and the ticks for which that is held."""
    velocities = [*_SWERVES, *((ahead, -left) for ahead, left in _SWERVES), *_BRAKES]
    return np.array([(1, 0, 0), *((*velocity, hold) for hold in _HOLDS for velocity in velocities)], f32).T.copy()


_MANOEUVRES = _manoeuvres()

TRIALS = laned(
    np.dtype(
        [
            ("held", "f4", (2,)),  # the manoeuvre's velocity, in the map's axes
            ("position", "f4", (2,)),  # of the group's centre
            ("velocity", "f4", (2,)),
            ("left", "f4"),  # m, to the circle of arrival
            ("miss", "f4"),  # m², the least distance to an obstacle in this tick
            ("cost", "f4"),  # s
        ]
    )
)


class Workspace(NamedTuple):
    trials: Block  # one TRIALS
    forecast: Row  # the obstacles' positions, then their velocities


@subroutine
def best_command(row: Row, briefing: Briefing, members: int, target: Vec2, work: Workspace) -> Vec2:
    """For the first `members` drones, flown as one body whose centre is to reach `target`."""
    columns, trials = briefing.columns, work.trials[0]
    centre, velocity = mean2(row, columns.position, members), mean2(row, columns.velocity, members)
    ahead = full_speed(target - centre)
    for lane in range(LANES):
        set2(trials.held, lane, _MANOEUVRES[0, lane] * ahead + _MANOEUVRES[1, lane] * Vec2(-ahead.y, ahead.x))
        set2(trials.position, lane, centre)
        set2(trials.velocity, lane, velocity)
        trials.left[lane], trials.cost[lane] = greater(length(target - centre) - ARRIVAL_RADIUS, _NEARLY_THERE), ZERO
    for index in range(2 * briefing.obstacles):
        work.forecast[index] = row[columns.obstacle_position + index]
        work.forecast[2 * briefing.obstacles + index] = row[columns.obstacle_velocity + index]

    crash_cost = _CRASH_COST
    for tick in range(_HORIZON):
        _advance(trials, tick, target, briefing.damping)
        _look_around(row, briefing, members, centre, f32(tick + 1) * TICK * MAX_SPEED, work)
        for lane in range(LANES):
            before, after = trials.left[lane], length(target - get2(trials.position, lane)) - ARRIVAL_RADIUS
            flying = before > ZERO
            crash = crash_cost if trials.miss[lane] < _SAFE_DISTANCE * _SAFE_DISTANCE else ZERO
            seconds = TICK if after > ZERO else TICK * before / (before - after)
            trials.cost[lane] += crash + seconds if flying else ZERO
            trials.left[lane] = after if flying & (after > ZERO) else ZERO
        crash_cost *= _DISCOUNT

    best = 0
    for lane in range(LANES):
        trials.cost[lane] += trials.left[lane] / MAX_SPEED
        best = lane if trials.cost[lane] < trials.cost[best] else best
    return command_for(get2(trials.held, best), velocity, briefing.damping)


@subroutine
def _advance(trials: Block, tick: int, target: Vec2, damping: f32) -> None:
    for lane in range(LANES):
        position, velocity, held = get2(trials.position, lane), get2(trials.velocity, lane), get2(trials.held, lane)
        homing, holding = full_speed(target - position), f32(tick) < _MANOEUVRES[2, lane]
        wanted = Vec2(held.x if holding else homing.x, held.y if holding else homing.y)
        velocity = accelerated(velocity, command_for(wanted, velocity, damping), damping)
        set2(trials.position, lane, position + TICK * velocity)
        set2(trials.velocity, lane, velocity)


@subroutine
def _look_around(row: Row, briefing: Briefing, members: int, centre: Vec2, reach: f32, work: Workspace) -> None:
    """Move the forecast on a tick, and find each trial's closest call. No trial has moved beyond `reach`."""
    trials, forecast, velocities = work.trials[0], work.forecast, 2 * briefing.obstacles
    for lane in range(LANES):
        trials.miss[lane] = ONE
    for member in range(members):
        offset = read2(row, briefing.columns.position, member) - centre
        for lane in range(LANES):
            position = get2(trials.position, lane) + offset
            on_map = greater(abs(position.x), abs(position.y)) <= HALF_MAP  # the edge would bend the shape
            trials.miss[lane] = unmasked(trials.miss[lane] if on_map else ZERO)
    for obstacle in range(briefing.obstacles):
        before = read2(forecast, 0, obstacle)
        after, velocity = drifted(before, read2(forecast, velocities, obstacle))
        forecast[2 * obstacle], forecast[2 * obstacle + 1] = after
        forecast[velocities + 2 * obstacle], forecast[velocities + 2 * obstacle + 1] = velocity
        within = reach + length(after - before) + _SAFE_DISTANCE
        for member in range(members):
            away = read2(row, briefing.columns.position, member) - after
            if dot(away, away) < within * within:
                for lane in range(LANES):
                    offset = get2(trials.position, lane) + (away - centre)
                    miss = squared_miss(offset, TICK * get2(trials.velocity, lane) - (after - before))
                    trials.miss[lane] = unmasked(lesser(miss, trials.miss[lane]))
