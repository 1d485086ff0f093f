"""When a flight ends, and what follows: its score, its event, and the ruling."""

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block
from arena.physics.plane import Vec2, get2, length
from arena.physics.vector import ZERO, Vec3, f32
from arena.scenarios.formation.dimensions import ARRIVAL_RADIUS, MAX_TICKS, SLOT_TOLERANCE, TICK
from arena.scenarios.formation.layout import HOME
from arena.scenarios.formation.scenario import Event
from arena.scenarios.formation.scoring import arrival_score, judge, progress_score
from arena.scenarios.formation.state import Setup, Status, Touched, is_flying
from arena.scenarios.kernels import Log, log_event


@inline
def distance_left(layout: Block, survey: Block, lane: int) -> f32:
    return length(get2(layout.target, lane) - get2(survey.centre, lane))


@inline
def _has_touched(survey: Block, lane: int) -> bool:
    return bool((survey.obstacles.culprit[lane] != NOBODY) | (survey.teammates.culprit[lane] != NOBODY))


@inline
def has_arrived(layout: Block, survey: Block, lane: int, setup: Setup) -> bool:
    in_order = (survey.worst_error[lane] <= SLOT_TOLERANCE * SLOT_TOLERANCE) & (not _has_touched(survey, lane))
    return bool((distance_left(layout, survey, lane) < ARRIVAL_RADIUS) & (in_order | (not setup.match_rules)))


@inline
def needs_referee(layout: Block, flight: Block, survey: Block, lane: int, setup: Setup) -> bool:
    time_up = layout.ticks[lane] >= MAX_TICKS
    return bool(
        is_flying(flight, lane) & (time_up | _has_touched(survey, lane) | has_arrived(layout, survey, lane, setup))
    )


@subroutine
def referee(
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
    elif has_arrived(layout, survey, lane, setup):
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

    if not is_flying(flights[1 - seat], lane):
        winner, ending, culprit = judge(flights, lane)
        log_event(log, Event.RULING.value, now, winner, culprit, ending, Vec3(target.x, target.y, ZERO), ZERO)


@inline
def _record(log: Log, kind: Event, time: f32, seat: int, flight: Block, lane: int, place: Vec2, move: Vec2) -> None:
    drone, touched = int(flight.culprit[lane]), int(flight.touched[lane])
    log_event(log, kind.value, time, seat, drone, touched, Vec3(place.x, place.y, ZERO), length(move) / TICK)
