"""Drone Arena: matches, leagues, evaluations and replays of drone sports.

Each name is imported on first use, so a competitor's process loads no simulator and no server.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.client import connect as connect
    from arena.errors import ArenaError as ArenaError
    from arena.evaluation.files import rate as rate
    from arena.evaluation.gate import gate as gate
    from arena.evaluation.population import Population as Population
    from arena.evaluation.population import evaluate as evaluate
    from arena.evaluation.tasks import evaluate_tasks as evaluate_tasks
    from arena.league.standings import standings as standings
    from arena.replay.reader import read_replay as read_replay
    from arena.replay.verify import verify_replay as verify_replay
    from arena.runner.check import check as check
    from arena.runner.league import run_league as run_league
    from arena.runner.match import play_match as play_match
    from arena.spec import MatchInfo as MatchInfo
    from arena.spec import Observation as Observation
    from arena.spec import Spec as Spec
    from arena.study.animation import export_gif as export_gif
    from arena.study.rerun import rerun as rerun
    from arena.study.trajectories import export_trajectories as export_trajectories
    from arena.web.export import export_site as export_site
    from arena.web.server import serve_site as serve_site

_HOMES = {
    "ArenaError": "arena.errors",
    "MatchInfo": "arena.spec",
    "Observation": "arena.spec",
    "Population": "arena.evaluation.population",
    "Spec": "arena.spec",
    "check": "arena.runner.check",
    "connect": "arena.client",
    "evaluate": "arena.evaluation.population",
    "evaluate_tasks": "arena.evaluation.tasks",
    "export_gif": "arena.study.animation",
    "export_site": "arena.web.export",
    "export_trajectories": "arena.study.trajectories",
    "gate": "arena.evaluation.gate",
    "play_match": "arena.runner.match",
    "rate": "arena.evaluation.files",
    "read_replay": "arena.replay.reader",
    "rerun": "arena.study.rerun",
    "run_league": "arena.runner.league",
    "serve_site": "arena.web.server",
    "standings": "arena.league.standings",
    "verify_replay": "arena.replay.verify",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
