from pathlib import Path

import numpy as np
import pytest
import torch

import arena
from arena.envs import BatchEnv
from arena.league.standings import read_log
from tests.support.agents import pulling


def hand(*forces):
    """A pull for each of the five ticks. Whoever pulls harder on more of them wins, which makes for cycles."""
    return lambda obs: np.take(forces, obs.tick)[:, None] * [1, 0]


CYCLE = {"rock": hand(1, 0, -1, 0, 0), "paper": hand(-1, 1, 0, 0, 0), "scissors": hand(0, -1, 1, 0, 0)}


def test_each_new_member_plays_only_its_own_row():
    population, seen = arena.Population("tug", out="out"), []
    for force in (0, 0.3, 0.6, 1):
        population.add(pulling(force))
        population.measure()
        seen.append(len(read_log("out").matches))
    assert (seen, len(population)) == ([0, 1, 3, 6], 4)


def test_opponents_are_weighted_and_drawn_as_asked():
    population = arena.Population("tug", CYCLE | {"dud": pulling(-1)}, seed=1)
    with pytest.raises(arena.ArenaError, match=r"Call measure\(\) first"):
        population.weights("nash")
    assert list(population.weights("uniform")) == [0.25] * 4
    assert list(population.weights("latest")) == [0, 0, 0, 1]
    assert len(population.measure().cycles) == 1
    assert list(population.weights("nash")) == pytest.approx([1 / 3] * 3 + [0], abs=0.01)
    # Rock ties with itself, beats scissors and the dud, and loses to paper.
    assert dict(population.weights("prioritised", "rock")) == {"rock": 0.2, "paper": 0.8, "scissors": 0, "dud": 0}
    assert population.sample(2000, "prioritised", "rock").count("paper") == pytest.approx(1600, abs=60)
    with pytest.raises(arena.ArenaError, match="Did you mean 'prioritised'"):
        population.weights("prioritized")


def test_a_module_is_kept_as_it_was_when_it_was_added_and_opposes_a_learner():
    network, population = torch.nn.Linear(1, 2), arena.Population("tug")
    network.weight.data.zero_()
    for force in (-1, 1):
        network.bias.data.fill_(force)
        population.add(network)
    assert list(population.measure().ranking.index) == ["Linear-2", "Linear-1"]

    env = BatchEnv("tug", 40, opponent="house:idle")
    names = population.oppose(env, "uniform")
    env.reset(seed=1)
    scores = [env.step(np.zeros((40, 2))) for _ in range(5)][-1].episodes.scores
    assert list(scores) == [float(name == "Linear-1") for name in names]
    assert set(names) == set(population)


class Learner:
    force = 0

    def __call__(self, obs):
        return np.full((len(obs), 2), self.force)


def test_a_file_or_an_object_is_kept_as_it_was_when_it_was_added(checkpoints):
    population, learner = arena.Population("tug", loader="policy.py:load"), Learner()
    for learner.force in (-1, 0, 1):
        checkpoints({"latest.pt": learner.force})
        population.add("latest.pt", f"file {learner.force}"), population.add(learner, f"object {learner.force}")
        report = population.measure(pair_games=8)
    assert report.ranking["win_rate"].to_dict() == {
        f"{kind} {force}": rate for kind in ("file", "object") for force, rate in ((-1, 0.1), (0, 0.5), (1, 0.9))
    }
    assert set(report.ranking["games"]) == {40}


def test_held_out_games_are_not_the_populations_own():
    population = arena.Population("tug", {"a": pulling(0.25), "b": pulling(0)}, out="out")
    population.measure(), population.score({"c": pulling(0.25)})
    own, held_out = (arena.read_replay(next(Path(each, "replays").iterdir())) for each in ("out", "out/held-out"))
    assert own.game(0).seed != held_out.game(0).seed


def test_a_restarted_run_keeps_the_results_of_members_that_have_a_version():
    for _ in range(2):
        population = arena.Population("tug", ["house:pro"], out="out")
        population.add(pulling(0.5), "learner", version="step 1000")
        population.measure()
    assert len(read_log("out").matches) == 1
    with pytest.raises(arena.ArenaError, match="'learner' is a member already"):
        population.add(pulling(0), "learner")


def test_held_out_agents_are_scored_against_the_equilibrium_and_do_not_change_it(checkpoints, lab):
    population = arena.Population("tug", CYCLE | {"dud": pulling(-1)}, out="out", loader="policy.py:load")
    before, store = population.measure(), (lab / "out" / "league.sqlite").read_bytes()
    checkpoints({"strong.pt": 1})
    report = population.score({"strong": "strong.pt", "weak": pulling(-1), "rock": CYCLE["rock"]}, games=300)
    assert dict(report.ranking["nash_win_rate"]) == pytest.approx({"strong": 1, "rock": 0.5, "weak": 0}, abs=0.02)
    assert dict(report.win_rates.loc["rock"]) == {"rock": 0.5, "paper": 0, "scissors": 1}
    assert report.ranking["games"].between(290, 300).all()
    assert (lab / "out" / "league.sqlite").read_bytes() == store
    assert population.measure().ranking.equals(before.ranking)


def test_a_member_whose_file_has_changed_is_not_the_frozen_one(checkpoints):
    checkpoints({"1.pt": 0, "2.pt": 1})
    population = arena.Population("tug", "*.pt", loader="policy.py:load", workers=0)
    population.measure()
    checkpoints({"2.pt": -1})
    with pytest.raises(arena.ArenaError, match=r"2\.pt have changed"):
        population.score("house:pro")
