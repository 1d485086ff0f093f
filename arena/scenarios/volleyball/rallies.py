"""Volleyball behind the `Games` interface."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.outcome import Events
from arena.physics.lanes import Rows
from arena.physics.quadrotor import SUBSTEPS, flight_conditions, is_moderate
from arena.physics.vector import f32
from arena.scenarios.games import Games, Images, States, within
from arena.scenarios.kernels import packed
from arena.scenarios.volleyball import play, views
from arena.scenarios.volleyball.court import COURTS, MAX_TOUCHES
from arena.scenarios.volleyball.scenario import Volleyball
from arena.scenarios.volleyball.state import UNDECIDED, Setup, state_dtype


class Rallies(Games):
    def __init__(self, scenario: Volleyball, capacity: int) -> None:
        # In a substep each drone touches once at most, and a crossing needs a touch to turn the ball back.
        most_events = SUBSTEPS * (4 * scenario.team_size + 1) + 1
        super().__init__(scenario, state_dtype(scenario.team_size), capacity, most_events)
        court = COURTS[scenario.team_size]
        setup = Setup(
            f32(court.half_length),
            f32(court.half_width),
            f32(court.toss_height),
            court.server,
            direct_rotors=scenario.control == "rotors",
        )
        self._setup = packed(setup)
        self._posts = np.array(court.posts, f32).T.copy()
        self._rallies, self._drones = self._lanes.blocks["rally"], self._lanes.blocks["drones"]

    def _start(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        play.start(self._rallies, self._drones, rows, seeds, sides, self._posts, self._setup)

    def _observe(self, seat: int, state: NDArray[np.float32], images: Images) -> None:
        views.observe(self._rallies, self._drones, seat, self._setup, state)

    def _step(self, actions: NDArray[np.int16], events: Events, length: NDArray[np.intp]) -> None:
        play.step(self._rallies, self._drones, actions, self._setup, events, length)

    def _reward(self, terms: NDArray[np.float32]) -> None:
        views.reward(self._rallies, self._drones, self._posts, self._setup, terms)

    def _pose(self, values: NDArray[np.int16]) -> None:
        views.pose(self._rallies, self._drones, values)

    def _conditions(self, states: States) -> Iterable[tuple[ArrayLike, str]]:
        rally = states["rally"]
        depth = np.where(rally["holder"] == 0, 1, -1) * rally["ball_position"][:, 0]
        return (
            *flight_conditions(states["drones"]),
            (is_moderate(rally["ball_position"], rally["ball_velocity"]), "the ball is too far away or too fast"),
            (within(np.array([rally["server"], rally["holder"], rally["last_toucher"]]), 0, 1), "a seat is 0 or 1"),
            (within(rally["touches"], 0, MAX_TOUCHES), f"a possession has 0 to {MAX_TOUCHES} touches"),
            (rally["winner"] == UNDECIDED, "the rally must not be over"),
            (depth >= 0, "the ball must be over the holder's half"),
        )

    def _measure(self, states: States) -> Mapping[str, NDArray[Any]]:
        rally, seats = states["rally"], np.arange(2)
        served = rally["server"][:, None] == seats
        decided = rally["winner"][:, None] != UNDECIDED  # not in a forfeited game
        crossings = (rally["crossings"][:, None] + served) // 2  # they alternate, from the serve on
        return {
            "touches": rally["touches_made"],
            "possessions": crossings[:, ::-1],
            "crossings": crossings,
            "one_touch_attacks": rally["attacks"][..., 0],
            "two_touch_attacks": rally["attacks"][..., 1],
            "three_touch_attacks": rally["attacks"][..., 2],
            "fastest_shot": np.where(rally["touches_made"] > 0, rally["fastest_shot"], np.nan),
            "serve_won": np.where(served & decided, rally["winner"][:, None] == seats, np.nan),
        }
