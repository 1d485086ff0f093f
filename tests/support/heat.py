"""Constructed racing positions."""

import numpy as np

from arena.outcome import RULING
from arena.scenarios import load_scenario
from arena.scenarios.games import quantize

ROW = np.array([0])
HOVER = -0.56605


def own_track(*gates, start=(0, 0, 5), laps=1):
    """Each gate is (x, y, z, yaw)."""
    return {"start": list(start), "laps": laps, "gate": [{"position": list(g[:3]), "yaw": g[3]} for g in gates]}


def started(count, seeds=None, **settings):
    scenario = load_scenario("racing", settings)
    games, rows = scenario.games(count), np.arange(count)
    games.reset(rows, np.asarray(rows if seeds is None else seeds, np.uint64), np.zeros(count, np.uint8))
    return scenario, games


class Heat:
    """By default the gates are at x = 10, 20 and 30, 5 m up, and both drones hover at the start."""

    def __init__(self, us=0, **settings):
        self.us, self.them = us, 1 - us
        track = own_track((10, 0, 5, 0), (20, 0, 5, 0), (30, 0, 5, 0))
        self.scenario, self.games = started(1, **{"track": track} | settings)
        self.states, self.events = self.games.states(ROW), []
        self.drones, self.runs = self.states["drones"][0], self.states["runs"][0]

    def put(self, position, velocity=(0, 0, 0), theirs=False, next_gate=0, **fields):
        seat = self.us ^ theirs
        for name, value in (fields | {"position": position, "velocity": velocity}).items():
            self.drones[name][seat] = value
        self.runs["next_gate"][seat], self.runs["closest"][seat] = next_gate, 99
        return self

    def play(self, ticks, sticks=(HOVER, 0, 0, 0)):
        self.games.restore(ROW, self.states)
        actions = np.empty((2, 1, 1, 4), np.int16)
        quantize(np.broadcast_to(np.float32(sticks), actions.shape).copy(), actions)
        for _ in range(ticks):
            if not self.over:
                self.events += list(self.games.step(actions))
        self.states[:] = self.games.states(ROW)
        return self

    @property
    def over(self):
        return bool(self.events) and self.events[-1]["kind"] == RULING

    @property
    def result(self):
        ruling = self.events[-1]
        assert self.over
        return {self.us: "us", self.them: "them"}.get(ruling["seat"], "draw"), self.scenario.endings[ruling["detail"]]

    def of(self, kind, theirs=False):
        wanted = self.scenario.events.index(kind), self.us ^ theirs
        return [event for event in self.events if (event["kind"], event["seat"]) == wanted]

    def kinds(self, theirs=False):
        own = [event for event in self.events if event["kind"] != RULING and event["seat"] == self.us ^ theirs]
        return [self.scenario.events[event["kind"]] for event in own]

    def see(self, name):
        (state, images), spec = self.games.observe(self.us), self.scenario.spec
        return images[name][0] if name in images else state[0, spec.columns[name]].reshape(spec.shapes[name])

    def metrics(self):
        return dict(zip(self.scenario.metrics, self.games.metrics(self.states)[0, self.us], strict=True))

    def rewards(self):
        return dict(zip(self.scenario.reward_terms, self.games.rewards()[0, self.us, 0], strict=True))
