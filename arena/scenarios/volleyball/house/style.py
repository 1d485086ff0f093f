"""What sets one house team apart from another."""

from typing import NamedTuple

from arena.physics.vector import f32


class Style(NamedTuple):
    """Places on a court are shares of its half-length or half-width, so that one style serves every team size."""

    touches: int  # that it means to use in a possession; with none it stays out of the ball's way
    anticipation: f32  # s before the opponents' ball comes down that it starts to move
    misjudgement: f32  # how far to the side it may misread the opponents' ball, as a share of the ball's drop
    guard_depth: f32  # where it waits, as a share of each starting post's distance from the net
    guard_height: f32  # m
    attack_height: f32  # m, at which it hits a ball that a teammate has set
    hang_time: f32  # s from an attack to its landing, unless the net calls for more
    net_clearance: f32  # m, from the top of the net to the centre of the ball
    shortest: f32  # its targets lie from this share of the half-length...
    longest: f32  # ...to this one,
    widest: f32  # and within this share of the half-width
    gap_seeking: f32  # how strongly defenders push a target away from them, in m⁴
    scatter: f32  # m, the most by which its aim strays, in x and in y
