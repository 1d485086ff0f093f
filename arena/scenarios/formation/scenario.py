"""Formation's settings, and the names and shapes of all that its games report."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field as Setting
from pydantic import model_validator

from arena.player import Agent
from arena.scenarios.formation.dimensions import TICK_SECONDS
from arena.scenarios.scenario import Arrays, PoseField, Scenario
from arena.spec import Field, Spec

if TYPE_CHECKING:
    from arena.scenarios.games import Games

Shape: TypeAlias = Literal["polygon", "line", "wedge"]

POSE_STEP = 0.001  # m

_PAPER: dict[str, Any] = {"team_size": 3, "shape": "polygon", "paper_view": True}
PRESETS: Mapping[str, Mapping[str, Any]] = {
    "base": _PAPER | {"obstacles": 8, "obstacle_speed": 0.02},
    "medium": _PAPER | {"obstacles": 10, "obstacle_speed": 0.04},
    "hard": _PAPER | {"obstacles": 12, "obstacle_speed": 0.06},
    "expert": {"team_size": 7, "shape": "line", "paper_view": False, "obstacles": 24, "obstacle_speed": 0.25},
}
_EXPERT = PRESETS["expert"]


class Event(IntEnum):
    RULING = 0
    ARRIVAL = 1
    CONTACT = 2
    TIME_UP = 3


class Ending(IntEnum):
    OUTFLOWN = 0
    HIT_OBSTACLE = 1
    HIT_TEAMMATE = 2
    OUT_OF_TIME = 3
    DEAD_HEAT = 4
    BOTH_FAILED = 5
    UNOPPOSED = 6


_MEANINGS = {
    Ending.OUTFLOWN: "Both teams arrived, and the loser was slower or kept a worse shape.",
    Ending.HIT_OBSTACLE: "The loser touched an obstacle.",
    Ending.HIT_TEAMMATE: "Two of the loser's drones touched.",
    Ending.OUT_OF_TIME: "The loser had not arrived after 4.5 s.",
    Ending.DEAD_HEAT: "A draw: both teams arrived, with scores less than a point apart.",
    Ending.BOTH_FAILED: "A draw: neither team arrived untouched, and their scores are less than a point apart.",
    Ending.UNOPPOSED: "The other seat was withdrawn, which happens only in training.",
}


class Formation(Scenario):
    """A team holds a shape on its way to a target, among moving obstacles. A game is one layout, flown by both."""

    preset: Literal["base", "medium", "hard", "expert"] = Setting(
        "expert", description="The paper's three tasks, or one for leagues. It fills in the next five settings."
    )
    team_size: int = Setting(_EXPERT["team_size"], ge=2, le=8, description="Drones in a team, from 2 to 8.")
    obstacles: int = Setting(_EXPERT["obstacles"], ge=0, le=128, description="Moving obstacles, from 0 to 128.")
    obstacle_speed: float = Setting(
        _EXPERT["obstacle_speed"],
        ge=0,
        le=0.3,
        description="The most that an obstacle moves in a tick on each axis, from 0 to 0.3 m.",
    )
    shape: Shape = Setting(_EXPERT["shape"], description="The shape that the team holds.")
    paper_view: bool = Setting(
        _EXPERT["paper_view"], description="Whether the observation begins with each drone's vector from the paper."
    )
    damping: float = Setting(
        0.0, ge=0, le=0.5, description="The share of its velocity that a drone loses each tick, from 0 to 0.5."
    )
    rules: Literal["match", "paper"] = Setting(
        "match", description="Under the paper's, contact does not end a flight, and a team can arrive out of shape."
    )
    mode_switch: bool = Setting(
        True, description="Whether avoidance mode turns off the `formation` and `heading` terms of the shaped reward."
    )

    name: ClassVar = "formation"
    rules_version: ClassVar = 1
    variants: ClassVar = (
        {},
        {"preset": "base", "rules": "paper", "shape": "line", "team_size": 2},
        {"preset": "hard", "shape": "wedge", "team_size": 8, "damping": 0.25, "mode_switch": False},
    )
    suites: ClassVar = {
        "paper": [{"preset": name} for name in ("base", "medium", "hard")],
        "all": [{"preset": name} for name in PRESETS],
    }
    headline_metrics: ClassVar = ("score", "arrival", "contact", "arrival_time", "shape_error")
    rulings: ClassVar = {ending.name.lower(): _MEANINGS[ending] for ending in Ending}
    events: ClassVar = tuple(event.name.lower() for event in Event)
    stops: ClassVar = frozenset({"arrival", "contact", "time_up"})
    truncations: ClassVar = frozenset({"time_up"})
    metrics: ClassVar = {
        "score": "From 0 to 100. It decides the game.",
        "arrival": "1 if the team arrived, and otherwise 0.",
        "contact": "1 if a drone touched an obstacle or a teammate, and otherwise 0.",
        "arrival_time": "In s; none without an arrival.",
        "shape_error": "The root mean square of the slot errors, integrated over the flight, in m·s.",
        "least_clearance": "The smallest gap between a drone's edge and any other edge, in m; negative after contact.",
        "avoidance_share": "The share of the flight's ticks that ended in avoidance mode.",
        "paper_return": "The sum of one drone's shaped rewards over the flight.",
    }
    reward_terms: ClassVar = {
        "target": "−(the centre's distance to the target).",
        "boundary": "10 sin(1.25π (d + 3) / 8) + 10 for each drone whose distance d to the target is under 0.5 m.",
        "success": "+3000 on arrival.",
        "formation": "−e² for each drone's slot error e. Off in avoidance mode.",
        "heading": "−(θ − 20)² / 100, where θ is over 20°, averaged over the drones. Off in avoidance mode.",
        "near_teammate": "−0.08 (1/d − 1/0.07)² for each pair of drones at a distance d between 0.04 and 0.07 m.",
        "near_obstacle": "−0.08 (1/d − 1/0.08)² for each drone and obstacle at a distance d between 0.05 and 0.08 m.",
        "collision": "−10 for each pair that ends the tick in contact.",
    }

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        return {**PRESETS.get(str(values.get("preset")), {}), **values}

    @cached_property
    def spec(self) -> Spec:
        n, m = self.team_size, self.obstacles
        view = Field("paper_view", (n, 9 + 2 * (n - 1) + 2 * m), "", "As in the paper.", per_drone=True)
        fields = (
            *([view] if self.paper_view else []),
            Field("position", (n, 2), "m", "The centre of each drone.", per_drone=True),
            Field("velocity", (n, 2), "m/s", "In the map's axes.", per_drone=True),
            Field("slot", (n, 2), "m", "Where each drone belongs, from the team's centre.", per_drone=True),
            Field("obstacle_position", (m, 2), "m", "The centre of each obstacle."),
            Field("obstacle_velocity", (m, 2), "m/s", "It changes only at the edge of the map."),
            Field("target", (2,), "m", "Where the team's centre is to go."),
            Field("flying", (), "", "1 until your flight ends."),
            Field("time", (), "s", "Since the game began."),
        )
        return Spec(fields, drones=n, controls=("acceleration_x", "acceleration_y"), tick_seconds=TICK_SECONDS)

    @property
    def poses(self) -> tuple[PoseField, ...]:
        return (
            PoseField("position", (2, self.team_size, 2), POSE_STEP),
            PoseField("obstacle_position", (self.obstacles, 2), POSE_STEP),
        )

    @property
    def scenery(self) -> tuple[Field, ...]:
        return (Field("target", (2,), "m", "Where each team's centre is to go."),)

    def merit(self, metrics: Arrays) -> NDArray[np.floating]:
        return metrics["score"]

    # Imported on use: reading a league file should not have to load the compiler.

    def games(self, capacity: int) -> "Games":
        from arena.scenarios.formation.flights import Flights

        return Flights(self, capacity)

    def house(self) -> Mapping[str, Agent]:
        from arena.scenarios.formation.house import TEAMS

        return TEAMS

    def draw(self, poses: Arrays, scenery: Arrays, seats: Sequence[int] = (0, 1)) -> NDArray[np.uint8]:
        from arena.scenarios.formation.picture import draw_from_above

        return draw_from_above(poses["position"], poses["obstacle_position"], scenery["target"], seats, self.shape)
