"""Finds what would cost an agent a rated match, by playing some that do not count."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.match.clock import TimeControl
from arena.match.terms import Terms, seeded_key
from arena.outcome import NOBODY, Entrant
from arena.player import Agent
from arena.policies import AgentReference, load_agent
from arena.runner.check import findings
from arena.runner.check.findings import Round
from arena.runner.check.rehearsal import Rehearsal, Verdict
from arena.runner.check.report import CheckReport, Finding
from arena.runner.check.trial import OPPONENT
from arena.runner.check.watchdog import agent_stack, has_barked
from arena.runner.jobs import LOADING
from arena.runner.loop import run_to_end
from arena.runner.match import agent_name, match_games
from arena.runner.worker import Pool, WorkerLostError
from arena.scenarios import ScenarioName, load_setup

PATIENCE_SECONDS = 10.0


def check(
    scenario: ScenarioName,
    agent: str | Agent,
    *,
    games: int | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    seconds: float = PATIENCE_SECONDS,
    device: str | None = None,
) -> CheckReport:
    """Play `agent` against a house agent, and report what is wrong with it and how it fares on the clock.

    `scenario` is a sport's name, or a league's file, whose games and clock then apply. An agent that is given by name
    plays in a worker process. A function or a class plays in this one, where nothing can save it from a hang.

    Each of the three matches is cut short once the agent has used `seconds` in it. Whatever the agent does, failing to
    load included, is a finding. A bad argument raises ArenaError.
    """
    setup, name = load_setup(scenario, settings, folder=Path.cwd()), agent_name(agent)
    clock = TimeControl.parse(setup.clock, f"{scenario}: [clock]")
    entrants = Entrant(name, ""), Entrant(f"house:{OPPONENT}", "")
    terms = Terms(setup.scenario, entrants, match_games(setup, games), seeded_key(seed))
    if isinstance(agent, str):
        verdict = run_to_end(_in_worker(Rehearsal(terms, AgentReference(agent, device=device), clock, seconds)))
    else:
        verdict = Rehearsal(terms, load_agent(agent, setup.scenario, device).agent, clock, seconds).run(
            lambda call, stage: None
        )
    return CheckReport(name, setup.scenario.name, terms.games, clock, tuple(verdict.findings), verdict.timing)


async def _in_worker(job: Rehearsal) -> Verdict:
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        stacks = Path(folder, "stacks")
        async with Pool(hang_seconds=0) as pool:  # the job's watchdog knows each call's own deadline
            try:
                return await pool.run(replace(job, stacks=stacks))
            except WorkerLostError as loss:
                if loss.seat == NOBODY:
                    raise ArenaError(f"The check's worker was lost outside the agent's code: {loss}.") from None
                return Verdict([findings.in_round(_last_words(job, loss, stacks.read_text()), Round(loss.seat))])


def _last_words(job: Rehearsal, loss: WorkerLostError, stacks: str) -> Finding:
    hung, stack = has_barked(stacks), agent_stack(stacks)
    if loss.call == LOADING:
        return findings.failure_to_load(f"Cannot load {job.agent}: {'it hung' if hung else loss}.", stack)
    if not hung:
        return findings.death(loss.call, str(loss), stack)
    return findings.hang(loss.call, stack) if loss.call else findings.slow_building(job.clock, stack)
