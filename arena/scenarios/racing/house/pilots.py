"""The house pilots. The first line of each docstring is shown to users."""

from collections.abc import Mapping

from arena.physics.vector import f32
from arena.player import Agent
from arena.scenarios.racing.house.controller import HousePilot
from arena.scenarios.racing.house.style import Style

_RACING = Style(
    horizon=4,
    effort=f32(0.89),
    turn_rate=f32(7.1),
    top_speed=f32(50),
    blind_speed=f32(7),
    margin=f32(0.19),
    scatter=f32(0),
    heed=f32(0.2),
)
_WATCHFUL = Style(
    horizon=1,
    effort=f32(0.5),
    turn_rate=f32(5.5),
    top_speed=f32(6.5),
    blind_speed=f32(4.2),
    margin=f32(0.35),
    scatter=f32(0),
    heed=f32(1.5),
)
_SLOPPY = _WATCHFUL._replace(effort=f32(0.4), top_speed=f32(4.5), blind_speed=f32(3), scatter=f32(0.36))


class Idle(HousePilot):
    """Hovers at the start."""

    style = _WATCHFUL._replace(horizon=0)


class Rookie(HousePilot):
    """Takes one gate at a time, slowly, and misjudges each enough to clip one now and then."""

    style = _SLOPPY


class Steady(HousePilot):
    """Flies a smooth line through the middle of the gates, with plenty of thrust in hand."""

    style = _RACING._replace(horizon=3, effort=f32(0.55), turn_rate=f32(5), margin=f32(0.35))


class Pro(HousePilot):
    """Flies the fastest line through the next four gates, with just enough in hand to be sure of it."""

    style = _RACING


class Daredevil(HousePilot):
    """Keeps no thrust in hand and shaves every frame. It beats `pro` when it finishes, and often it does not."""

    style = _RACING._replace(
        effort=f32(0.96), turn_rate=f32(7.7), blind_speed=f32(10), margin=f32(0.08), scatter=f32(0.13)
    )


class CameraRookie(HousePilot):
    """Creeps from gate to gate by sight, and misjudges each enough to clip one now and then."""

    style = _SLOPPY


class Vision(HousePilot):
    """Finds each gate in the picture and flies through its middle, slowly enough to look for the next."""

    style = _WATCHFUL


class CameraPro(HousePilot):
    """Sees as `vision` does, and flies harder, trusting that the next gate will come into view."""

    style = _WATCHFUL._replace(
        effort=f32(0.75), turn_rate=f32(7), top_speed=f32(10), blind_speed=f32(5.7), margin=f32(0.3)
    )


PILOTS: Mapping[str, Agent] = {pilot.__name__.lower(): pilot for pilot in (Idle, Rookie, Steady, Pro, Daredevil)}
CAMERA_PILOTS: Mapping[str, Agent] = {"idle": Idle, "rookie": CameraRookie, "vision": Vision, "pro": CameraPro}
