"""What a worker can be asked to do. A job is self-contained: it knows of no store and no lobby."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol, TypeVar

from arena.errors import ArenaError
from arena.match.local import Breakdown, play_local
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import NOBODY
from arena.player import Agent
from arena.policies import AgentReference, LoadedAgent
from arena.scenarios import Scenario

Value_co = TypeVar("Value_co", covariant=True)
Watch = Callable[[int, int], None]  # told the number of each call into an agent's code, and the seat or NOBODY
LOADING = -1  # the call that loads an agent


class Job(Protocol[Value_co]):
    def run(self, watch: Watch) -> Value_co: ...


@dataclass(frozen=True)
class PinnedAgent:
    """A reference, and the version that it must still have."""

    reference: AgentReference
    version: str

    def load(self, scenario: Scenario, seat: int, watch: Watch) -> Agent:
        loaded = _load(self.reference, scenario, seat, watch)
        if loaded.version != self.version:
            raise ArenaError(f"{self.reference.text} was edited during play. Run again to enter it as a new version.")
        return loaded.agent


@dataclass(frozen=True)
class LoadJob:
    """Finds out whether an agent loads, and its version."""

    reference: AgentReference
    scenario: Scenario
    seat: int = 0

    def run(self, watch: Watch) -> PinnedAgent:
        return PinnedAgent(self.reference, _load(self.reference, self.scenario, self.seat, watch).version)


@dataclass(frozen=True)
class MatchJob:
    """Plays a whole match, and writes its replay."""

    terms: Terms
    agents: tuple[PinnedAgent, PinnedAgent]
    breakdowns: Mapping[int, Breakdown] = field(default_factory=dict)

    def run(self, watch: Watch) -> MatchResult:
        agents = [agent.load(self.terms.scenario, seat, watch) for seat, agent in enumerate(self.agents)]
        return play_local(self.terms, agents, self.breakdowns, watch)


@dataclass(frozen=True)
class SeatJob:
    """Plays one seat of a match on a server of our own, as any competitor would."""

    address: str
    ticket: str = field(repr=False)
    agent: PinnedAgent
    scenario: Scenario
    seat: int

    def run(self, watch: Watch) -> None:
        from arena.client import play_seat  # gRPC is slow to import, and most workers never need it

        agent = self.agent.load(self.scenario, self.seat, watch)
        play_seat(self.address, self.ticket, agent, plaintext=True)


def _load(reference: AgentReference, scenario: Scenario, seat: int, watch: Watch) -> LoadedAgent:
    watch(LOADING, seat)
    try:
        return _load_once(reference, scenario, seat)
    finally:
        watch(LOADING, NOBODY)


@cache
def _load_once(reference: AgentReference, scenario: Scenario, seat: int) -> LoadedAgent:
    """Once for each seat, so that an agent that plays itself does not share its globals."""
    return reference.load(scenario)
