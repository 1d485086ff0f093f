"""Rulings, their precedence, and the log that they and the other events go into."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.outcome import DRAW, NOBODY, Events
from arena.physics.compiler import inline, subroutine
from arena.physics.contact import NEVER
from arena.physics.vector import f32, norm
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


class Log(NamedTuple):
    """Where one game's events go."""

    events: Events
    length: NDArray[np.intp]  # one element
    row: int


@subroutine
def record(log: Log, kind: Event, time: f32, seat: int, drone: int, detail: int, ball: Ball) -> None:
    event = log.events[log.length[0]]
    log.length[0] += 1
    event.game, event.time, event.kind = log.row, time, kind.value
    event.seat, event.drone, event.detail = seat, drone, detail
    event.position[0], event.position[1], event.position[2] = ball.position
    event.speed = norm(ball.velocity)
