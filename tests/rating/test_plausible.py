from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from arena.rating import Payoffs
from arena.rating.nash import equilibrium_among
from arena.rating.plausible import drawn_equilibrium, plausible_games


def test_plausible_games_have_the_dirichlets_mean_and_variance():
    wins, draws = np.array([[1.0, 6], [2, 1]]), np.array([[0.0, 4], [4, 0]])
    games = np.array(list(islice(plausible_games(wins, draws, np.random.default_rng(0)), 2000)))
    assert_array_equal(games, -games.transpose(0, 2, 1))
    assert games[:, 0, 1].mean() == pytest.approx(1 / 6, abs=0.01)
    assert games[:, 0, 1].var() == pytest.approx((8 / 12 / 4 - 1 / 36) / 13, rel=0.1)


def test_a_prediction_of_exactly_zero_can_still_be_drawn():
    evidence = Payoffs.fit(np.diag(np.full(119, 1e7), k=1)).evidence
    assert next(plausible_games(evidence, np.zeros_like(evidence), np.random.default_rng(0)))[0, -1] == 0.5


@pytest.mark.parametrize("entrants", [2, 5, 30, 120])
def test_a_drawn_equilibrium_is_the_solvers_whoever_is_thought_likely(entrants):
    rng = np.random.default_rng(entrants)
    for game in islice(plausible_games(np.ones((entrants, entrants)), np.zeros((entrants, entrants)), rng), 5):
        players = np.append(True, rng.random(entrants - 1) < 0.9)
        expected = equilibrium_among(players, game).weights
        for likely in (np.arange(entrants) == 0, np.ones(entrants, dtype=bool)):
            weights = drawn_equilibrium(game, players, likely)
            assert_allclose(weights, expected, atol=1e-9)
            assert_array_equal(weights > 0, expected > 0)


def test_the_solver_takes_over_where_least_squares_gives_up(monkeypatch):
    def give_up(*_, **__):
        raise RuntimeError

    monkeypatch.setattr("scipy.optimize.nnls", give_up)
    everyone = np.ones(3, dtype=bool)
    assert_allclose(drawn_equilibrium(np.array([[0.0, 1, -1], [-1, 0, 1], [1, -1, 0]]), everyone, everyone), 1 / 3)
