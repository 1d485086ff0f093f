import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from arena.errors import ArenaError
from arena.rating import Payoffs, bradley_terry, zero_sum_game

CHAIN = np.array([[0, 9, 0], [1, 0, 9], [0, 1, 0]])


def test_an_even_prior_adds_half_a_point_and_one_game():
    # Six wins, two draws and two losses for each link of a cycle, whose symmetry makes every prediction one half.
    assert Payoffs.fit([[0, 7, 3], [3, 0, 7], [7, 3, 0]]).win_rates[0, 1] == pytest.approx(7.5 / 11)


def test_an_unplayed_pair_takes_the_prediction_and_is_not_a_draw():
    theta = bradley_terry(CHAIN)
    win_rate = Payoffs.fit(CHAIN).win_rates[0, 2]
    assert win_rate == pytest.approx(expit(theta[0] - theta[2]))
    assert win_rate > 0.9


def test_self_play_never_counts():
    assert_array_equal(Payoffs.fit(CHAIN + 5 * np.eye(3)).evidence, Payoffs.fit(CHAIN).evidence)


def test_the_game_is_exactly_antisymmetric():
    win_rates = Payoffs.fit(np.random.default_rng(0).integers(0, 20, (9, 9))).win_rates
    game = zero_sum_game(win_rates)
    assert_array_equal(game, -game.T)
    assert_allclose(game, win_rates - 0.5, atol=1e-15)


def test_posterior_draws_scatter_around_the_estimate():
    payoffs, rng = Payoffs.fit(CHAIN), np.random.default_rng(0)
    draws = np.array([payoffs.draw(rng) for _ in range(2000)])
    assert_allclose(draws + draws.transpose(0, 2, 1), 1)
    assert_allclose(draws.mean(axis=0), payoffs.win_rates, atol=0.01)
    mean = payoffs.win_rates[0, 1]
    assert draws[:, 0, 1].var() == pytest.approx(mean * (1 - mean) / 12, rel=0.15)


def test_a_prediction_of_exactly_zero_can_still_be_drawn():
    payoffs = Payoffs.fit(np.diag(np.full(119, 1e7), k=1))
    assert expit(payoffs.theta[-1] - payoffs.theta[0]) == 0
    assert payoffs.draw(np.random.default_rng(0))[0, -1] == 1


@pytest.mark.parametrize(
    ("points", "cause"), [([[0, -1], [1, 0]], "negative"), ([[0, np.nan], [1, 0]], "finite"), ([1, 2], "square")]
)
def test_a_malformed_table_is_refused_with_its_cause(points, cause):
    with pytest.raises(ArenaError, match=cause):
        Payoffs.fit(points)
