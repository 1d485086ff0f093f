"""Volleyball's settings, and the names and shapes of all that its games report."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field as Setting

from arena.player import Agent
from arena.scenarios.scenario import Arrays, PoseField, Scenario
from arena.spec import Field, Spec

if TYPE_CHECKING:
    from arena.scenarios.games import Games

POSE_STEP = 0.001  # m, or of a quaternion's unit length
RESULT_REWARD, TOUCH_REWARD, FAULT_PENALTY, BALL_REWARD, POST_REWARD = 100, 10, 100, 0.5, 0.05


class Event(IntEnum):
    RULING = 0
    SERVE = 1
    TOUCH = 2
    CROSSING = 3


class Ending(IntEnum):
    BALL_IN = 0
    BALL_OUT = 1
    NET = 2
    OUTSIDE_POSTS = 3
    BALL_TOO_HIGH = 4
    MISSED_SERVE = 5
    WRONG_SERVER = 6
    BODY_CONTACT = 7
    DOUBLE_TOUCH = 8
    FOUR_TOUCHES = 9
    WRONG_SIDE = 10
    TOUCH_TOO_HIGH = 11
    SLOW_POSSESSION = 12
    DRONE_TOO_LOW = 13
    DRONE_AT_NET = 14
    DRONES_TOO_CLOSE = 15
    DRONE_STRAYED = 16
    SIMULTANEOUS = 17
    TIME_LIMIT = 18


_MEANINGS = {
    Ending.BALL_IN: "The ball landed in, and that half loses. Lines are in.",
    Ending.BALL_OUT: "The ball landed out, and the last team to touch it loses.",
    Ending.NET: "The ball met the net, and the last team to touch it loses.",
    Ending.OUTSIDE_POSTS: "The ball crossed outside the sidelines, and the last team to touch it loses.",
    Ending.BALL_TOO_HIGH: "The ball rose above 12 m, and the last team to touch it loses.",
    Ending.MISSED_SERVE: "The toss landed without being struck.",
    Ending.WRONG_SERVER: "A teammate of the server touched the serve.",
    Ending.BODY_CONTACT: "The ball met a drone anywhere but on its racket.",
    Ending.DOUBLE_TOUCH: "A drone touched the ball twice in one possession.",
    Ending.FOUR_TOUCHES: "A team touched the ball a fourth time in one possession.",
    Ending.WRONG_SIDE: "A drone touched the ball while it was over the other half.",
    Ending.TOUCH_TOO_HIGH: "A drone touched the ball above 4.5 m.",
    Ending.SLOW_POSSESSION: "A possession lasted over 8 s.",
    Ending.DRONE_TOO_LOW: "A drone dropped under 0.3 m.",
    Ending.DRONE_AT_NET: "A drone reached the plane of the net.",
    Ending.DRONES_TOO_CLOSE: "Two teammates came within 0.5 m.",
    Ending.DRONE_STRAYED: "A drone flew 4 m beyond the lines, or above 12 m.",
    Ending.SIMULTANEOUS: "A draw: both teams lost at exactly the same moment.",
    Ending.TIME_LIMIT: "A draw: the ball crossed after 30 s and would have landed in.",
}


class Volleyball(Scenario):
    """Two teams keep a ball in the air over a net. A game is one rally."""

    team_size: Literal[1, 3, 6] = Setting(3, description="Drones in a team. Each size has its own court.")
    control: Literal["rates", "rotors"] = Setting(
        "rates", description="Throttle and body rates, or a throttle for each rotor."
    )

    name: ClassVar = "volleyball"
    rules_version: ClassVar = 1
    variants: ClassVar = ({}, {"team_size": 1}, {"team_size": 6, "control": "rotors"})
    rulings: ClassVar = {ending.name.lower(): _MEANINGS[ending] for ending in Ending}
    events: ClassVar = tuple(event.name.lower() for event in Event)
    truncations: ClassVar = frozenset({"time_limit"})
    metrics: ClassVar = {
        "touches": "Legal touches, the serve included.",
        "possessions": "Times that the ball came over to this team.",
        "crossings": "Balls sent over the net, the serve included.",
        "one_touch_attacks": "Possessions that sent the ball back with one touch.",
        "two_touch_attacks": "Possessions that sent the ball back with two touches.",
        "three_touch_attacks": "Possessions that sent the ball back with three touches.",
        "fastest_shot": "The ball's greatest speed off this team's rackets, in m/s; none without a touch.",
        "serve_won": "1 if the team served and won, 0 if it served and did not; none if it received, or in a forfeit.",
    }
    reward_terms: ClassVar = {
        "result": f"+{RESULT_REWARD} to each drone of the winner and −{RESULT_REWARD} to each of the loser.",
        "touch": f"+{TOUCH_REWARD} to each drone of a team for each of its legal touches.",
        "fault": f"−{FAULT_PENALTY} to a drone whose own flying or contact lost the rally.",
        "ball": f"{BALL_REWARD} / (1 + distance to the ball) each tick, to a drone that may touch it.",
        "post": f"{POST_REWARD} / (1 + distance to its starting post) each tick.",
    }

    @cached_property
    def spec(self) -> Spec:
        n = self.team_size
        own = (
            Field("position", (n, 3), "m", "The centre of each drone.", per_drone=True),
            Field("attitude", (n, 4), "", "Quaternion (w, x, y, z), body to court.", per_drone=True),
            Field("velocity", (n, 3), "m/s", "In the court's axes.", per_drone=True),
            Field("body_rates", (n, 3), "rad/s", "About the body's x, y and z.", per_drone=True),
            Field("may_touch", (n,), "", "1 if the drone still has a touch in this possession.", per_drone=True),
        )
        opponent = [Field(f"opponent_{each.name}", each.shape, each.unit, f"As `{each.name}`.") for each in own]
        fields = (
            *own,
            *opponent,
            Field("rotor_thrust", (n, 4), "N", "What each rotor gives now.", per_drone=True),
            Field("ball_position", (3,), "m", "The centre of the ball."),
            Field("ball_velocity", (3,), "m/s", "The ball feels only gravity."),
            Field("possession", (), "", "1 while the ball is over your half."),
            Field("serving", (), "", "1 until the serve crosses, whoever serves."),
            Field("touches", (), "", "Touches so far in this possession."),
            Field("crossings", (), "", "Times that the ball has crossed the net."),
            Field("possession_time", (), "s", "Since this possession began."),
            Field("time", (), "s", "Since the rally began."),
        )
        rates, rotors = ("throttle", "roll", "pitch", "yaw"), ("rotor_0", "rotor_1", "rotor_2", "rotor_3")
        return Spec(fields, drones=n, controls=rates if self.control == "rates" else rotors, tick_seconds=0.02)

    @property
    def poses(self) -> tuple[PoseField, ...]:
        return (
            PoseField("ball_position", (3,), POSE_STEP),
            PoseField("position", (2, self.team_size, 3), POSE_STEP),
            PoseField("attitude", (2, self.team_size, 4), POSE_STEP),
        )

    @property
    def is_fully_observed(self) -> bool:
        return True

    # Imported on use: reading a league file should not have to load the compiler.

    def games(self, capacity: int) -> "Games":
        from arena.scenarios.volleyball.rallies import Rallies

        return Rallies(self, capacity)

    def house(self) -> Mapping[str, Agent]:
        from arena.scenarios.volleyball.house import TEAMS

        return TEAMS

    def draw(self, poses: Arrays, scenery: Arrays, seats: Sequence[int] = (0, 1)) -> NDArray[np.uint8]:
        from arena.scenarios.volleyball.picture import draw

        return draw(poses)
