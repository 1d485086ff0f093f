"""Keeping a plan: the fastest path through the next few gates that the style's limits allow.

A new plan never starts at once, but where the old one will be a moment later, since the sticks act that much ahead.
"""

from typing import NamedTuple

import numpy as np

from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block
from arena.physics.vector import ONE, TWO, ZERO, Vec3, f32, greater, norm
from arena.scenarios.racing.house.curve import Motion, coast, motion_at, shape
from arena.scenarios.racing.house.descent import descend
from arena.scenarios.racing.house.flat import add, copy, read, write
from arena.scenarios.racing.house.guess import SWERVES, guess_leg, split_first_leg, swerve
from arena.scenarios.racing.house.mind import BEHIND, LEG_SIZE, LEGS, PLAN_SIZE
from arena.scenarios.racing.house.steering import LEAD
from arena.scenarios.racing.house.style import Style
from arena.scenarios.racing.house.task import Task, duration_of, take_up
from arena.scenarios.racing.house.telemetry import TICK, Build, Drone, present_motion
from arena.scenarios.racing.measures import RUN_OFF

_OVERDUE = f32(0.1)  # s after which a gate that has not been counted was missed
_TOO_LATE = f32(0.18)  # s before a gate, when a new plan could change nothing
_OFF_COURSE = f32(0.3)  # m
_NUDGED, _NUDGED_AFAR = f32(0.03), f32(0.02)  # a gate must move by so many m, and this share of its distance, to matter
_ELSEWHERE = f32(0.5)  # m by which it must move for the old plan to be no guide
_CHECKS, _IN_THE_WAY = 8, f32(2.5)  # points of a leg, and m from one of them to a gate's centre
_UNFLYABLE = f32(0.5)  # s of excess
_LONG_LEG = f32(1.25)  # s
_TRIES = 28  # for a plan that starts from the last one, and twice as many otherwise
_LAUNCH = f32(60)  # m/s³ toward the first gate from a standstill, at full effort
_FORESIGHT = f32(0.45)  # of the blind speed, added for the square of the number of further gates that are known
_LEEWAY = Vec3(*[RUN_OFF - TWO] * 3)  # m beyond the box around the gates
_ROUNDING = f32(1e-4)  # s


class Rules(NamedTuple):
    """What holds for a whole match."""

    style: Style
    window: f32  # as a Task's
    window_weight: f32
    assumed_lightness: f32  # until the vehicle has been felt


@subroutine
def keep_planned(desk: Block, mind: Block, drone: Drone, build: Build, rules: Rules) -> None:
    """Move the plan on by a tick, and renew it if it is time to. At least one coming gate must be known."""
    plan, position, may_split = mind.plan, read(mind.position, 0), True
    plan.clock += TICK
    skipped, left = plan.first - mind.passed, plan.pieces[1].duration - plan.clock
    if not (plan.legs and 0 <= skipped < min(mind.known, 2) and (plan.clock if skipped else -left) < _OVERDUE):
        _set_out(mind, present_motion(drone, position), rules.style)
    elif plan.clock < ZERO:
        return
    elif left < LEAD + TICK and (plan.detour or skipped + 1 < mind.known):  # the first leg is all but flown
        _hand_over(plan, left, position, drone.velocity)
        may_split = not plan.detour
        plan.first, plan.detour, plan.legs = plan.first + 1 - plan.detour, 0, plan.legs - 1
        copy(plan.values[LEG_SIZE:], plan.values)
    elif left > _TOO_LATE and not skipped and _is_stale(mind, rules.style):
        _hand_over(plan, LEAD, position, drone.velocity)
        plan.values[0] = left - LEAD
        if _shift(mind) > _ELSEWHERE:
            plan.legs = plan.detour = 0
    else:
        return
    _renew(desk, mind, build, rules, may_split)


@subroutine
def planned_motion(plan: Block, ahead: f32) -> Motion:
    """So many seconds from now."""
    index, time = 0, plan.clock + ahead + plan.pieces[0].duration
    while index < plan.legs and time >= plan.pieces[index].duration - _ROUNDING:
        index, time = index + 1, time - plan.pieces[index].duration
    return motion_at(plan.pieces[index], time)


@inline
def _is_stale(mind: Block, style: Style) -> bool:
    plan, position = mind.plan, read(mind.position, 0)
    return bool(
        plan.legs < min(min(mind.known, style.horizon) + plan.detour, LEGS)
        or plan.lane != mind.traffic.lane
        or plan.excess > _UNFLYABLE
        or _is_obstructed(mind)
        or _shift(mind) > _NUDGED + _NUDGED_AFAR * norm(read(plan.aim, 0) - position)
        or norm(motion_at(plan.pieces[1], plan.clock).position - position) > _OFF_COURSE
    )


@subroutine
def _is_obstructed(mind: Block) -> bool:
    """Whether a gate that the pilot has only now heard of stands near the first leg."""
    plan, leg, newest = mind.plan, mind.plan.pieces[1], read(mind.gates[BEHIND + mind.known - 1].centre, 0)
    news, plan.heard = plan.heard < mind.passed + mind.known, mind.passed + mind.known
    for point in range(_CHECKS if news else 0):
        if norm(motion_at(leg, leg.duration * f32(point + 1) / f32(_CHECKS)).position - newest) < _IN_THE_WAY:
            return True
    return False


@inline
def _shift(mind: Block) -> f32:
    """How far the next gate has turned out to be from where the plan has it."""
    return norm(read(mind.gates[BEHIND].centre, 0) - read(mind.plan.aim, 0))


@subroutine
def _set_out(mind: Block, now: Motion, style: Style) -> None:
    """Lead in from the present motion, with no plan to go by."""
    plan, way = mind.plan, read(mind.gates[BEHIND].centre, 0) - now.position
    if norm(now.jerk) + norm(now.velocity) < ONE:
        now = Motion(now.position, now.velocity, now.acceleration, (_LAUNCH * style.effort / (norm(way) + ONE)) * way)
    coast(plan.pieces[0], now, LEAD)
    plan.clock, plan.first, plan.legs, plan.detour = -LEAD, mind.passed, 0, 0


@subroutine
def _hand_over(plan: Block, after: f32, position: Vec3, velocity: Vec3) -> None:
    """Lead in along the first leg for so many seconds more, moved to where the drone really is."""
    plan.pieces[0] = plan.pieces[1]
    piece, time = plan.pieces[0], plan.clock
    planned = motion_at(piece, time)
    drift = velocity - planned.velocity
    add(piece.powers, 0, position - planned.position - time * drift)
    add(piece.powers, 1, drift)
    piece.duration, plan.clock = time + after, -after


@subroutine
def _renew(desk: Block, mind: Block, build: Build, rules: Rules, may_split: bool) -> None:
    """Start from the plan's legs. While the result cannot be flown, try from none, and then with each swerve."""
    plan, least, next_gate = mind.plan, f32(np.inf), BEHIND + mind.plan.first - mind.passed
    for attempt in range(2 + len(SWERVES)):
        kept, detour = (0, 0) if attempt else (plan.legs, plan.detour)
        task = _task(mind, detour, build, rules)
        start, desk.route[0] = task.start, plan.waypoint
        for index in range(PLAN_SIZE):
            desk.values[index] = plan.values[index] if index < kept * LEG_SIZE else ZERO
        for leg in range(task.legs):
            if leg >= detour:
                desk.route[leg] = mind.gates[next_gate + leg - detour]
            if leg >= kept:
                guess_leg(desk, leg, start, task)
            start = take_up(desk, desk.values, leg, start)
        if attempt > 1:
            task = _task(mind, 1, build, rules)
            swerve(desk, task, SWERVES[attempt - 2])
        elif may_split and not detour and desk.values[0] > _LONG_LEG:
            task = _task(mind, 1, build, rules)
            split_first_leg(desk, task)
        descend(desk, mind.gates, task, _TRIES if kept else 2 * _TRIES)
        # Their costs cannot be compared, since a waypoint may have taken the place of the last gate.
        badness = TWO * desk.excess + desk.values[0] + (desk.values[LEG_SIZE] if task.legs > task.gates else ZERO)
        if badness < least or not attempt:
            least = badness
            _adopt(desk, plan, task)
        if plan.excess < _UNFLYABLE:
            break
    write(plan.aim, 0, read(mind.gates[next_gate].centre, 0))
    plan.heard = mind.passed + mind.known


@subroutine
def _adopt(desk: Block, plan: Block, task: Task) -> None:
    plan.legs, plan.detour, plan.lane, plan.excess = task.legs, task.legs - task.gates, task.lane, desk.excess
    start, plan.waypoint = task.start, desk.route[0]
    copy(desk.values, plan.values)
    for leg in range(task.legs):
        end = take_up(desk, desk.values, leg, start)
        shape(plan.pieces[1 + leg], start.position, desk.weights, duration_of(desk.values, leg))
        start = end


@subroutine
def _task(mind: Block, detour: int, build: Build, rules: Rules) -> Task:
    style, skipped, lead_in = rules.style, mind.plan.first - mind.passed, mind.plan.pieces[0]
    gates, low = min(mind.known - skipped, style.horizon, LEGS - detour), read(mind.low, 0) - _LEEWAY
    exit_speed = style.blind_speed * (ONE + _FORESIGHT * f32((gates - 1) * (gates - 1)))
    return Task(
        start=motion_at(lead_in, lead_in.duration),
        legs=gates + detour,
        gates=gates,
        build=build,
        thrust=style.effort * build.full_thrust,
        turn_rate=style.turn_rate,
        top_speed=style.top_speed,
        exit_speed=ZERO if skipped + gates == mind.to_finish else exit_speed,
        low=Vec3(low.x, low.y, greater(low.z, mind.floor)),
        high=read(mind.high, 0) + _LEEWAY,
        window=rules.window,
        window_weight=rules.window_weight,
        lane=mind.traffic.lane,
        side=read(mind.traffic.side, 0),
    )
