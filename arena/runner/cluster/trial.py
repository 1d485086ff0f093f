"""A few ticks that show what an agent opens, and whether it acts on a node as it does at home."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from arena.match.terms import Terms, seeded_key
from arena.match.watch import Watch
from arena.outcome import ABSENT, NOBODY, Fault
from arena.player import Agent, Player, Reply
from arena.runner.jobs import LOADING
from arena.scenarios import Scenario
from arena.scenarios.wave import Wave

_GAMES, _TICKS = 2, 5
_TOLERANCE = 0.002  # of an action, for another processor's rounding


@dataclass(frozen=True, eq=False)
class Trial:
    replies: list[Reply]

    @classmethod
    def of(cls, agent: Agent, scenario: Scenario, watch: Watch) -> Self:
        """The games do not follow its actions, so every trial has the same observations."""
        terms = Terms(scenario, (ABSENT, ABSENT), _GAMES, seeded_key(0))
        wave, replies = Wave(scenario, 0, terms.game_seeds()), list[Reply]()
        watch(LOADING, 0)
        player = Player(agent, terms.info(0), report=lambda traceback: None)
        while len(wave.live) and wave.tick < _TICKS:
            replies.append(player.act(wave.observe(0)))
            wave.step(np.zeros((2, len(wave.live), *scenario.spec.action_shape), np.int16))
        watch(LOADING, NOBODY)
        return cls(replies)

    def agrees_with(self, other: Self) -> bool:
        return all(map(_agree, self.replies, other.replies))

    def __str__(self) -> str:
        return next((str(each) for each in self.replies if isinstance(each, Fault)), "it acts otherwise")


def _agree(first: Reply, second: Reply) -> bool:
    if isinstance(first, Fault) or isinstance(second, Fault):
        return isinstance(first, Fault) and isinstance(second, Fault)
    return np.allclose(first, second, rtol=0, atol=_TOLERANCE, equal_nan=True)
