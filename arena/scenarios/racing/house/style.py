"""What sets one house pilot apart from another."""

from typing import NamedTuple

from arena.physics.vector import f32


class Style(NamedTuple):
    horizon: int  # gates that it plans through, if it knows of so many; with none it hovers
    effort: f32  # the share of full thrust that it plans with; the rest is for corrections
    turn_rate: f32  # rad/s, the fastest that it plans to tilt
    top_speed: f32  # m/s
    blind_speed: f32  # m/s through its next gate, when it knows of none beyond
    margin: f32  # m that it means to keep from a frame
    scatter: f32  # m, the most by which it misjudges a gate, sideways and in height
    heed: f32  # how keenly it turns its nose to the next gate, in yaw stick per radian
