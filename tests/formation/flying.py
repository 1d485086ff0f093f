"""Constructed formation positions, and whole batches of flights."""

import numpy as np

from arena.outcome import DRAW, RULING
from arena.scenarios import load_scenario
from arena.scenarios.games import quantize
from arena.spec import MatchInfo, Observation

ROW = np.array([0])
HOME = np.array([-1.5, -1.5])


def formation(**settings):
    return load_scenario("formation", {"preset": "base"} | settings)


def started(scenario, count, seed=0):
    games = scenario.games(count)
    seeds = np.random.default_rng(seed).integers(2**64, size=count, dtype=np.uint64)
    games.reset(np.arange(count), seeds, np.zeros(count, np.uint8))
    return games


def look(scenario, games, seat=0, tick=0):
    ids = np.arange(games.count, dtype=np.int32)
    return Observation(scenario.spec, ids, np.full_like(ids, tick), games.observe(seat)[0])


def rounded(actions):
    out = np.empty(np.shape(actions), np.int16)
    assert quantize(np.asarray(actions, np.float32), out)
    return out


def house(scenario, name):
    info = MatchInfo(scenario.name, scenario.rules_version, scenario.public_settings, scenario.spec, 1, seed=0)
    return scenario.house()[name](info)


def fly_alone(scenario, policy, count=200, seed=0):
    """Seat 0's metrics by name, [games], and the sum of each reward term as `paid_NAME`."""
    policy = house(scenario, policy) if isinstance(policy, str) else policy
    games, rows = started(scenario, count, seed), np.arange(count)
    games.withdraw(rows, 1)
    final, paid = games.states(rows), np.zeros((count, len(scenario.reward_terms)))
    for tick in range(45):
        events = games.step(rounded([policy(look(scenario, games, tick=tick))] * 2))
        paid[rows] += games.rewards()[:, 0, 0]
        over = events["game"][events["kind"] == RULING]
        final[rows[over]] = games.states(over)
        rows = rows[games.drop(over)]
        if not len(rows):
            break
    assert not len(rows)
    metrics = dict(zip(scenario.metrics, games.metrics(final)[:, 0].T, strict=True))
    return metrics | {f"paid_{name}": total for name, total in zip(scenario.reward_terms, paid.T, strict=True)}


class Position:
    """One game, in which both teams rest at home and one obstacle rests in a far corner."""

    def __init__(self, target=(1.7, -1.5), **settings):
        self.scenario = formation(**{"obstacles": 1} | settings)
        self.games = started(self.scenario, 1)
        self.states = self.games.states(ROW)
        self.drones, self.flights = self.states["drones"][0], self.states["flights"][0]
        self.slots = self.see("slot")
        self.states["layout"]["target"] = target
        self.obstacle((-1.9, 1.9))
        self.events = []

    def obstacle(self, position, velocity=(0, 0)):
        self.states["obstacles"]["position"], self.states["obstacles"]["velocity"] = position, velocity
        return self

    def team(self, centre, velocity=(0, 0), seat=0, errors=0):
        self.drones["position"][seat], self.drones["velocity"][seat] = np.add(centre, self.slots) + errors, velocity
        return self

    def at_tick(self, tick):
        self.states["layout"]["ticks"] = tick
        return self

    def play(self, ticks=1, action=(0, 0)):
        """Seat 0 repeats `action` and seat 1 coasts, until the ruling at the latest."""
        self.games.restore(ROW, self.states)
        actions = np.zeros((2, 1, *self.scenario.spec.action_shape))
        actions[0] = action
        for _ in range(ticks):
            self.events += list(self.games.step(rounded(actions)))
            if self.events and self.events[-1]["kind"] == RULING:
                break
        self.states[:] = self.games.states(ROW)
        return self

    def stops(self, seat=0):
        stops = [event for event in self.events if event["kind"] != RULING and event["seat"] == seat]
        return [self.scenario.events[event["kind"]] for event in stops]

    @property
    def ruling(self):
        (event,) = (event for event in self.events if event["kind"] == RULING)
        return "draw" if event["seat"] == DRAW else event["seat"], self.scenario.endings[event["detail"]]

    def see(self, name, seat=0):
        return look(self.scenario, self.games, seat)[name][0]

    def reward(self, seat=0):
        return dict(zip(self.scenario.reward_terms, self.games.rewards()[0, seat, 0], strict=True))

    def metrics(self, seat=0):
        return dict(zip(self.scenario.metrics, self.games.metrics(self.states)[0, seat], strict=True))
