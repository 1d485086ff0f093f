"""A toy sport that is unlike volleyball: two controls, 10 Hz and a camera. Seats pull a rope for five ticks."""

from typing import ClassVar

import numpy as np

from arena.outcome import DRAW, EVENT
from arena.scenarios import PoseField, Scenario
from arena.scenarios.games import Games
from arena.spec import Field, Spec

STATE = np.dtype([("rope", "i4"), ("tick", "i4"), ("pull", "i4", (2, 2))])


class Tug(Scenario):
    image_width: int = 4

    name: ClassVar = "tug"
    rules_version: ClassVar = 1
    rulings: ClassVar = {"whistle": "Five ticks have passed."}
    events: ClassVar = ("ruling",)
    metrics: ClassVar = {"rope": "Where the rope ended."}
    reward_terms: ClassVar = {"rope": "Where the rope is."}

    @property
    def spec(self):
        camera = Field("camera", (self.image_width, self.image_width, 3), "", "Every pixel shows the tick.")
        return Spec((Field("rope", (), "m", "Toward this seat."),), 1, ("x", "y"), 0.1, (camera,))

    @property
    def poses(self):
        return (PoseField("rope", (), 1.0),)

    def games(self, capacity):
        return TugGames(self, capacity)

    def house(self):
        return {}


class TugGames(Games):
    def __init__(self, scenario, capacity):
        super().__init__(scenario, STATE, capacity, most_events=1)

    def all(self):
        return self.states(np.arange(self.count))

    def _start(self, rows, seeds, sides):
        pass

    def _observe(self, seat, state, images):
        states = self.all()
        state[:, 0] = (1 - 2 * seat) * states["rope"]
        images["camera"][:] = states["tick"][:, None, None, None]

    def _step(self, actions, events, length):
        states = self.all()
        states["pull"] = actions[:, :, 0].swapaxes(0, 1)
        states["rope"] += np.sign(states["pull"][:, 0, 0] - states["pull"][:, 1, 0])
        states["tick"] += 1
        self.restore(np.arange(self.count), states)
        ended = np.flatnonzero(states["tick"] == 5)
        rulings = np.zeros(len(ended), EVENT)
        rulings["game"], rulings["seat"] = ended, np.choose(np.sign(states["rope"][ended]) + 1, [1, DRAW, 0])
        events[: len(ended)], length[0] = rulings, len(ended)

    def _reward(self, terms):
        terms[:, :, 0, 0] = self._measure(self.all())["rope"]

    def _pose(self, values):
        values[:, 0] = self.all()["rope"]

    def _measure(self, states):
        return {"rope": np.stack([states["rope"], -states["rope"]], axis=1)}

    def _conditions(self, states):
        return [(states["tick"] <= 5, "a game has five ticks")]
