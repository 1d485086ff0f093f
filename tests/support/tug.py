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
        super().__init__(STATE, capacity)
        self.spec = scenario.spec

    def _check_states(self, states):
        assert (states["tick"] <= 5).all()

    def all(self):
        return self.states(np.arange(self.count))

    def reset(self, rows, seeds, sides):
        self.restore(rows, np.zeros(len(rows), STATE))

    def observe(self, seat):
        states = self.all()
        camera = np.empty((self.count, *self.spec.shapes["camera"]), np.uint8)
        camera[:] = states["tick"][:, None, None, None]
        return ((1 - 2 * seat) * states["rope"]).astype(np.float32)[:, None], {"camera": camera}

    def step(self, actions):
        states = self.all()
        states["pull"] = actions[:, :, 0].swapaxes(0, 1)
        states["rope"] += np.sign(states["pull"][:, 0, 0] - states["pull"][:, 1, 0])
        states["tick"] += 1
        self.restore(np.arange(self.count), states)
        ended = np.flatnonzero(states["tick"] == 5)
        events = np.zeros(len(ended), EVENT)
        events["game"], events["seat"] = ended, np.choose(np.sign(states["rope"][ended]) + 1, [1, DRAW, 0])
        return events

    def rewards(self):
        return np.stack([self.observe(seat)[0] for seat in range(2)], axis=1)[..., None]

    def poses(self):
        return self.all()["rope"].astype(np.int16)[:, None]

    def metrics(self, states):
        return np.stack([states["rope"], -states["rope"]], axis=1)[..., None].astype(np.float32)
