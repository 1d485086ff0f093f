"""Where in the other half a house team sends the ball, and how it errs."""

from typing import NamedTuple

import numpy as np

from arena.physics.compiler import inline, subroutine
from arena.physics.random import jitter
from arena.physics.vector import HALF, ONE, ZERO, Vec3, clip, dot, f32
from arena.scenarios.volleyball.court import BALL_RADIUS
from arena.scenarios.volleyball.house.situation import Layout, Row, read3
from arena.scenarios.volleyball.house.style import Style

_DRAWS_PER_POSSESSION = 5
_DEPTH, _SIDE, _LONG, _WIDE, _MISREADING = range(_DRAWS_PER_POSSESSION)

_GAP_STEPS = 3
_GAP_SOFTENING = f32(1)  # m², which keeps the push finite right over a defender
_OVERSHOOT = f32(0.8)  # m that a ball flies on from where a defender would meet it


class Luck(NamedTuple):
    """Keys draws that stay the same from tick to tick of one possession."""

    seed: np.uint64  # of this team in this game
    possession: int  # 0 for the serve


@subroutine
def choose_target(row: Row, layout: Layout, style: Style, luck: Luck) -> Vec3:
    """A random place to land the ball, slid away from the defenders.

    The best of a few fixed places would jump from one to another in mid-swing, as the defenders move.
    """
    near, far = -style.shortest * layout.half_length, -style.longest * layout.half_length
    side = style.widest * layout.half_width
    x, y = near + (far - near) * HALF * (ONE + _draw(luck, _DEPTH)), side * _draw(luck, _SIDE)
    for _ in range(_GAP_STEPS if style.gap_seeking else 0):
        push = Vec3(ZERO, ZERO, ZERO)
        for index in range(layout.drones):
            defender = read3(row, layout.columns.opponent_position, index)
            away = Vec3(x + _OVERSHOOT - defender.x, y - defender.y, ZERO)
            spread = dot(away, away) + _GAP_SOFTENING
            push = push + (style.gap_seeking / (spread * spread)) * away
        x, y = clip(x + push.x, far, near), clip(y + push.y, -side, side)
    return Vec3(x + style.scatter * _draw(luck, _LONG), y + style.scatter * _draw(luck, _WIDE), BALL_RADIUS)


@inline
def misreading(style: Style, luck: Luck, drop: f32) -> Vec3:
    """How far from its true place the team expects an opponent's ball that falls `drop` metres."""
    return Vec3(ZERO, style.misjudgement * drop * _draw(luck, _MISREADING), ZERO)


@inline
def _draw(luck: Luck, which: int) -> f32:
    """Uniform in [-1, 1)."""
    return jitter(luck.seed, _DRAWS_PER_POSSESSION * luck.possession + which)
