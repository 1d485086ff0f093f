"""The ball against a drone: when they meet, whether that is legal, and the bounce."""

from typing import NamedTuple

import numpy as np

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.contact import NEVER, Solid, may_come_within, sweep_sphere
from arena.physics.lanes import Block, get3
from arena.physics.quadrotor import SUBSTEP, attitude_at, position_at
from arena.physics.vector import ONE, ZERO, Vec3, cross, dot, f32, norm, rotate, unrotate
from arena.scenarios.kernels import Log
from arena.scenarios.volleyball.court import (
    BALL_RADIUS,
    DRONE_HALF_HEIGHT,
    DRONE_RADIUS,
    MAX_TOUCH_HEIGHT,
    MAX_TOUCHES,
    ONE_TOUCH_SECONDS,
    RACKET_RADIUS,
    RESTITUTION,
)
from arena.scenarios.volleyball.ruling import PLAY_ON, Ruling, against, record
from arena.scenarios.volleyball.scenario import Ending, Event
from arena.scenarios.volleyball.state import (
    UNTOUCHED,
    Ball,
    Setup,
    clock,
    get_ball,
    reframe_ball,
    set_ball,
)

_BODY = Solid(Vec3(ZERO, ZERO, DRONE_HALF_HEIGHT), DRONE_RADIUS)
_REACH = f32(np.hypot(DRONE_RADIUS, DRONE_HALF_HEIGHT)) + BALL_RADIUS  # between centres, at most, in a contact


class Contact(NamedTuple):
    at: f32  # the fraction of the substep, or NEVER
    seat: int
    drone: int


@inline
def near_ball(drone: Block, lane: int, ball: Ball) -> bool:
    """Whether they may have met in this substep. `ball` is at the substep's end, in the drone's team's frame."""
    move = SUBSTEP * (ball.velocity - get3(drone.velocity, lane))
    return may_come_within(ball.position - get3(drone.position, lane), move, _REACH)


@subroutine
def next_contact(rally: Block, teams: Block, lane: int, now: f32, end: Ball, struck: int) -> Contact:
    """The first drone that the ball meets on its way to `end`, other than those in the bit set `struck`."""
    first = Contact(NEVER, NOBODY, NOBODY)
    for turn in range(2):
        seat = rally.holder[lane] ^ turn  # ties must not depend on who is seat 0
        ball, ball_end = reframe_ball(get_ball(rally, lane), seat), reframe_ball(end, seat)
        for index in range(teams.shape[1]):
            drone = teams[seat, index]
            if near_ball(drone, lane, ball_end) and not struck & bit(seat, index):
                path = _seen_from(drone, lane, now, ball.position), _seen_from(drone, lane, ONE, ball_end.position)
                at = during_rest(now, sweep_sphere(_BODY, path[0], path[1], BALL_RADIUS))
                if at < first.at:
                    first = Contact(at, seat, index)
    return first


@subroutine
def touch(rally: Block, teams: Block, lane: int, contact: Contact, setup: Setup, log: Log) -> Ruling:
    """Judge a contact that the ball has been moved to and, if it is legal, bounce the ball."""
    at, seat, index = contact
    drone, time = teams[seat, index], clock(rally, lane, at)
    ball = reframe_ball(get_ball(rally, lane), seat)
    spot = _seen_from(drone, lane, at, ball.position)
    fresh, serve = rally.touched_at[index, lane] == UNTOUCHED, rally.crossings[lane] == 0

    for broken, ending in (
        (spot.z <= DRONE_HALF_HEIGHT or norm(Vec3(spot.x, spot.y, ZERO)) > RACKET_RADIUS, Ending.BODY_CONTACT),
        (seat != rally.holder[lane], Ending.WRONG_SIDE),
        (serve and index != setup.serving_drone, Ending.WRONG_SERVER),
        (not fresh and time - rally.touched_at[index, lane] > ONE_TOUCH_SECONDS, Ending.DOUBLE_TOUCH),
        (fresh and rally.touches[lane] == MAX_TOUCHES, Ending.FOUR_TOUCHES),
        (ball.position.z > MAX_TOUCH_HEIGHT, Ending.TOUCH_TOO_HIGH),
    ):
        if broken:
            return against(seat, ending, at, index)

    ball = reframe_ball(Ball(ball.position, _rebound(drone, lane, at, spot, ball.velocity)), seat)
    set_ball(rally, lane, ball)
    rally.last_toucher[lane] = seat
    rally.fastest_shot[seat, lane] = max(rally.fastest_shot[seat, lane], norm(ball.velocity))
    if fresh:
        rally.touched_at[index, lane] = time
        rally.touches[lane] += 1
        rally.touches_made[seat, lane] += 1
        rally.touches_this_tick[seat, lane] += 1
        record(log, Event.SERVE if serve else Event.TOUCH, time, seat, index, int(rally.touches[lane]), ball)
    return PLAY_ON


@inline
def bit(seat: int, drone: int) -> int:
    return 1 << (2 * drone + seat)


@inline
def during_rest(now: f32, share: f32) -> f32:
    """The fraction of the substep that lies this share of the way from `now` to its end."""
    return NEVER if share == NEVER else min(ONE, now + share * (ONE - now))


@subroutine
def _seen_from(drone: Block, lane: int, at: f32, point: Vec3) -> Vec3:
    """In the drone's body frame, as that was at this fraction of the substep."""
    return unrotate(attitude_at(drone, lane, at), point - position_at(drone, lane, at))


@inline
def _rebound(drone: Block, lane: int, at: f32, spot: Vec3, velocity: Vec3) -> Vec3:
    """Frictionless. The drone has three hundred times the ball's mass, and feels nothing."""
    attitude = attitude_at(drone, lane, at)
    normal = rotate(attitude, Vec3(ZERO, ZERO, ONE))
    racket = get3(drone.velocity, lane) + rotate(attitude, cross(get3(drone.body_rates, lane), spot))
    closing = dot(racket - velocity, normal)
    return velocity + ((ONE + RESTITUTION) * closing) * normal if closing > ZERO else velocity
