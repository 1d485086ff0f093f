"""Who plays the ball, where they meet it, and whether they pass, set or attack."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.vector import HALF, ZERO, Vec3, clip, dot, f32, norm
from arena.scenarios.volleyball.court import BALL_RADIUS
from arena.scenarios.volleyball.house.aim import Luck, choose_target, misreading
from arena.scenarios.volleyball.house.pilot import level
from arena.scenarios.volleyball.house.shots import Strike, apex, seconds_over_net, seconds_to_fall, strike_toward
from arena.scenarios.volleyball.house.situation import Layout, Row, read3, read_ball
from arena.scenarios.volleyball.house.style import Style
from arena.scenarios.volleyball.state import Ball, coast

Posts: TypeAlias = NDArray[np.float32]  # [3 · drones]: where each drone waits

_DIG_HEIGHT = f32(1.3)  # m: low, to gain time, but with room for a backswing
_LEAST_DROP = f32(0.8)  # m from the top of a set, or the ball is too slow to hit well
_TOO_LATE = f32(-0.1)  # s
_NET_ROOM = f32(0.3)  # m: a ball that comes down nearer to the net is left
_LINE_DOUBT = f32(0.05)  # m: an opponent's ball that lands this far out is still played
_LONGEST_CHASE = f32(2)  # m beyond the lines

_PASS_SECONDS = f32(1.7)
_SET_SECONDS = f32(1.6)
_SET_DEPTH = f32(2.7)  # m from the net, which leaves the attacker room to stop
_TOP_PACE = f32(9.3)  # m/s over the ground: the hardest shot that the vehicle hits reliably

# The toss leaves no time for a backswing, so a longer serve is struck higher, after a longer climb.
_SERVE_HEIGHT = f32(1.9)  # m
_SERVE_RISE = f32(0.13)  # m more for each m of the court's half-length
_SERVE_DEPTH = f32(0.6)  # the share of the half-length at which a serve is safest
_SERVE_RANGE = f32(11.6)  # m: the farthest that the vehicle can send the toss
_SERVE_CLEARANCE = f32(1)  # m over the net


class Plan(NamedTuple):
    """What the team does about the ball. Drones that it does not name keep to their posts."""

    spot: Vec3  # where the ball comes down, of which all but the hitter keep clear
    hitter: int  # or NOBODY
    strike: Strike
    partner: int  # the drone that the hitter passes or sets to, or NOBODY
    target: Vec3  # where the ball is sent, and where the partner awaits it


@subroutine
def make_plan(row: Row, layout: Layout, style: Style, posts: Posts, seed: np.uint64) -> Plan:
    """For this possession or, while the opponents have the ball, for the next.

    A plan holds from tick to tick because it rests on the ball's arc, and on draws that are keyed by the possession.
    """
    columns, ball = layout.columns, read_ball(row, layout.columns)
    holding = row[columns.possession] > ZERO
    touches = int(row[columns.touches]) if holding else 0
    luck = Luck(seed, int(row[columns.crossings]) + (0 if holding else 1))
    serving = luck.possession == 0
    receiving = touches == 0 and not serving
    passes_left = 0 if serving else min(style.touches, layout.drones) - touches - 1

    if serving:
        height = _SERVE_HEIGHT + _SERVE_RISE * layout.half_length
    elif touches > 0 and passes_left == 0:
        height = clip(apex(ball) - _LEAST_DROP, _DIG_HEIGHT, style.attack_height)
    else:
        height = _DIG_HEIGHT
    seconds = seconds_to_fall(ball, height)
    spot, velocity = coast(ball, seconds)

    wanted = style.touches > 0 and (not receiving or (seconds < style.anticipation and _may_land_in(ball, layout)))
    playable = seconds > _TOO_LATE and spot.x > _NET_ROOM and _beyond_lines(spot, layout) < _LONGEST_CHASE
    hitter = _nearest_free(row, layout, row[columns.position :], spot, NOBODY) if wanted and playable else NOBODY
    if hitter == NOBODY:
        return Plan(spot, NOBODY, Strike(seconds, spot, spot, ZERO), NOBODY, spot)

    if receiving:
        spot = spot + misreading(style, luck, apex(ball) - height)
    if passes_left > 0:
        partner, target, flight = _pass_or_set(row, layout, style, posts, hitter, passes_left)
    else:
        partner, target = NOBODY, choose_target(row, layout, style, luck)
        target, flight = _serve(spot, target, layout) if serving else (target, _attack_seconds(spot, target, style))
    return Plan(spot, hitter, strike_toward(Ball(spot, velocity), seconds, target, flight), partner, target)


@inline
def _pass_or_set(
    row: Row, layout: Layout, style: Style, posts: Posts, hitter: int, passes_left: int
) -> tuple[int, Vec3, f32]:
    """The partner, the target and the seconds of flight. Passes go to the back, and sets to the front."""
    setting = passes_left == 1
    partner = _nearest_free(row, layout, posts, Vec3(ZERO if setting else layout.half_length, ZERO, ZERO), hitter)
    post = read3(posts, 0, partner)
    if setting:
        return partner, Vec3(_SET_DEPTH, post.y, style.attack_height), _SET_SECONDS
    return partner, post, _PASS_SECONDS


@inline
def _attack_seconds(spot: Vec3, target: Vec3, style: Style) -> f32:
    paced = max(style.hang_time, norm(level(target - spot)) / _TOP_PACE)
    return max(paced, seconds_over_net(spot, target, style.net_clearance))


@inline
def _serve(spot: Vec3, target: Vec3, layout: Layout) -> tuple[Vec3, f32]:
    """The target, drawn in toward the middle of the half for safety, and the seconds of flight."""
    x = max(HALF * (target.x - _SERVE_DEPTH * layout.half_length), spot.x - _SERVE_RANGE)
    target = Vec3(x, HALF * target.y, target.z)
    return target, seconds_over_net(spot, target, _SERVE_CLEARANCE)


@subroutine
def _nearest_free(row: Row, layout: Layout, places: NDArray[np.float32], point: Vec3, excluded: int) -> int:
    """Of the drones that may touch the ball, now or once it crosses, the one whose place is nearest; else `excluded`.

    A chosen hitter closes in while its teammates back off, so the choice needs no memory.
    """
    nearest, least = excluded, f32(np.inf)
    for drone in range(layout.drones):
        free = row[layout.columns.may_touch + drone] > ZERO or row[layout.columns.possession] == ZERO
        way = point - read3(places, 0, drone)
        if free and drone != excluded and dot(way, way) < least:
            nearest, least = drone, dot(way, way)
    return nearest


@inline
def _may_land_in(ball: Ball, layout: Layout) -> bool:
    return bool(_beyond_lines(coast(ball, seconds_to_fall(ball, BALL_RADIUS)).position, layout) < _LINE_DOUBT)


@inline
def _beyond_lines(point: Vec3, layout: Layout) -> f32:
    return max(point.x - layout.half_length, abs(point.y) - layout.half_width)
