import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from arena.errors import ArenaError
from arena.report.results import TaskScores
from arena.report.tasks import task_standings
from benchmarks.ratings import TABLES

SPECIALISTS = [[10, 10, 0], [0, 0, 10], [4, 4, 4]]


def standings(scores, anchors=None):
    scores = np.array(scores, dtype=float)
    agents, tasks = (tuple(f"{kind}{i:02}" for i in range(size)) for kind, size in zip("at", scores.shape, strict=True))
    return task_standings(TaskScores("", agents, tasks, scores, anchors and np.array(anchors, dtype=float)))


def by_agent(table, name):
    return [getattr(row, name) for row in sorted(table.agents, key=lambda row: row.agent)]


def test_a_repeated_task_shares_its_weight():
    table = standings(SPECIALISTS)
    assert_allclose(by_agent(table, "nash_weight"), [0.5, 0.5, 0])
    assert_allclose(by_agent(table, "nash_skill"), [0.5, 0.5, 0.4])
    assert_allclose(by_agent(table, "mean"), [2 / 3, 1 / 3, 0.4])
    assert_allclose([(row.nash_weight, row.difficulty) for row in table.tasks], [(0.25, -0.5)] * 2 + [(0.5, -0.5)])
    assert by_agent(table, "rank") == [1, 2, 3]


@pytest.mark.skipif(
    not TABLES.is_dir(), reason=f"the public tables are not part of the project, and {TABLES} is absent"
)
def test_the_atari_table_gives_its_recorded_answer():
    table = standings(np.genfromtxt(TABLES / "atari-rainbow.csv", delimiter=",", skip_header=1)[:, 1:])
    expected = json.loads((TABLES / "atari-rainbow.json").read_text())
    assert table.certified
    assert_allclose(by_agent(table, "nash_weight"), expected["agent_nash"], rtol=0, atol=1e-7)
    assert_allclose(by_agent(table, "nash_skill"), expected["agent_nash_average"], rtol=0, atol=1e-7)
    assert_allclose([row.nash_weight for row in table.tasks], expected["task_nash"], rtol=0, atol=1e-7)


def test_rows_and_scores_come_best_first_and_equals_share_a_rank():
    table = standings([[0, 0], [2, 4], [1, 1], [2, 4]])
    assert [(row.rank, row.agent) for row in table.agents] == [(1, "a01"), (1, "a03"), (3, "a02"), (4, "a00")]
    assert_allclose(table.scores, [[1, 1], [1, 1], [0.5, 0.25], [0, 0]])


@pytest.mark.parametrize("anchors", [None, [[0] * 4, [10] * 4]])
def test_a_constant_task_is_dropped(anchors):
    table = standings(np.insert(SPECIALISTS, 1, 0, axis=1), anchors)
    assert table.dropped == ("t01",)
    assert table.agents == standings(SPECIALISTS).agents


def test_scores_beyond_the_anchors_are_not_clipped():
    table = standings(SPECIALISTS, [[6] * 3, [7] * 3])
    assert_allclose(by_agent(table, "nash_skill"), [-1, -1, -2])


def test_one_agent_needs_anchors_and_is_scored_on_its_worst_task():
    assert standings([[3, 8]], [[0, 0], [10, 10]]).agents[0].nash_skill == pytest.approx(0.3)
    with pytest.raises(ArenaError, match="tells the agents apart"):
        standings([[3, 8]])


@pytest.mark.parametrize(
    ("scores", "anchors", "cause"),
    [
        ([[1, np.nan], [2, 3]], None, "'a00' on 't01' is nan"),
        (np.zeros((2, 0)), None, "at least one"),
        ([[1, 2], [2, 3]], [[0, 5], [1, 5]], "anchors of 't01'"),
        ([[1, 2], [2, 3]], [[0], [1]], "anchors must have shape"),
    ],
)
def test_a_malformed_table_is_refused_with_its_cause(scores, anchors, cause):
    with pytest.raises(ArenaError, match=cause):
        standings(scores, anchors)
