"""The house teams. The first line of each docstring is shown to users."""

from collections.abc import Mapping

from arena.physics.vector import f32
from arena.player import Agent
from arena.scenarios.volleyball.house.controller import HouseTeam
from arena.scenarios.volleyball.house.style import Style

_PLAIN = Style(
    touches=1,
    anticipation=f32(3),
    misjudgement=f32(0.02),
    guard_depth=f32(0.8),
    guard_height=f32(0.9),
    attack_height=f32(2.2),
    hang_time=f32(1.7),
    net_clearance=f32(0.7),
    shortest=f32(0.4),
    longest=f32(0.8),
    widest=f32(0.7),
    gap_seeking=f32(0),
    scatter=f32(0.5),
)


class Idle(HouseTeam):
    """Hovers at its posts and gets out of the ball's way, even on its own serve."""

    style = _PLAIN._replace(touches=0, guard_depth=f32(1), guard_height=f32(2))


class Rookie(HouseTeam):
    """Starts late, misreads the ball, and bats what it reaches straight back, roughly at the middle."""

    style = _PLAIN._replace(anticipation=f32(1.4), misjudgement=f32(0.075), widest=f32(0.4), scatter=f32(1.2))


class Lobber(HouseTeam):
    """Sends every ball straight back, high and deep, and waits for a mistake."""

    style = _PLAIN._replace(
        misjudgement=f32(0.033), hang_time=f32(2.5), shortest=f32(0.6), longest=f32(0.85), scatter=f32(0.6)
    )


class Placer(HouseTeam):
    """Sets low, then steers the ball over the net into a gap: short, deep or close to a line."""

    style = _PLAIN._replace(
        touches=2,
        misjudgement=f32(0.025),
        guard_depth=f32(0.78),
        hang_time=f32(1.1),
        net_clearance=f32(0.5),
        shortest=f32(0.35),
        longest=f32(0.88),
        widest=f32(0.88),
        gap_seeking=f32(8),
        scatter=f32(0.28),
    )


class Spiker(HouseTeam):
    """Passes, sets high and spikes. It has the hardest shot, but fumbles lobs."""

    style = _PLAIN._replace(
        touches=3, misjudgement=f32(0.055), attack_height=f32(3.9), hang_time=f32(0.9), shortest=f32(0.6)
    )


class Pro(HouseTeam):
    """The all-rounder: digs surely, and sets the first ball for a teammate to drive into a deep gap."""

    style = _PLAIN._replace(
        touches=2,
        guard_depth=f32(0.825),
        attack_height=f32(3.05),
        hang_time=f32(1),
        net_clearance=f32(0.5),
        shortest=f32(0.5),
        longest=f32(0.86),
        widest=f32(0.84),
        gap_seeking=f32(5),
        scatter=f32(0.2),
    )


TEAMS: Mapping[str, Agent] = {team.__name__.lower(): team for team in (Idle, Rookie, Lobber, Placer, Spiker, Pro)}
