"""The ball's way through one substep: touches, the net, crossings, the floor and the clocks, in the order they come."""

from arena.outcome import NOBODY
from arena.physics.compiler import inline, subroutine
from arena.physics.contact import NEVER, Solid, falls_below, rises_above, sweep_sphere
from arena.physics.lanes import Block
from arena.physics.quadrotor import GRAVITY, SUBSTEP
from arena.physics.vector import ONE, TWO, ZERO, Vec3, f32, root
from arena.scenarios.kernels import Log
from arena.scenarios.volleyball.court import BALL_RADIUS, CEILING, NET_HEIGHT, POSSESSION_SECONDS, RALLY_SECONDS
from arena.scenarios.volleyball.ruling import PLAY_ON, Ruling, against, drawn, earliest, record
from arena.scenarios.volleyball.scenario import Ending, Event
from arena.scenarios.volleyball.state import UNTOUCHED, Ball, Setup, clock, coast, get_ball, reframe, set_ball
from arena.scenarios.volleyball.touch_rules import bit, during_rest, next_contact, touch


@inline
def ball_may_be_judged(rally: Block, lane: int, end: Ball) -> bool:
    """Whether anything but a touch may happen to a ball that coasts to `end` in this substep."""
    by_net = abs(end.position.x) <= BALL_RADIUS + SUBSTEP * abs(end.velocity.x)
    height = (end.position.z < BALL_RADIUS) | (end.position.z > CEILING)
    return bool(by_net | height | (_possession_time(rally, lane, ONE) > POSSESSION_SECONDS))


@subroutine
def follow_ball(rally: Block, teams: Block, lane: int, setup: Setup, log: Log, pending: Ruling) -> Ruling:
    """Move the ball to the substep's end or its first ruling. `pending` is the first that the drones have earned."""
    now, struck = ZERO, 0  # a drone strikes once in a substep at most, which bounds this loop
    while True:
        ball = get_ball(rally, lane)
        end = coast(ball, (ONE - now) * SUBSTEP)
        ruling = earliest(pending, _free_flight_ruling(rally, lane, now, ball, end, setup))
        contact = next_contact(rally, teams, lane, now, end, struck)
        holder = rally.holder[lane]
        crossing = during_rest(
            now, falls_below(reframe(ball.position, holder).x, reframe(end.position, holder).x, ZERO)
        )

        until = min(ruling.at, contact.at, crossing, ONE)
        set_ball(rally, lane, coast(ball, (until - now) * SUBSTEP))
        now = until
        if contact.at == now:
            struck |= bit(contact.seat, contact.drone)
            verdict = touch(rally, teams, lane, contact, setup, log)
        elif crossing == now:
            verdict = _cross(rally, lane, now, setup, log)
        else:
            return ruling
        if verdict.at == now or ruling.at == now:
            return earliest(ruling, verdict)


@subroutine
def _free_flight_ruling(rally: Block, lane: int, now: f32, ball: Ball, ball_end: Ball, setup: Setup) -> Ruling:
    """The first ruling if nothing touches the ball and it stays over this half."""
    if not ball_may_be_judged(rally, lane, ball_end):
        return PLAY_ON
    start, end = ball.position, ball_end.position
    holder, last_toucher = int(rally.holder[lane]), int(rally.last_toucher[lane])
    net = Solid(Vec3(ZERO, setup.half_width, NET_HEIGHT), ZERO)
    held = _possession_time(rally, lane, now), _possession_time(rally, lane, ONE)

    if rally.crossings[lane] == 0 and rally.touches[lane] == 0:
        loser, landing = holder, Ending.MISSED_SERVE
    elif _lands_in(ball, setup):
        loser, landing = holder, Ending.BALL_IN
    else:
        loser, landing = last_toucher, Ending.BALL_OUT

    ruling = PLAY_ON
    for share, seat, ending in (
        (falls_below(start.z, end.z, BALL_RADIUS), loser, landing),
        (sweep_sphere(net, start, end, BALL_RADIUS), last_toucher, Ending.NET),
        (rises_above(start.z, end.z, CEILING), last_toucher, Ending.BALL_TOO_HIGH),
        (rises_above(held[0], held[1], POSSESSION_SECONDS), holder, Ending.SLOW_POSSESSION),
    ):
        if share != NEVER:
            ruling = earliest(ruling, against(seat, ending, during_rest(now, share), NOBODY))
    return ruling


@subroutine
def _cross(rally: Block, lane: int, at: f32, setup: Setup, log: Log) -> Ruling:
    """Judge the ball as its centre reaches the net's plane and, if play goes on, hand it to the other team."""
    rally.ball_position[0, lane] = ZERO  # exactly, so that rounding cannot make it cross twice
    ball, time = get_ball(rally, lane), clock(rally, lane, at)
    sender, touches = int(rally.holder[lane]), int(rally.touches[lane])
    if abs(ball.position.y) > setup.half_width:
        return against(int(rally.last_toucher[lane]), Ending.OUTSIDE_POSTS, at, NOBODY)

    record(log, Event.CROSSING, time, sender, NOBODY, touches, ball)
    if rally.crossings[lane] > 0 and touches > 0:
        rally.attacks[sender, touches - 1, lane] += 1
    rally.crossings[lane] += 1
    begin_possession(rally, lane, 1 - sender, time)

    return PLAY_ON if time <= RALLY_SECONDS else _late_ruling(rally, lane, at, ball, setup)


@subroutine
def _late_ruling(rally: Block, lane: int, at: f32, ball: Ball, setup: Setup) -> Ruling:
    """A ball that crosses too late is judged at once by the rest of its flight, and is a draw if that is good."""
    fate = PLAY_ON
    while fate.at == NEVER:
        ahead = coast(ball, SUBSTEP)
        fate, ball = _free_flight_ruling(rally, lane, ZERO, ball, ahead, setup), ahead
    return (
        drawn(Ending.TIME_LIMIT, at) if fate.ending == Ending.BALL_IN else Ruling(at, fate.winner, fate.ending, NOBODY)
    )


@inline
def begin_possession(rally: Block, lane: int, seat: int, time: f32) -> None:
    rally.holder[lane], rally.possession_began[lane], rally.touches[lane] = seat, time, 0
    for drone in range(len(rally.touched_at)):
        rally.touched_at[drone, lane] = UNTOUCHED


@inline
def _lands_in(ball: Ball, setup: Setup) -> bool:
    rise, drop = ball.velocity.z, max(ZERO, ball.position.z - BALL_RADIUS)
    spot = coast(ball, (rise + root(rise * rise + TWO * GRAVITY * drop)) / GRAVITY).position
    return bool(abs(spot.x) <= setup.half_length and abs(spot.y) <= setup.half_width)


@inline
def _possession_time(rally: Block, lane: int, at: f32) -> f32:
    return f32(clock(rally, lane, at) - rally.possession_began[lane])
