import json
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.league.audit import audit
from tests.support.commands import arena_cli

TRACKS = [{"track": "straight_3"}, {"track": "random_3", "level": 1}]
HERE = {"out": "out", "workers": 0}


def test_each_agent_flies_the_same_games_alone_and_is_scored_against_the_house_pro():
    agents = {"pro": "house:pro", "rookie": "house:rookie", "faller": lambda obs: np.full((len(obs), 4), -1)}
    report = arena.evaluate_tasks("racing", agents, TRACKS, games=16, **HERE)
    assert list(report.scores.index) == ["pro", "rookie", "faller"]
    assert report.scores.loc["pro"].to_dict() == pytest.approx({"straight_3": 1, "random_3 level=1": 1}, abs=0.01)
    assert 0 < report.scores.loc["rookie"].min() <= report.scores.loc["rookie"].max() < 1
    pro, faller = (report.metrics.loc[name, "straight_3"] for name in ("pro", "faller"))
    assert (pro["completion"], pro["split_3"], faller["crash_rate"]) == (1, pro["lap_time"], 1)
    assert np.isnan(faller["lap_time"])

    folder = next(Path("out", "tasks").glob("straight_3-*"))
    assert [finding.failure for finding in audit(Path("out"))] == [None] * 8
    assert len({arena.read_replay(path).game(3).seed for path in folder.glob("replays/*")}) == 1


def test_more_games_follow_on_from_those_that_were_played():
    def table(out, *budgets):
        for games in budgets:
            report = arena.evaluate_tasks("formation", "house:potential", "paper", games=games, out=out, workers=0)
        return report.metrics

    assert table("stepwise", 8, 40, 20).equals(table("at once", 20))


@pytest.mark.parametrize(
    ("sport", "tasks", "cause"),
    [
        ("racing", "reports", "Did you mean 'report'"),
        ("racing", [{"track": "slalom_0"}], "the task 'slalom_0'"),
        ("racing", ["straight_3"], "dictionaries of settings"),
        ("volleyball", [{"team_size": 1}], "cannot be evaluated on tasks"),
    ],
)
def test_a_task_that_cannot_be_played_is_refused(sport, tasks, cause):
    with pytest.raises(arena.ArenaError, match=cause):
        arena.evaluate_tasks(sport, "house:pro", tasks, **HERE)


def test_the_command_crosses_the_values_of_its_settings():
    tasks = "--tasks", "preset=[base, hard]", "--tasks", "team_size=[2, 4]"
    run = arena_cli("eval", "formation", "house:rookie", "house:pro", *tasks, "--workers", 0, "--json")
    assert "house:pro" in json.loads(run.stdout)[0].values()
    assert len(list(Path("runs", "eval-formation", "tasks").iterdir())) == 4
