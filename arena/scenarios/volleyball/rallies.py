"""Volleyball behind the `Games` interface."""

import numpy as np
from numpy.typing import NDArray

from arena.outcome import EVENT, Events
from arena.physics.lanes import Rows
from arena.physics.quadrotor import DRONE, SUBSTEPS
from arena.physics.vector import f32
from arena.scenarios.games import Games, View
from arena.scenarios.volleyball import play, views
from arena.scenarios.volleyball.court import COURTS, MAX_TOUCHES
from arena.scenarios.volleyball.scenario import Volleyball
from arena.scenarios.volleyball.state import UNDECIDED, Setup, state_dtype

_MAX_MAGNITUDE = 1000  # in SI units: far beyond play, and far short of overflow


class Rallies(Games):
    def __init__(self, scenario: Volleyball, capacity: int) -> None:
        super().__init__(state_dtype(scenario.team_size), capacity)
        court = COURTS[scenario.team_size]
        self._scenario = scenario
        self._pose_size = sum(field.size for field in scenario.poses)
        self._setup = Setup(
            f32(court.half_length),
            f32(court.half_width),
            f32(court.toss_height),
            court.server,
            direct_rotors=scenario.control == "rotors",
        )
        self._posts = np.array(court.posts, f32).T.copy()
        self._rallies, self._drones = self._lanes.blocks["rally"], self._lanes.blocks["drones"]
        # In a substep each drone touches once at most, and a crossing needs a touch to turn the ball back.
        most_events = SUBSTEPS * (4 * scenario.team_size + 1) + 1
        self._events, self._event_count = np.empty(capacity * most_events, EVENT), np.zeros(1, np.intp)

    def reset(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        rows = self._checked(rows)
        if not len(rows) == len(seeds) == len(sides) or np.any(np.asarray(sides) >> 1):
            raise ValueError("each row needs one seed and one side, 0 or 1")
        self._lanes.write(rows, np.zeros(len(rows), self._lanes.record))
        seeds, sides = np.array(seeds, np.uint64), np.array(sides, np.uint8)
        play.start(self._rallies, self._drones, rows, seeds, sides, self._posts, self._setup)

    def observe(self, seat: int) -> View:
        state = np.empty((self.count, self._scenario.spec.state_size), f32)
        views.observe(self._rallies, self._drones, (0, 1)[seat], self._setup, state)
        return state, {}

    def step(self, actions: NDArray[np.int16]) -> Events:
        shape = (2, self.count, *self._scenario.spec.action_shape)
        if actions.shape != shape or actions.dtype != np.int16:
            raise ValueError(f"expected int16 actions of shape {shape}, not {actions.dtype} of shape {actions.shape}")
        play.step(self._rallies, self._drones, actions, self._setup, self._events, self._event_count)
        return self._events[: self._event_count[0]].copy()

    def rewards(self) -> NDArray[np.float32]:
        terms = np.empty((self.count, 2, self._scenario.team_size, len(self._scenario.reward_terms)), f32)
        views.reward(self._rallies, self._drones, self._posts, self._setup, terms)
        return terms

    def poses(self) -> NDArray[np.int16]:
        values = np.empty((self.count, self._pose_size), np.int16)
        views.pose(self._rallies, self._drones, values)
        return values

    def _check_states(self, states: NDArray[np.void]) -> None:
        rally, drones = states["rally"], states["drones"]
        motion = [rally["ball_position"], rally["ball_velocity"], *(drones[name] for name in DRONE.names or ())]
        depth = np.where(rally["holder"] == 0, 1, -1) * rally["ball_position"][:, 0]
        for holds, rule in (
            (all((abs(values) < _MAX_MAGNITUDE).all() for values in motion), "positions and speeds must be finite"),
            (np.isin([rally[name] for name in ("server", "holder", "last_toucher")], (0, 1)), "a seat is 0 or 1"),
            (np.isin(rally["touches"], range(MAX_TOUCHES + 1)), f"a possession has 0 to {MAX_TOUCHES} touches"),
            (rally["winner"] == UNDECIDED, "the rally must not be over"),
            (depth >= 0, "the ball must be over the holder's half"),
            (drones["attitude"].any(axis=-1), "an attitude must be a quaternion"),
        ):
            if not np.all(holds):
                raise ValueError(f"cannot restore this state: {rule}")

    def metrics(self, states: NDArray[np.void]) -> NDArray[np.float32]:
        rally, seats = states["rally"], np.arange(2)
        served = rally["server"][:, None] == seats
        decided = rally["winner"][:, None] != UNDECIDED  # not in a forfeited game
        crossings = (rally["crossings"][:, None] + served) // 2  # they alternate, from the serve on
        figures = {
            "touches": rally["touches_made"],
            "possessions": crossings[:, ::-1],
            "crossings": crossings,
            "one_touch_attacks": rally["attacks"][..., 0],
            "two_touch_attacks": rally["attacks"][..., 1],
            "three_touch_attacks": rally["attacks"][..., 2],
            "fastest_shot": np.where(rally["touches_made"] > 0, rally["fastest_shot"], np.nan),
            "serve_won": np.where(served & decided, rally["winner"][:, None] == seats, np.nan),
        }
        return np.stack([figures[name] for name in self._scenario.metrics], axis=-1, dtype=f32)
