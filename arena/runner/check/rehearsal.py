"""The matches of a check, as a job."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.defaults import HANG_SECONDS
from arena.errors import ArenaError
from arena.match.clock import TimeControl
from arena.match.local import play_local
from arena.match.terms import Terms
from arena.match.watch import Watch
from arena.outcome import NOBODY
from arena.player import Agent, preserved_randomness
from arena.policies import AgentReference
from arena.runner.check import findings
from arena.runner.check.findings import Round
from arena.runner.check.report import Finding, Timing
from arena.runner.check.trial import OPPONENT, Trial
from arena.runner.check.watchdog import Watchdog
from arena.runner.jobs import LOADING

_GRACE_SECONDS = 0.5  # so that a call which is only a little late returns, and is reported as slow


class Verdict(NamedTuple):
    findings: list[Finding]
    timing: Timing | None = None


@dataclass(frozen=True)
class Rehearsal:
    """It stops after the first match that fails. `watch` is told each call's number, and its Round for a seat."""

    terms: Terms
    agent: AgentReference | Agent
    clock: TimeControl
    patience: float  # s of the agent's time in each match
    stacks: Path | None = None  # for a Watchdog, which only a worker can afford

    def run(self, watch: Watch) -> Verdict:
        with self.stacks.open("w") if self.stacks else nullcontext() as file, preserved_randomness():
            try:
                return _Session(self, watch, Watchdog(file) if file else None).play()
            except _LoadError as error:
                return Verdict([findings.failure_to_load(str(error))])


class _LoadError(Exception):
    pass


class _Session:
    def __init__(self, job: Rehearsal, watch: Watch, watchdog: Watchdog | None) -> None:
        self._job, self._watch, self._watchdog = job, watch, watchdog

    def play(self) -> Verdict:
        clock, agent = self._job.clock, self._load()
        first = self._trial(Round.FIRST, agent)
        found = [*findings.faults(first, clock), *findings.range_advice(first)]
        if first.fault:
            return Verdict(found)
        ticks = len(first.seconds) if first.complete else self._usual_ticks()
        timing = Timing.of(first.build_seconds, first.seconds, ticks, clock)
        found += findings.pace(timing, clock)
        for stage, compare in ((Round.SECOND, findings.memory_advice), (Round.THINNING, findings.row_advice)):
            if any(finding.fails for finding in found):
                break
            trial = self._trial(stage, agent if stage == Round.SECOND else self._load())
            faults = [findings.in_round(each, stage) for each in findings.faults(trial, clock)]
            found += faults or compare(first, trial)
        return Verdict(found, timing)

    def _load(self) -> Agent:
        agent = self._job.agent
        if not isinstance(agent, AgentReference):
            return agent
        try:
            with self._guard(Round.FIRST, LOADING, max(HANG_SECONDS, self._job.clock.ready_seconds)):
                return agent.load(self._job.terms.scenario).agent
        except ArenaError as error:
            raise _LoadError(error) from None

    def _trial(self, stage: Round, agent: Agent) -> Trial:
        job, guard = self._job, partial(self._guard, stage)
        return Trial(job.terms, agent, job.clock, guard, job.patience, thinning=stage == Round.THINNING)

    @contextmanager
    def _guard(self, stage: Round, call: int, seconds: float) -> Iterator[None]:
        self._watch(call, stage)
        with self._watchdog.within(seconds + _GRACE_SECONDS) if self._watchdog else nullcontext():
            yield
        self._watch(call, NOBODY)

    def _usual_ticks(self) -> int:
        """How long the match is when the opponent plays both seats."""
        terms, calls = self._job.terms, [0]
        play_local(terms, [terms.scenario.house()[OPPONENT]] * 2, watch=lambda call, _: calls.append(call))
        return calls[-1]
