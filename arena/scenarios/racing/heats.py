"""Racing behind the `Games` interface."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.outcome import Events
from arena.physics.lanes import Rows, laned
from arena.physics.memory import aligned_zeros
from arena.physics.quadrotor import DRONE, SUBSTEPS, flight_conditions, is_moderate
from arena.physics.vector import f32
from arena.scenarios.games import Games, Images, Presence, States, within
from arena.scenarios.kernels import packed
from arena.scenarios.racing import grid, play, views
from arena.scenarios.racing.camera import Camera
from arena.scenarios.racing.observation import Observer
from arena.scenarios.racing.scenario import Racing
from arena.scenarios.racing.state import RACING, TRACE, WITHDRAWN, Race, Setup, state_dtype
from arena.scenarios.racing.terms import CRASHES, Event

# In a substep each drone passes one gate at most and the two touch once. Then come two stops and the ruling.
_MOST_EVENTS = 3 * SUBSTEPS + 3


class Heats(Games):
    def __init__(self, scenario: Racing, capacity: int) -> None:
        most_passes = max(track.passes for track in scenario.tracks)
        state = state_dtype(scenario.most_gates, scenario.gates_ahead, most_passes)
        super().__init__(scenario, state, capacity, _MOST_EVENTS)
        self._racing = scenario
        setup = Setup(
            half_opening=f32(scenario.gate_opening / 2),
            time_limit=f32(scenario.time_limit),
            contact=scenario.contact,
            camera=scenario.camera,
            varied_mass=scenario.randomize or scenario.level >= 1,
            varied_drag=scenario.randomize,
            hidden_gates=scenario.level >= 2,
        )
        self._setup = packed(setup)
        self._blocks = tuple(self._lanes.blocks[name] for name in Race._fields)
        self._runs = self._lanes.blocks["runs"]
        self._plans = grid.lay_out(scenario.tracks, scenario.most_gates)
        self._traces, self._before = aligned_zeros(2, laned(TRACE)), aligned_zeros(2, laned(DRONE))
        self._observer = Observer(scenario)
        self._camera = Camera(scenario.image_width, scenario.most_gates) if scenario.camera else None

    def _start(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        grid.start(self._blocks, rows, seeds, sides, *self._plans, self._setup)

    def restore(self, rows: Rows, states: States) -> None:
        super().restore(rows, states)
        grid.complete(self._blocks, self._checked(rows))

    def presence(self, states: States) -> NDArray[np.integer]:
        stop = states["runs"]["stop"]
        return Presence.of(playing=stop == RACING, withdrawn=stop == WITHDRAWN)

    def _withdraw(self, rows: Rows, seat: int) -> None:
        grid.withdraw(self._runs, rows, seat)

    def _observe(self, seat: int, state: NDArray[np.float32], images: Images) -> None:
        self._observer.observe(self._blocks, seat, state)
        if self._camera:
            self._camera.shoot(self._blocks, seat, self._setup, images["camera"])

    def _step(self, actions: NDArray[np.int16], events: Events, length: NDArray[np.intp]) -> None:
        play.step(self._blocks, self._traces, self._before, actions, self._setup, events, length)

    def _reward(self, terms: NDArray[np.float32]) -> None:
        views.reward(self._runs, f32(self._racing.jerk_penalty), f32(self._racing.jerk_clip), terms)

    def _pose(self, values: NDArray[np.int16]) -> None:
        views.pose(self._blocks, f32(1 / self._racing.poses[0].step), values)

    def _survey(self, states: States) -> Mapping[str, NDArray[Any]]:
        heat, gates = states["heat"], states["gates"]
        return {
            "track": heat["track"],
            "gate_count": heat["gate_count"],
            "gate_position": gates["position"],
            "gate_heading": gates["heading"],
        }

    def _conditions(self, states: States) -> Iterable[tuple[ArrayLike, str]]:
        heat, runs, drones, gates = states["heat"], states["runs"], states["drones"], states["gates"]
        count, laps, racing = heat["gate_count"][:, None], heat["laps"][:, None], runs["stop"] == RACING
        fits = within(count, 1, gates.shape[1]) & within(laps.astype(int) * count, 1, states["splits"].shape[2])
        on_course = within(runs["next_gate"], 0, count - 1) & within(runs["laps_done"], 0, laps - racing)
        known_stop = racing | (runs["stop"] == WITHDRAWN) | within(runs["stop"], Event.FINISH, max(Event))
        unused = np.arange(gates.shape[1]) >= count
        factors = np.array([drones[name] for name in ("mass", "inertia", "drag")])
        return (
            *flight_conditions(drones),
            (fits, "the gates and laps must fit those of the scenario's tracks"),
            (on_course, "a drone's next gate and lap must be in the race"),
            (known_stop, "a stop is of no known kind"),
            (racing.any(axis=1), "the heat must not be over"),
            (is_moderate(gates["position"]), "a gate is too far away"),
            (unused | (abs(np.linalg.norm(gates["heading"], axis=-1) - 1) < 1e-3), "a heading is a cosine and a sine"),
            ((factors >= 0.25) & (factors <= 4), "mass, inertia and drag are factors from 0.25 to 4"),
            (
                (drones["motor_response"] > 0) & (drones["motor_response"] <= 1),
                "a motor's response is a share, up to 1",
            ),
        )

    def _measure(self, states: States) -> Mapping[str, NDArray[Any]]:
        heat, runs = states["heat"], states["runs"]
        stop, passed = runs["stop"], runs["laps_done"] * heat["gate_count"][:, None] + runs["next_gate"]
        ended = np.where(stop == WITHDRAWN, np.nan, 1)
        changes = np.where(runs["ticks"] > 1, runs["ticks"] - 1, np.nan)
        splits = np.where(np.arange(states["splits"].shape[2]) < passed[..., None], states["splits"], np.nan)
        per_lap = len(self._racing.tracks[0].gates)
        laps = np.diff(splits[..., per_lap - 1 :: per_lap], prepend=0)
        return {
            "completion": ended * (stop == Event.FINISH),
            "lap_time": np.where(stop == Event.FINISH, runs["last_pass"], np.nan),
            "gates_passed": ended * passed,
            "gate_speed": runs["gate_speed_sum"] / np.where(passed > 0, passed, np.nan),
            "crash_rate": ended * (stop[..., None] == CRASHES).any(axis=-1),
            "timeout_rate": ended * ((stop == Event.STALLED) | (stop == Event.TIME_LIMIT)),
            "disqualification_rate": ended * (stop == Event.DISQUALIFIED),
            "jerk": runs["jerk_sum"] / changes,
            "jerk_peak": np.where(runs["ticks"] > 1, runs["jerk_peak"], np.nan),
            "jerk_sum": np.where(runs["ticks"] > 1, runs["jerk_sum"], np.nan),
            "jerk_per_second": runs["jerk_sum"] / changes / self._spec.tick_seconds,
            **{f"lap_{index + 1}": laps[..., index] for index in range(laps.shape[2])},
            **{f"split_{index + 1}": splits[..., index] for index in range(splits.shape[2])},
        }
