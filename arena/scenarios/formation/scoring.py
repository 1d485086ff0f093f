"""A flight's score, and the ruling between two flights."""

from arena.outcome import DRAW, NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block
from arena.physics.vector import ONE, ZERO, clip, f32, lesser
from arena.scenarios.formation.dimensions import ARRIVAL_RADIUS, MAX_SPEED
from arena.scenarios.formation.scenario import Ending
from arena.scenarios.formation.state import Status, Touched

_ARRIVAL_POINTS, _SPEED_POINTS, _PROGRESS_POINTS = f32(50), f32(50), f32(20)
_SHAPE_PRICE = f32(10)  # s for each m·s of shape error
_WINNING_MARGIN = ONE  # points


@inline
def arrival_score(trip: f32, time: f32, shape_error: f32) -> f32:
    """`trip` is the distance from home to the target."""
    fastest = (trip - ARRIVAL_RADIUS) / MAX_SPEED
    return _ARRIVAL_POINTS + _SPEED_POINTS * lesser(fastest / (time + _SHAPE_PRICE * shape_error), ONE)


@inline
def progress_score(trip: f32, distance_left: f32, shape_error: f32) -> f32:
    """For a flight that ran out of time."""
    progress = clip((trip - distance_left) / (trip - ARRIVAL_RADIUS), ZERO, ONE)
    return _PROGRESS_POINTS * progress / (ONE + _SHAPE_PRICE * shape_error)


@subroutine
def judge(flights: Block, lane: int) -> tuple[int, int, int]:
    """The winner, the ending and the loser's drone at fault, once neither seat is flying."""
    for seat in range(2):
        if flights[1 - seat].status[lane] == Status.WITHDRAWN:
            return seat, Ending.UNOPPOSED.value, NOBODY
    lead = flights[0].score[lane] - flights[1].score[lane]
    if abs(lead) < _WINNING_MARGIN:
        arrived = flights[0].score[lane] >= _ARRIVAL_POINTS
        return DRAW, Ending.DEAD_HEAT.value if arrived else Ending.BOTH_FAILED.value, NOBODY
    winner = 0 if lead > ZERO else 1
    loser = flights[1 - winner]
    if loser.touched[lane] == Touched.OBSTACLE:
        ending = Ending.HIT_OBSTACLE
    elif loser.touched[lane] == Touched.TEAMMATE:
        ending = Ending.HIT_TEAMMATE
    else:
        ending = Ending.OUTFLOWN if loser.status[lane] == Status.ARRIVED else Ending.OUT_OF_TIME
    return winner, ending.value, loser.culprit[lane]
