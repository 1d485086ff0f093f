"""A match between two agents in this process."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from arena.match.referee import Referee, warm_up
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import NOBODY, Fault
from arena.player import Agent, Player, Reply, preserved_randomness


class Breakdown(NamedTuple):
    """A seat's hang or fatal crash at one of its calls: 0 for building the policy, then one for each tick."""

    call: int
    fault: Fault


def play_local(
    terms: Terms,
    agents: Sequence[Agent],
    breakdowns: Mapping[int, Breakdown] | None = None,
    watch: Callable[[int, int], None] = lambda call, seat: None,
) -> MatchResult:
    """`watch` is told of each call into a seat, and with NOBODY of the return.

    A supervisor that has had to end a process during such a call runs the match again with that seat's entry in
    `breakdowns`, so that the games which had finished by then still count.
    """
    warm_up(terms.scenario)
    players: dict[int, Player] = {}

    def ask(seat: int, call: int) -> Reply | None:
        if breakdowns and seat in breakdowns and call >= breakdowns[seat].call:
            return breakdowns[seat].fault
        observation = referee.observe(seat) if call else None
        watch(call, seat)
        try:
            if observation is not None:
                return players[seat].act(observation)
            players[seat] = Player(agents[seat], terms.info(seat))
            return None
        finally:
            watch(call, NOBODY)

    with Referee(terms) as referee, preserved_randomness():
        ask(0, 0), ask(1, 0)
        began, call = time.perf_counter(), 0
        while not referee.finished:
            call += 1
            referee.play((ask(0, call), ask(1, call)))
        return referee.conclude(lambda: time.perf_counter() - began)
