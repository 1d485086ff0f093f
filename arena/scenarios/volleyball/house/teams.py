"""The house teams. The first line of each docstring is shown to users."""

from collections.abc import Mapping

from arena.physics.vector import f32
from arena.player import Agent
from arena.scenarios.volleyball.house.controller import HouseTeam
from arena.scenarios.volleyball.house.style import Style

_PLAIN = Style(
    touches=1,
    anticipation=f32(3),
    guard_depth=f32(0.8),
    guard_height=f32(1.1),
    attack_height=f32(2),
    hang_time=f32(1.7),
    net_clearance=f32(0.7),
    shortest=f32(0.4),
    longest=f32(0.8),
    widest=f32(0.7),
    gap_seeking=f32(0),
    scatter=f32(0),
)


class Idle(HouseTeam):
    """Hovers at its posts and gets out of the ball's way, even on its own serve."""

    style = _PLAIN._replace(touches=0, guard_depth=f32(1), guard_height=f32(2))


class Rookie(HouseTeam):
    """Moves only once the ball has crossed, and bats it straight back, roughly at the middle."""

    style = _PLAIN._replace(anticipation=f32(1.1), widest=f32(0.4), scatter=f32(1))


class Lobber(HouseTeam):
    """Sends every ball straight back, high and deep, and waits for a mistake."""

    style = _PLAIN._replace(hang_time=f32(2.3), shortest=f32(0.6))


class Placer(HouseTeam):
    """Sends every ball straight back, low over the net and into a gap."""

    style = _PLAIN._replace(hang_time=f32(1.2), net_clearance=f32(0.5), gap_seeking=f32(4))


class Spiker(HouseTeam):
    """Passes, sets and spikes."""

    style = _PLAIN._replace(touches=3, attack_height=f32(3.8), hang_time=f32(0.85), shortest=f32(0.6))


class Pro(HouseTeam):
    """Sets the first ball for a teammate, who drives it into a gap."""

    style = _PLAIN._replace(touches=2, attack_height=f32(3.2), hang_time=f32(1.0), net_clearance=f32(0.5), gap_seeking=f32(4))


TEAMS: Mapping[str, Agent] = {team.__name__.lower(): team for team in (Idle, Rookie, Lobber, Placer, Spiker, Pro)}
