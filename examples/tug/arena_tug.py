"""A whole sport in one file, as another package would write it. It is plain numpy: kernels are only for speed."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field as Setting

from arena.outcome import ACTION_SCALE, DRAW, EVENT, NOBODY, Events
from arena.physics.lanes import Rows
from arena.player import Agent
from arena.scenarios import PoseField, Scenario
from arena.scenarios.games import Games, Images, States
from arena.spec import Field, Observation, Spec

TICKS = 5
STATE = np.dtype([("rope", "i4"), ("tick", "i4"), ("slack", "f4"), ("pull", "i4", (2, 2))])


class Tug(Scenario):
    """Two drones pull a rope for five ticks."""

    image_width: int = Setting(4, ge=1, le=512, description="Of the scoreboard, in pixels.")

    name: ClassVar = "tug"
    rules_version: ClassVar = 1
    rulings: ClassVar = {"whistle": "Five ticks have passed, and the seat that has drawn the rope in wins."}
    events: ClassVar = ("ruling",)
    metrics: ClassVar = {"rope": "Where the rope ended."}
    reward_terms: ClassVar = {"rope": "Where the rope is."}

    @property
    def spec(self) -> Spec:
        rope = Field("rope", (), "m", "Toward this seat.")
        camera = Field("camera", (self.image_width, self.image_width, 3), "", "A scoreboard, as bright as the tick.")
        return Spec((rope,), drones=1, controls=("x", "y"), tick_seconds=0.1, images=(camera,))

    @property
    def poses(self) -> tuple[PoseField, ...]:
        return (PoseField("rope", (), step=1),)

    def games(self, capacity: int) -> Games:
        return TugGames(self, STATE, capacity, most_events=1)

    def house(self) -> Mapping[str, Agent]:
        return {"idle": _pulling(0), "rookie": _pulling(0.8), "pro": _pulling(1)}


def _pulling(force: float) -> Agent:
    def pull(obs: Observation) -> NDArray[np.float64]:
        return np.full((len(obs), 1, 2), force)

    pull.__doc__ = f"Pulls at {force:.0%}."
    return pull


class TugGames(Games):
    """The rope moves a metre a tick toward the seat that pulls harder along x, by more than the game's slack."""

    def _start(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        states = self.states(rows)
        states["slack"] = 0.5 * (seeds / 2**64)
        self.restore(rows, states)

    def _observe(self, seat: int, state: NDArray[np.float32], images: Images) -> None:
        states = self._all()
        state[:, 0] = _ropes(states)[:, seat]
        images["camera"][:] = states["tick"][:, None, None, None]

    def _step(self, actions: NDArray[np.int16], events: Events, length: NDArray[np.intp]) -> None:
        states = self._all()
        states["pull"] = actions[:, :, 0].swapaxes(0, 1)  # in the state, so that its checksum covers the actions
        excess = (states["pull"][:, 0, 0] - states["pull"][:, 1, 0]) / ACTION_SCALE
        states["rope"] += np.where(abs(excess) > states["slack"], np.sign(excess), 0).astype(np.int32)
        states["tick"] += 1
        self.restore(np.arange(self.count), states)

        ended = np.flatnonzero(states["tick"] == TICKS)
        rulings = np.zeros(len(ended), EVENT)
        rulings["game"], rulings["time"], rulings["drone"] = ended, TICKS * self._spec.tick_seconds, NOBODY
        rulings["seat"] = np.choose(np.sign(states["rope"][ended]) + 1, [1, DRAW, 0])
        events[: len(ended)], length[0] = rulings, len(ended)

    def _reward(self, terms: NDArray[np.float32]) -> None:
        terms[:, :, 0, 0] = _ropes(self._all())

    def _pose(self, values: NDArray[np.int16]) -> None:
        values[:, 0] = self._all()["rope"]

    def _measure(self, states: States) -> Mapping[str, NDArray[Any]]:
        return {"rope": _ropes(states)}

    def _conditions(self, states: States) -> Iterable[tuple[ArrayLike, str]]:
        return [(states["tick"] <= TICKS, "a game has five ticks")]

    def _all(self) -> States:
        return self.states(np.arange(self.count))


def _ropes(states: States) -> NDArray[np.int32]:
    """[games, seats], each in its own frame."""
    return np.stack([states["rope"], -states["rope"]], axis=1)
