"""Who plays the ball, where they meet it, and where they send it."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.random import jitter
from arena.physics.vector import HALF, ONE, ZERO, Vec3, clip, dot, f32
from arena.scenarios.volleyball.court import BALL_RADIUS
from arena.scenarios.volleyball.house.shots import Strike, apex, seconds_over_net, seconds_to_fall, strike_toward
from arena.scenarios.volleyball.house.situation import Layout, Row, read3, read_ball
from arena.scenarios.volleyball.house.style import Style
from arena.scenarios.volleyball.state import Ball, coast

Posts: TypeAlias = NDArray[np.float32]  # [3 · drones]: where each drone waits

_SERVE_HEIGHT = f32(1.9)  # m
_SERVE_RISE = f32(0.13)
_SERVE_RANGE = f32(11.6)
_DIG_HEIGHT = f32(1.3)  # m: low, to gain time, but with room for a backswing
_LEAST_DROP = f32(0.8)  # m from the top of its arc, or the ball is too slow to hit well
_TOO_LATE = f32(-0.1)  # s
_NET_ROOM = f32(0.3)  # m: a ball that comes down nearer to the net is left
_LINE_DOUBT = f32(0.05)  # m: a ball this far out is still played
_LONGEST_CHASE = f32(2)
_MOMENTUM = f32(0.26)  # s of a drone's velocity that count toward how near it is

_PASS_SECONDS = f32(1.7)
_SET_SECONDS = f32(1.6)
_SET_DEPTH = f32(2.7)  # m from the net
_SERVE_CLEARANCE = f32(1)  # m
_RUN_UP = f32(0.42)  # m that an attacker waits behind and below its set

_GAP_STEPS = 3
_GAP_SOFTENING = f32(1)  # m², which keeps the push finite right over a defender
_OVERSHOOT = f32(0.8)  # m that a ball flies on from where a defender would meet it


class Plan(NamedTuple):
    """What the team does about the ball. Drones that it does not name keep to their posts."""

    spot: Vec3  # where the ball comes down, of which all but the hitter keep clear
    hitter: int  # or NOBODY
    strike: Strike
    attacker: int  # the drone that the hitter is setting for, or NOBODY
    attacker_post: Vec3


@subroutine
def make_plan(row: Row, layout: Layout, style: Style, posts: Posts, seed: np.uint64) -> Plan:
    """A choice holds from tick to tick because it rests on the ball's arc and on draws keyed by the possession."""
    columns, ball = layout.columns, read_ball(row, layout.columns)
    holding = row[columns.possession] > ZERO
    touches = int(row[columns.touches]) if holding else 0
    possession = int(row[columns.crossings]) + (0 if holding else 1)
    serving = possession == 0
    passes_left = 0 if serving else min(style.touches, layout.drones) - touches - 1

    height = _SERVE_HEIGHT + _SERVE_RISE * layout.half_length if serving else _DIG_HEIGHT
    if touches > 0 and passes_left == 0:
        height = clip(apex(ball) - _LEAST_DROP, height, style.attack_height)
    seconds = seconds_to_fall(ball, height)
    arrival = coast(ball, seconds)
    spot = arrival.position

    hitter = NOBODY
    landing = coast(ball, seconds_to_fall(ball, BALL_RADIUS)).position
    playable = style.touches > 0 and seconds > _TOO_LATE and spot.x > _NET_ROOM
    playable &= _beyond_lines(spot, layout) < _LONGEST_CHASE
    if playable and (serving or touches > 0 or (seconds < style.anticipation and _beyond_lines(landing, layout) < _LINE_DOUBT)):
        hitter = _nearest_player(row, layout, spot)
    if hitter == NOBODY:
        return Plan(spot, NOBODY, Strike(seconds, spot, spot, ZERO), NOBODY, spot)

    if touches == 0 and not serving:
        error = style.misjudgement * (apex(ball) - height) * jitter(seed, 5 * possession + 4)
        arrival = Ball(spot + Vec3(ZERO, error, ZERO), arrival.velocity)
    attacker = NOBODY
    if passes_left > 1:
        target = read3(posts, 0, _partner(row, layout, posts, hitter, layout.half_length))
        flight = _PASS_SECONDS
    elif passes_left == 1:
        attacker = _partner(row, layout, posts, hitter, ZERO)
        target, flight = Vec3(_SET_DEPTH, read3(posts, 0, attacker).y, style.attack_height), _SET_SECONDS
    else:
        target = _target(row, layout, style, seed, possession)
        if serving:
            target = Vec3(max(target.x, spot.x - _SERVE_RANGE), target.y, target.z)
            flight = seconds_over_net(spot, target, _SERVE_CLEARANCE)
        else:
            flight = max(style.hang_time, seconds_over_net(spot, target, style.net_clearance))
    run_up = target + Vec3(_RUN_UP, ZERO, -_RUN_UP)
    return Plan(spot, hitter, strike_toward(arrival, seconds, target, flight), attacker, run_up)


@inline
def _beyond_lines(point: Vec3, layout: Layout) -> f32:
    return max(point.x - layout.half_length, abs(point.y) - layout.half_width)


@inline
def _is_free(row: Row, layout: Layout, drone: int) -> bool:
    """Whether the drone may touch the ball now or, if the opponents have it, once it crosses."""
    return bool(row[layout.columns.may_touch + drone] > ZERO or row[layout.columns.possession] == ZERO)


@inline
def _nearest_player(row: Row, layout: Layout, spot: Vec3) -> int:
    """Once chosen, a drone closes in while its teammates back off, so the choice needs no memory."""
    nearest, least = NOBODY, f32(np.inf)
    for drone in range(layout.drones):
        heading = _MOMENTUM * read3(row, layout.columns.velocity, drone)
        way = spot - (read3(row, layout.columns.position, drone) + heading)
        if _is_free(row, layout, drone) and dot(way, way) < least:
            nearest, least = drone, dot(way, way)
    return nearest


@inline
def _partner(row: Row, layout: Layout, posts: Posts, hitter: int, depth: f32) -> int:
    """The free teammate whose post is nearest to the point on the centre line this far from the net."""
    nearest, least = hitter, f32(np.inf)
    for drone in range(layout.drones):
        way = read3(posts, 0, drone) - Vec3(depth, ZERO, ZERO)
        if drone != hitter and _is_free(row, layout, drone) and dot(way, way) < least:
            nearest, least = drone, dot(way, way)
    return nearest


@subroutine
def _target(row: Row, layout: Layout, style: Style, seed: np.uint64, possession: int) -> Vec3:
    """A random place in the other half, slid away from the defenders.

    Picking the best of a few places would jump from one to another in mid-swing as the defenders move.
    """
    near, far = -style.shortest * layout.half_length, -style.longest * layout.half_length
    side, draw = style.widest * layout.half_width, 5 * possession
    x, y = near + (far - near) * HALF * (ONE + jitter(seed, draw)), side * jitter(seed, draw + 1)
    for _ in range(_GAP_STEPS if style.gap_seeking else 0):
        push = Vec3(ZERO, ZERO, ZERO)
        for index in range(layout.drones):
            defender = read3(row, layout.columns.opponent_position, index)
            away = Vec3(x + _OVERSHOOT - defender.x, y - defender.y, ZERO)
            spread = dot(away, away) + _GAP_SOFTENING
            push = push + (style.gap_seeking / (spread * spread)) * away
        x, y = clip(x + push.x, far, near), clip(y + push.y, -side, side)
    return Vec3(x + style.scatter * jitter(seed, draw + 2), y + style.scatter * jitter(seed, draw + 3), BALL_RADIUS)
