"""Agents against tasks: each plays alone, on the same games, under each of several settings."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena import defaults
from arena.errors import ArenaError, suggest
from arena.evaluation.budget import check_games, even
from arena.evaluation.contenders import Agents, Contender, Loader, gather, named
from arena.evaluation.host import Host
from arena.evaluation.session import Keeping, Session, open_session, unwatched
from arena.match.terms import MAX_GAMES
from arena.policies import AgentReference
from arena.report.frames import TaskReport
from arena.report.results import TaskScores
from arena.report.tasks import task_standings
from arena.runner.dispatcher import Progress
from arena.runner.loop import run_to_end
from arena.runner.workforce import Workforce
from arena.scenarios import Scenario, ScenarioName, load_scenario

Settings: TypeAlias = Mapping[str, Any]
Tasks: TypeAlias = str | Iterable[Settings] | Mapping[str, Settings]

MAX_TASKS = 500
_USUAL_MATCHES = 8  # for each agent on each task
_YARDSTICK = Contender("(yardstick)", AgentReference("house:pro"))


def evaluate_tasks(
    scenario: ScenarioName,
    agents: Agents,
    tasks: Tasks,
    *,
    games: int | None = None,
    settings: Settings | None = None,
    loader: Loader = None,
    out: str | PathLike[str] | None = None,
    replays: int | Literal["all"] = defaults.REPLAY_GAMES,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    device: str | None = None,
    hang_seconds: float = defaults.HANG_SECONDS,
    progress: Callable[[Progress], None] = unwatched,
) -> TaskReport:
    """Have each agent play `games` games alone on each task, and report their metrics and Nash-averaged skill.

    `tasks` is the name of one of the sport's suites, or a list or dictionary of settings, each on top of `settings`.
    A score is a share of what `house:pro` makes of the same games, so it stands whoever else is evaluated. On a task
    where that makes nothing, it is a share of the best agent's. The other arguments are those of `Population`.
    """
    sports = {
        label: load_scenario(scenario, {**(settings or {}), **task}, f"the task '{label}'", Path.cwd())
        for label, task in _labelled(scenario, tasks).items()
    }
    first, keeping = next(iter(sports.values())), Keeping.choose(out, replays, seed)
    count = even(_USUAL_MATCHES * first.match_games if games is None else check_games(games, MAX_GAMES))
    first.merit({name: np.zeros(0, np.float32) for name in first.metrics})  # raises in a sport that has none
    contenders = named(gather(agents, first.spec, loader, device))
    if not contenders:
        raise ArenaError("There are no agents to evaluate.")
    players = [*contenders, _YARDSTICK]

    async def play() -> list[NDArray[np.float32]]:
        results: list[NDArray[np.float32]] = []
        async with Host(players, Workforce(workers, ray, hang_seconds)) as host:
            for label, sport in sports.items():
                entered = await host.enter(players, sport)
                with open_session(
                    sport, keeping.within("tasks", _folder_name(label, sport)), host, entered, alone=True
                ) as session:
                    *ids, absent = session.ids

                    def overall(now: Progress, done: int = len(results) * len(players)) -> None:
                        owed = (now.total or 0) - now.matches
                        progress(Progress(done + len(players) - owed, len(sports) * len(players), ()))

                    await session.fill({(each, absent): count for each in ids}, overall)
                    results.append(np.array([_metrics(session, each)[:count] for each in ids]))
        return results

    names, merits, tables = [each.name for each in contenders], [], []
    for sport, values in zip(sports.values(), run_to_end(play()), strict=True):
        by_name = dict(zip(sport.metrics, np.moveaxis(values, -1, 0), strict=True))
        merits.append(sport.merit(by_name).mean(axis=1, dtype=float))
        means = np.ma.masked_invalid(values[:-1]).mean(axis=1, dtype=float).filled(np.nan)
        tables.append(pd.DataFrame(means, names, list(sport.metrics)).assign(games=count))
    scores, yardstick = np.array(merits).T[:-1], np.array(merits).T[-1]
    anchors = np.array([np.zeros(len(sports)), np.where(yardstick > 0, yardstick, scores.max(axis=0))])
    metrics = pd.concat(tables, keys=list(sports), names=["task", "agent"]).swaplevel().loc[names]
    standings = task_standings(TaskScores(f"{first.name} tasks", tuple(names), tuple(sports), scores, anchors))
    return TaskReport(standings, metrics, first.headline_metrics)


def _labelled(scenario: ScenarioName, tasks: Tasks) -> Mapping[str, Settings]:
    if isinstance(tasks, str):
        sport = load_scenario(scenario, folder=Path.cwd())
        suites = sport.suites
        if tasks not in suites:
            hint = suggest(tasks, suites) if suites else "It has none."
            raise ArenaError(f"{sport.name} has no suite of tasks called '{tasks}'. {hint}")
        tasks = suites[tasks]
    listed: Sequence[Any] = list(tasks.values() if isinstance(tasks, Mapping) else tasks)
    if not 1 <= len(listed) <= MAX_TASKS or not all(isinstance(task, Mapping) for task in listed):
        raise ArenaError(f"`tasks` should be a suite's name, or 1 to {MAX_TASKS} dictionaries of settings.")
    return tasks if isinstance(tasks, Mapping) else {_label(task): task for task in listed}


def _label(task: Settings) -> str:
    """A name speaks for itself, and a number needs its key."""
    parts = (
        str(value) if isinstance(value, str | Path) else f"{key}={json.dumps(value)}" for key, value in task.items()
    )
    return " ".join(parts) or "default"


def _folder_name(label: str, sport: Scenario) -> str:
    """By the settings themselves, so that an edited track is a new task."""
    slug = re.sub(r"[^\w.-]+", "-", label).strip("-.")[:40]
    return f"{slug}-{hashlib.sha256(sport.model_dump_json().encode()).hexdigest()[:8]}"


def _metrics(session: Session, entrant: int) -> NDArray[np.float32]:
    """[games, metrics], in the order of their seeds."""
    matches = session.store.played_first(entrant)
    blobs = b"".join(row[-1] for number in matches for row in session.store.games(number))
    return np.frombuffer(blobs, "<f4").reshape(-1, 2, len(session.scenario.metrics))[:, 0]
