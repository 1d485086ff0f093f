"""Rulings, their precedence, and the log that they and the other events go into."""

from typing import NamedTuple

from arena.outcome import DRAW, NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.contact import NEVER
from arena.physics.vector import f32, norm
from arena.scenarios.kernels import Log, log_event
from arena.scenarios.volleyball.scenario import Ending, Event
from arena.scenarios.volleyball.state import UNDECIDED, Ball


class Ruling(NamedTuple):
    at: f32  # the fraction of the substep; NEVER if play goes on
    winner: int
    ending: int
    culprit: int


PLAY_ON = Ruling(NEVER, UNDECIDED, 0, NOBODY)


@inline
def against(seat: int, ending: Ending, at: f32, culprit: int) -> Ruling:
    return Ruling(at, 1 - seat, ending.value, culprit)


@inline
def drawn(ending: Ending, at: f32) -> Ruling:
    return Ruling(at, DRAW, ending.value, NOBODY)


@subroutine
def earliest(first: Ruling, second: Ruling) -> Ruling:
    """The earlier ruling stands. Two at the same moment with different winners make a draw."""
    if first.at == second.at and first.at != NEVER and first.winner != second.winner:
        return drawn(Ending.SIMULTANEOUS, first.at)
    return second if second.at < first.at else first


@inline
def record(log: Log, kind: Event, time: f32, seat: int, drone: int, detail: int, ball: Ball) -> None:
    log_event(log, kind.value, time, seat, drone, detail, ball.position, norm(ball.velocity))
