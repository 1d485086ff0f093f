"""Where an evaluation's matches are played: in workers, or here if some agent is an object of this process."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import NamedTuple, Self, TypeVar

from arena.errors import ArenaError
from arena.evaluation.contenders import Contender, version_of
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.match.watch import Watch
from arena.outcome import Entrant
from arena.player import Agent
from arena.policies import AgentReference
from arena.runner.host import pin
from arena.runner.jobs import Contestant, LoadJob, MatchJob
from arena.runner.loop import each_of
from arena.runner.process import cores
from arena.runner.workforce import Workforce
from arena.scenarios import Scenario

Value = TypeVar("Value")


class Entered(NamedTuple):
    """A contender whose version is known."""

    entrant: Entrant
    agent: Contestant
    follows_files: bool  # its version is a hash of them, so it is the same entrant under any name


@dataclass(frozen=True)
class _LiveAgent:
    agent: Agent
    version: str
    needs_own_process = False

    def load(self, scenario: Scenario, seat: int, watch: Watch) -> Agent:
        return self.agent


class Host:
    """With 0 workers, matches are played here. Once it is entered, `workers` is how many to give it at once."""

    def __init__(self, contenders: Sequence[Contender], workforce: Workforce) -> None:
        workers = workforce.workers
        if workers is not None and not (isinstance(workers, Integral) and workers >= 0):
            raise ArenaError(f"`workers` should be a whole number, or 0 to play in this process, not {workers!r}.")
        self._is_here = workers == 0 or any(each.is_live for each in contenders)
        if self._is_here and workforce.ray is not None:
            raise ArenaError("A Ray cluster needs workers, and agents that are named by their files, not objects.")
        self._workforce, self._leaving, self._parts = workforce, threading.Event(), AsyncExitStack()

    async def __aenter__(self) -> Self:
        self._venue = await self._parts.enter_async_context(self._workforce.open())
        self.workers = 1 if self._is_here else self._venue.workers
        return self

    async def __aexit__(self, *failure: object) -> None:
        self._leaving.set()
        await self._parts.aclose()

    async def enter(self, contenders: Sequence[Contender], scenario: Scenario) -> list[Entered]:
        """Raises ArenaError for one that does not load."""
        return await each_of(contenders, partial(self._enter, scenario=scenario), min(self.workers, cores()))

    async def play(self, terms: Terms, agents: Sequence[Contestant]) -> MatchResult:
        if self._is_here:
            return await self._run_here(MatchJob(terms, agents).run)
        return await self._venue.play(terms, agents)

    async def _enter(self, contender: Contender, scenario: Scenario) -> Entered:
        name, source, version = contender.name, contender.source, contender.version
        if not isinstance(source, AgentReference):
            assert version is not None
            return Entered(Entrant(name, version), _LiveAgent(source, version), follows_files=False)
        agent = await (
            self._run_here(LoadJob(source, scenario).run) if self._is_here else pin(self._venue.pool, source, scenario)
        )
        return Entered(Entrant(name, version_of(source, agent.version)), agent, follows_files=True)

    async def _run_here(self, job: Callable[[Watch], Value]) -> Value:
        def watch(call: int, seat: int) -> None:
            if self._leaving.is_set():  # a thread cannot be ended, but it can be asked on every tick
                raise CancelledError

        return await asyncio.to_thread(job, watch)
