"""What a worker can be asked to do. A job is self-contained: it knows of no store and no lobby."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from arena.errors import ArenaError
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.match.watch import Breakdown, Watch
from arena.outcome import NOBODY
from arena.player import Agent
from arena.policies import AgentReference, LoadedAgent
from arena.policies.models.file import load_model
from arena.policies.models.runtimes import runtime_for
from arena.scenarios import Scenario

if TYPE_CHECKING:
    from arena.report.standings import Standings

Value_co = TypeVar("Value_co", covariant=True)
LOADING = -1  # the call that loads an agent


class Job(Protocol[Value_co]):
    def run(self, watch: Watch) -> Value_co: ...


class Contestant(Protocol):
    @property
    def version(self) -> str: ...

    @property
    def needs_own_process(self) -> bool: ...

    def load(self, scenario: Scenario, seat: int, watch: Watch) -> Agent: ...


@dataclass(frozen=True)
class PinnedAgent:
    """A reference, and its version when it was entered. It is loaded afresh for each match, so what it keeps in
    globals cannot make a result depend on which worker plays it.
    """

    reference: AgentReference
    version: str
    hashed: bool = True  # and so can be checked, unlike a version that the organizer gave
    needs_own_process = False

    def load(self, scenario: Scenario, seat: int, watch: Watch) -> Agent:
        return self.checked(scenario, seat, watch).agent

    def checked(self, scenario: Scenario, seat: int, watch: Watch) -> LoadedAgent:
        loaded = _load(self.reference, scenario, seat, watch)
        if self.hashed and loaded.version != self.version:
            raise ArenaError(
                f"The files of {self.reference} changed during play. Run again to enter them as a new version."
            )
        return loaded


class UnplayableError(ArenaError):
    """A competitor's file does not load, which is that team's fault and nobody else's."""


@dataclass(frozen=True)
class ConfinedModel:
    """A competitor's ONNX file. Loading it limits the process's memory for good, so it needs one of its own."""

    file: Path
    megabytes: int
    needs_own_process = True

    @property
    def version(self) -> str:
        return self.file.parent.name

    def present_file(self) -> Path:
        if not self.file.is_file():
            raise ArenaError(f"The model {self.file} is missing from the league's folder. Import it again.")
        return self.file

    def load(self, scenario: Scenario, seat: int, watch: Watch) -> Agent:
        import resource  # POSIX only

        runtime_for(self.file)  # if that is not installed, or the file is gone, the fault is the league's
        file = self.present_file()
        resource.setrlimit(resource.RLIMIT_DATA, (self.megabytes * 10**6,) * 2)
        watch(LOADING, seat)
        try:
            return load_model(file, scenario.spec)[0]
        except (ArenaError, MemoryError) as error:
            raise UnplayableError(f"its model does not load: {str(error) or 'it needs too much memory'}") from None
        finally:
            watch(LOADING, NOBODY)


@dataclass(frozen=True)
class TrialJob:
    model: ConfinedModel
    scenario: Scenario

    def run(self, watch: Watch) -> None:
        self.model.load(self.scenario, 0, watch)


@dataclass(frozen=True)
class StandingsJob:
    folder: Path

    def run(self, watch: Watch) -> "Standings":
        from arena.league.standings import standings  # slow to import, like gRPC below

        return standings(self.folder)


@dataclass(frozen=True)
class LoadJob:
    """Finds out whether an agent loads, and its version."""

    reference: AgentReference
    scenario: Scenario

    def run(self, watch: Watch) -> PinnedAgent:
        return PinnedAgent(self.reference, _load(self.reference, self.scenario, 0, watch).version)


@dataclass(frozen=True)
class MatchJob:
    """Plays a whole match, and writes its replay."""

    terms: Terms
    agents: Sequence[Contestant]  # by seat; just one, if it plays alone
    breakdowns: Mapping[int, Breakdown] = field(default_factory=dict)

    def run(self, watch: Watch) -> MatchResult:
        from arena.match.local import play_local  # the process that only makes a job has no need of Numba

        agents = [agent.load(self.terms.scenario, seat, watch) for seat, agent in enumerate(self.agents)]
        return play_local(self.terms, agents, self.breakdowns, watch)


@dataclass(frozen=True)
class SeatJob:
    """Plays one seat of a match on a server of our own, as any competitor would."""

    address: str
    ticket: str = field(repr=False)
    agent: Contestant
    scenario: Scenario
    seat: int

    def run(self, watch: Watch) -> None:
        from arena.client import play_seat  # gRPC is slow to import, and most workers never need it

        agent = self.agent.load(self.scenario, self.seat, watch)
        play_seat(self.address, self.ticket, agent, plaintext=True)


def _load(reference: AgentReference, scenario: Scenario, seat: int, watch: Watch) -> LoadedAgent:
    watch(LOADING, seat)
    try:
        return reference.load(scenario)
    finally:
        watch(LOADING, NOBODY)
