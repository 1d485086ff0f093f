"""Constructed volleyball positions."""

import numpy as np

from arena.outcome import RULING
from arena.scenarios import load_scenario
from arena.scenarios.games import quantize
from arena.scenarios.volleyball.court import COURTS
from tests.support.agents import HOVER

ROW = np.array([0])


class Rally:
    """Every drone hovers at its post, and `us` has the ball. Coordinates are in our frame unless they are `theirs`."""

    def __init__(self, us=0, team_size=3, serve=False):
        self.us, self.them = us, 1 - us
        self.scenario = load_scenario("volleyball", {"team_size": team_size})
        self.games = self.scenario.games(1)
        self.games.reset(ROW, np.array([1], np.uint64), np.array([us], np.uint8))
        self.states = self.games.states(ROW)
        self.rally, self.drones = self.states["rally"], self.states["drones"][0]
        self.drones["position"] = COURTS[team_size].posts
        self.events = []
        if not serve:
            self.rally["crossings"], self.rally["server"], self.rally["last_toucher"] = 1, self.them, self.them
        self.ball((1, 0, 11))

    def ball(self, position, velocity=(0, 0, 0)):
        flip = [1, 1, 1] if self.us == 0 else [-1, -1, 1]
        self.rally["ball_position"], self.rally["ball_velocity"] = np.multiply([position, velocity], flip)
        return self

    def drone(self, index, position, theirs=False, **fields):
        for name, value in (fields | {"position": position}).items():
            self.drones[name][self.us ^ theirs, index] = value
        return self

    def touched_by(self, *drones, at=0.0):
        self.rally["touches"], self.rally["last_toucher"] = len(drones), self.us
        self.rally["touched_at"][0, list(drones)] = at
        return self

    def at_time(self, seconds, held_for=0.0):
        self.rally["substeps"], self.rally["possession_began"] = round(seconds / 0.005), seconds - held_for
        return self

    def play(self, ticks=300):
        """The winner and ending, or None if the rally is still going."""
        self.games.restore(ROW, self.states)
        sticks = np.zeros((2, 1, *self.scenario.spec.action_shape), np.float32)
        sticks[..., 0] = HOVER
        actions = np.empty(sticks.shape, np.int16)
        quantize(sticks, actions)
        for _ in range(ticks):
            self.events += list(self.games.step(actions))
            if self.events and self.events[-1]["kind"] == RULING:
                break
        self.states[:] = self.games.states(ROW)
        if not self.events or self.events[-1]["kind"] != RULING:
            return None
        return {self.us: "us", self.them: "them"}.get(self.events[-1]["seat"], "draw"), self.ending

    @property
    def ending(self):
        return self.scenario.endings[self.events[-1]["detail"]]

    @property
    def kinds(self):
        return [self.scenario.events[event["kind"]] for event in self.events]

    def see(self, name):
        state, _ = self.games.observe(self.us)
        spec = self.scenario.spec
        return state[0, spec.columns[name]].reshape(spec.shapes[name])

    def metrics(self, theirs=False):
        return dict(zip(self.scenario.metrics, self.games.metrics(self.states)[0, self.us ^ theirs], strict=True))
