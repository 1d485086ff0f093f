"""A match between two agents in this process."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from arena.match.referee import Referee, warm_up
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import NOBODY, Fault
from arena.player import Agent, Player, Reply, preserved_randomness
from arena.spec import MatchInfo, Observation

Watch = Callable[[int, int], None]  # told the number of each call into an agent's code, and the seat or NOBODY


class Breakdown(NamedTuple):
    """A seat's hang or fatal crash at one of its calls: 0 for building the policy, then one for each tick."""

    call: int
    fault: Fault


def play_local(
    terms: Terms,
    agents: Sequence[Agent],
    breakdowns: Mapping[int, Breakdown] | None = None,
    watch: Watch = lambda call, seat: None,
) -> MatchResult:
    """`watch` is told of each call into a seat, and with NOBODY of the return.

    A supervisor that has had to end a process during such a call runs the match again with that seat's entry in
    `breakdowns`, so that the games which had finished by then still count.
    """
    warm_up(terms.scenario)
    with Referee(terms) as referee, preserved_randomness():
        seats = [
            _Seat(agent, terms.info(seat), (breakdowns or {}).get(seat), seat, watch)
            for seat, agent in enumerate(agents)
        ]
        began = time.perf_counter()
        while not referee.finished:
            referee.play([seat.act(referee.observe(index)) for index, seat in enumerate(seats)])
        return referee.conclude(lambda: time.perf_counter() - began)


class _Seat:
    """A player whose calls are numbered and watched."""

    def __init__(self, agent: Agent, info: MatchInfo, breakdown: Breakdown | None, seat: int, watch: Watch) -> None:
        self._breakdown, self._seat, self._watch = breakdown, seat, watch
        self._call = 0
        if not breakdown or breakdown.call > 0:
            watch(0, seat)
            self._player = Player(agent, info)
            watch(0, NOBODY)

    def act(self, observation: Observation) -> Reply:
        self._call += 1
        if self._breakdown and self._call >= self._breakdown.call:
            return self._breakdown.fault
        self._watch(self._call, self._seat)
        reply = self._player.act(observation)
        self._watch(self._call, NOBODY)
        return reply
