"""A match between two agents in this process."""

import time
from collections.abc import Mapping, Sequence

from arena.errors import ArenaError
from arena.match.referee import Referee, warm_up
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.match.watch import Breakdown, Watch
from arena.outcome import NOBODY, Fault
from arena.player import Agent, Player, Reply, preserved_randomness
from arena.spec import Observation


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
            _Seat(terms, seat, agent, (breakdowns or {}).get(seat), watch)
            for seat, agent in enumerate(agents[: 1 if terms.alone else 2])
        ]
        began = time.perf_counter()
        replies: list[Reply | None] = [None, None]
        while not referee.finished:
            for index, seat in enumerate(seats):
                replies[index] = seat.act(referee.observe(index))
            referee.play(replies)
        return referee.conclude(lambda: time.perf_counter() - began)


class _Seat:
    """A player whose calls are numbered and watched."""

    def __init__(self, terms: Terms, seat: int, agent: Agent, breakdown: Breakdown | None, watch: Watch) -> None:
        self._terms, self._seat, self._breakdown, self._watch = terms, seat, breakdown, watch
        self._call = 0
        if not breakdown or breakdown.call > 0:
            watch(0, seat)
            info = terms.info(seat)
            self._player = Player(agent, info, self._fail) if terms.strict else Player(agent, info)
            watch(0, NOBODY)

    def act(self, observation: Observation) -> Reply:
        self._call += 1
        if self._breakdown and self._call >= self._breakdown.call:
            reply: Reply = self._breakdown.fault
        else:
            self._watch(self._call, self._seat)
            reply = self._player.act(observation)
            self._watch(self._call, NOBODY)
        if self._terms.strict and isinstance(reply, Fault):
            self._fail(str(reply))
        return reply

    def _fail(self, cause: str) -> None:
        raise ArenaError(f"{self._terms.entrants[self._seat].name} failed in play:\n{cause}")
