"""The rules of a heat, applied to a tick that has been flown: passes, the ends of runs, and who has won."""

from typing import NamedTuple

from arena.outcome import DRAW, NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.contact import NEVER, falls_below, rises_above
from arena.physics.lanes import Block, get3, set3
from arena.physics.quadrotor import SUBSTEPS
from arena.physics.vector import ONE, ZERO, Vec3, f32, greater, lesser, norm
from arena.scenarios.kernels import Log, log_event
from arena.scenarios.racing.contact_rules import at_fault, first_contact, forget_excuse
from arena.scenarios.racing.gates import hits_frame, passes, seen_from
from arena.scenarios.racing.measures import DRONE_RADIUS, SAME_DISTANCE, SAME_TIME, STALL_SECONDS
from arena.scenarios.racing.outlook import look_ahead
from arena.scenarios.racing.state import (
    RACING,
    WITHDRAWN,
    Moment,
    Race,
    Setup,
    clock,
    gates_passed,
    position_at,
    true_pose,
    velocity_at,
)
from arena.scenarios.racing.terms import Ending, Event

_END_OF_TICK = Moment(SUBSTEPS - 1, ONE)


class Incident(NamedTuple):
    at: f32  # the fraction of the substep, or NEVER
    kind: int  # an Event
    gate: int  # the one that was passed or hit, from 1; or 0


_NOTHING = Incident(NEVER, 0, 0)


@subroutine
def judge(race: Race, traces: Block, lane: int, setup: Setup, log: Log) -> None:
    """Deal with all that happened in the tick, in its order."""
    traces[0].passed_in[lane] = traces[1].passed_in[lane] = -1
    for substep in range(SUBSTEPS):
        now = ZERO
        while True:
            first, second = _next(race, traces, 0, lane, substep, setup), _next(race, traces, 1, lane, substep, setup)
            seat, incident = (1, second) if second.at < first.at else (0, first)
            contact = greater(first_contact(race, traces, lane, substep), now) if setup.contact else NEVER
            now = lesser(contact, incident.at)
            if now == NEVER:
                break
            if contact < incident.at:
                _rule_on_contact(race, traces, lane, Moment(substep, now), log)
            elif incident.kind == Event.GATE.value:
                _pass_gate(race, traces[seat], seat, lane, Moment(substep, now), log)
            else:
                _stop(race, traces[seat], seat, lane, Moment(substep, now), incident.kind, incident.gate, log)
        if setup.contact:
            forget_excuse(race, traces, lane, substep)
    for seat in range(2):
        if race.runs[seat].stop[lane] == RACING and is_overdue(race.heat, race.runs[seat], lane, setup):
            late = clock(race.heat, lane, _END_OF_TICK) >= setup.time_limit
            kind = Event.TIME_LIMIT.value if late else Event.STALLED.value
            _stop(race, traces[seat], seat, lane, _END_OF_TICK, kind, 0, log)


@inline
def is_overdue(heat: Block, run: Block, lane: int, setup: Setup) -> bool:
    """By the end of the tick."""
    time = clock(heat, lane, _END_OF_TICK)
    return bool((time >= setup.time_limit) | (time - run.last_pass[lane] >= STALL_SECONDS))


@inline
def _next(race: Race, traces: Block, seat: int, lane: int, substep: int, setup: Setup) -> Incident:
    """The first thing still to happen to this drone in the substep, contact aside. A crash wins a tie with a pass."""
    heat, run, trace = race.heat, race.runs[seat], traces[seat]
    if not trace.flagged[lane] or run.stop[lane] != RACING:
        return _NOTHING
    start, end = get3(trace.path[substep], lane), get3(trace.path[substep + 1], lane)
    crash = _leaves(heat, lane, start, end) if trace.near_edge[lane] else _NOTHING
    passing = _NOTHING
    near, last = trace.near_gates[lane], trace.last_near[lane]
    for gate in range(0 if near > 1 else last + 1 - near, last + 1):
        pose = true_pose(race.gates[gate], lane)
        a, b = seen_from(pose, start), seen_from(pose, end)
        at = hits_frame(a, b, setup.half_opening)
        crash = Incident(at, Event.FRAME_HIT.value, gate + 1) if at < crash.at else crash
        if gate == run.next_gate[lane] and substep != trace.passed_in[lane]:
            passing = Incident(passes(a, b, setup.half_opening), Event.GATE.value, gate + 1)
    return passing if passing.at < crash.at else crash


@subroutine
def _leaves(heat: Block, lane: int, start: Vec3, end: Vec3) -> Incident:
    """By the ground or the bounds."""
    crash = Incident(falls_below(start.z, end.z, DRONE_RADIUS), Event.GROUND.value, 0)
    for axis in range(3):
        below = falls_below(start[axis], end[axis], heat.low[axis, lane])
        at = lesser(below, rises_above(start[axis], end[axis], heat.high[axis, lane]))
        crash = Incident(at, Event.OUT_OF_BOUNDS.value, 0) if at < crash.at else crash
    return crash


@subroutine
def _pass_gate(race: Race, trace: Block, seat: int, lane: int, moment: Moment, log: Log) -> None:
    heat, run = race.heat, race.runs[seat]
    time, position = clock(heat, lane, moment), position_at(trace, lane, moment)
    speed, passed = norm(velocity_at(trace, lane, moment)), gates_passed(heat, run, lane)
    log_event(log, Event.GATE.value, time, seat, 0, int(passed) + 1, position, speed)
    race.splits[seat, passed, lane] = run.last_pass[lane] = time
    run.gate_speed_sum[lane] += speed
    run.new_gates[lane] += 1
    run.next_gate[lane] += 1
    if run.next_gate[lane] == heat.gate_count[lane]:
        run.next_gate[lane] = 0
        run.laps_done[lane] += 1
    look_ahead(race, seat, lane)
    set3(trace.origin, lane, position)
    trace.passed_in[lane] = moment.substep
    run.closest[lane] = norm(get3(run.aim, lane) - position)
    if run.laps_done[lane] == heat.laps[lane]:
        _stop(race, trace, seat, lane, moment, Event.FINISH.value, 0, log)


@subroutine
def _stop(race: Race, trace: Block, seat: int, lane: int, moment: Moment, kind: int, gate: int, log: Log) -> None:
    run, position = race.runs[seat], position_at(trace, lane, moment)
    run.stop[lane], run.stopped_at[lane] = kind, clock(race.heat, lane, moment)
    set3(race.drones[seat].position, lane, position)
    log_event(log, kind, run.stopped_at[lane], seat, 0, gate, position, norm(velocity_at(trace, lane, moment)))


@subroutine
def _rule_on_contact(race: Race, traces: Block, lane: int, moment: Moment, log: Log) -> None:
    culprit, rule = at_fault(race, traces, lane, moment)
    where = f32(0.5) * (position_at(traces[0], lane, moment) + position_at(traces[1], lane, moment))
    closing = norm(velocity_at(traces[0], lane, moment) - velocity_at(traces[1], lane, moment))
    log_event(log, Event.CONTACT.value, clock(race.heat, lane, moment), culprit, NOBODY, rule, where, closing)
    if culprit == NOBODY:
        race.heat.excused[lane] = True
    else:
        _stop(race, traces[culprit], culprit, lane, moment, Event.DISQUALIFIED.value, 0, log)


@subroutine
def declare_result(race: Race, lane: int, log: Log) -> None:
    """Once both runs have ended."""
    runs, winner = race.runs, _winner(race, lane)
    if winner == DRAW:
        ending, loser = Ending.DEAD_HEAT.value, 0
    else:
        loser = 1 - winner
        stop = runs[loser].stop[lane]
        ending = Ending.UNOPPOSED.value if stop == WITHDRAWN else stop - Event.FINISH.value
    time, where = greater(runs[0].stopped_at[lane], runs[1].stopped_at[lane]), get3(race.drones[loser].position, lane)
    log_event(log, Event.RULING.value, time, winner, NOBODY if winner == DRAW else 0, ending, where, ZERO)


@inline
def _winner(race: Race, lane: int) -> int:
    first, second = race.runs[0], race.runs[1]
    ranks = _rank(race.heat, first, lane), _rank(race.heat, second, lane)
    if ranks[0] != ranks[1]:
        return int(ranks[1] > ranks[0])
    if first.stop[lane] == Event.FINISH.value:
        gap, same = first.last_pass[lane] - second.last_pass[lane], SAME_TIME
    else:
        gap, same = first.closest[lane] - second.closest[lane], SAME_DISTANCE
    return DRAW if abs(gap) <= same else int(gap > ZERO)


@inline
def _rank(heat: Block, run: Block, lane: int) -> int:
    """Higher is better. A finisher has passed the most gates there are."""
    if run.stop[lane] == WITHDRAWN:
        return -2
    return -1 if run.stop[lane] == Event.DISQUALIFIED.value else int(gates_passed(heat, run, lane))
