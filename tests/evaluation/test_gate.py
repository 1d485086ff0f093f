import json

import numpy as np
import pytest

import arena
from tests.support.agents import pulling
from tests.support.commands import arena_cli


def erratic(lean):
    return lambda obs: np.random.uniform(-1, 1, (len(obs), 2)) + lean


def test_a_clear_case_is_settled_by_the_first_few_decisive_games():
    better, worse = arena.gate("tug", pulling(1), pulling(0)), arena.gate("tug", pulling(0), pulling(1))
    assert (better.verdict, better.wins, better.games, better.low > 0.5) == ("better", 8, 8, True)
    assert (worse.verdict, worse.losses, worse.high < 0.5) == ("worse", 8, True)


def test_a_small_edge_is_found_and_the_seed_repeats_the_run():
    verdict = arena.gate("tug", erratic(0.05), erratic(0), seed=1)
    assert (verdict.verdict, verdict.games > 64) == ("better", True)
    assert arena.gate("tug", erratic(0.05), erratic(0), seed=1) == verdict


def test_between_equals_the_whole_gate_errs_no_more_than_its_stated_rate():
    verdicts = [arena.gate("tug", erratic(0), erratic(0), alpha=0.2, games=500, seed=seed) for seed in range(150)]
    wrong = [each for each in verdicts if each.verdict != "undecided"]
    assert 0 < len(wrong) <= 0.2 * len(verdicts)
    assert {each.games for each in verdicts if each not in wrong} == {500}


def test_an_exception_is_an_error_and_no_verdict():
    with pytest.raises(arena.ArenaError, match=r"the old agent failed in play(.|\n)*ZeroDivisionError"):
        arena.gate("tug", pulling(0), lambda obs: 1 / 0)


@pytest.mark.parametrize(("new", "verdict", "status"), [(1, "better", 0), (-1, "worse", 1), (0, "undecided", 3)])
def test_the_exit_status_says_the_verdict(checkpoints, new, verdict, status):
    checkpoints({"new.pt": new, "old.pt": 0})
    run = arena_cli("gate", "tug", "new.pt", "old.pt", "--loader", "policy.py:load", "--workers", 0, "--json")
    assert (json.loads(run.stdout)["verdict"], run.returncode) == (verdict, status)
