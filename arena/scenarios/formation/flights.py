"""Formation behind the `Games` interface."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.outcome import NOBODY, Events
from arena.physics.lanes import LANES, Rows, laned
from arena.physics.memory import aligned_zeros
from arena.physics.vector import f32
from arena.scenarios.formation import layout, play, views
from arena.scenarios.formation.dimensions import ARRIVAL_RADIUS, HALF_MAP, MAX_TICKS, START, TICK
from arena.scenarios.formation.scenario import Formation
from arena.scenarios.formation.shapes import slots
from arena.scenarios.formation.state import BODY, Setup, Status, Touched, state_dtype
from arena.scenarios.formation.survey import SURVEY
from arena.scenarios.games import Games, Images, Presence, States, within

_MOST_EVENTS = 3  # both flights end, and the ruling follows
_FASTEST_BODY = 10  # m/s: far beyond play, and still too slow to cross the map in a tick


class Flights(Games):
    def __init__(self, scenario: Formation, capacity: int) -> None:
        super().__init__(scenario, state_dtype(scenario.team_size, scenario.obstacles), capacity, _MOST_EVENTS)
        self._setup = Setup(
            f32(scenario.obstacle_speed) / TICK,
            f32(scenario.damping),
            match_rules=scenario.rules == "match",
            mode_switch=scenario.mode_switch,
        )
        self._slots = slots(scenario.shape, scenario.team_size)
        blocks = self._lanes.blocks
        self._obstacles, self._flights, self._drones = blocks["obstacles"], blocks["flights"], blocks["drones"]
        self._world = blocks["layout"], self._obstacles, self._flights, self._drones
        self._orders = blocks["orders"]
        self._surveys, self._sheet = aligned_zeros(1, SURVEY), aligned_zeros(self._spec.state_size, (f32, LANES))
        self._nearby = aligned_zeros(scenario.obstacles, laned(BODY))
        self._pool = np.zeros(layout.POOL_SIZE, np.uint32)

    def presence(self, states: States) -> NDArray[np.integer]:
        status = states["flights"]["status"]
        return Presence.of(playing=status == Status.FLYING, withdrawn=status == Status.WITHDRAWN)

    def _start(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        layout.start(*self._world, rows, seeds, self._slots, self._setup, self._pool)

    def _withdraw(self, rows: Rows, seat: int) -> None:
        if not play.withdraw(self._flights, rows, seat):  # or no stop would be left to bring the ruling
            raise ValueError("a seat can be withdrawn only while the other is still flying")

    def _observe(self, seat: int, state: NDArray[np.float32], images: Images) -> None:
        views.observe(*self._world, seat, self._slots, self._surveys, self._sheet, state)

    def _step(self, actions: NDArray[np.int16], events: Events, length: NDArray[np.intp]) -> None:
        play.step(
            *self._world, self._orders, actions, self._slots, self._setup, self._surveys, self._nearby, events, length
        )

    def _reward(self, terms: NDArray[np.float32]) -> None:
        views.reward(self._flights, terms)

    def _pose(self, values: NDArray[np.int16]) -> None:
        views.pose(self._obstacles, self._drones, values)

    def _survey(self, states: States) -> Mapping[str, NDArray[Any]]:
        return {"target": states["layout"]["target"]}

    def _conditions(self, states: States) -> Iterable[tuple[ArrayLike, str]]:
        target, flights = states["layout"]["target"], states["flights"]
        for bodies in (states["drones"], states["obstacles"]):
            yield np.abs(bodies["position"]) <= HALF_MAP, "every drone and obstacle must be on the map"
            yield np.abs(bodies["velocity"]) <= _FASTEST_BODY, f"no velocity may be over {_FASTEST_BODY} m/s on an axis"
        yield np.abs(target) <= HALF_MAP, "the target must be on the map"
        yield ((target - START) ** 2).sum(axis=1) > ARRIVAL_RADIUS**2, "the target must be over 0.2 m from the start"
        yield within(states["layout"]["ticks"], 0, MAX_TICKS - 1), f"a game has played 0 to {MAX_TICKS - 1} ticks"
        yield within(flights["status"], 0, max(Status)), f"a flight's status is 0 to {max(Status)}"
        yield (flights["status"] == Status.FLYING).any(axis=1), "a team must still be flying"
        yield within(flights["touched"], 0, max(Touched)), f"what a flight touched is 0 to {max(Touched)}"
        blamed = within(flights["culprit"], 0, self._spec.drones - 1)
        yield (
            np.where(flights["touched"] == Touched.NOTHING, flights["culprit"] == NOBODY, blamed),
            f"the culprit is a drone after a contact, and {NOBODY} before",
        )
        yield flights["shape_error"] >= 0, "the shape error cannot be negative"

    def _measure(self, states: States) -> Mapping[str, NDArray[Any]]:
        flights = states["flights"]
        arrived = flights["status"] == Status.ARRIVED
        figures = {
            "score": flights["score"],
            "arrival": arrived,
            "contact": flights["touched"] != Touched.NOTHING,
            "arrival_time": np.where(arrived, flights["arrival_time"], np.nan),
            "shape_error": flights["shape_error"],
            "least_clearance": flights["clearance"],
            "avoidance_share": flights["avoiding_ticks"] / np.maximum(flights["ticks"], 1),
            "paper_return": flights["paper_return"],
        }
        withdrawn = flights["status"] == Status.WITHDRAWN
        return {name: np.where(withdrawn, np.nan, figure) for name, figure in figures.items()}
