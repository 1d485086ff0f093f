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


def test_exact_win_rates_get_no_prior_and_only_unplayed_pairs_are_predicted():
    payoffs = Payoffs.exact(np.array([[np.nan, 0.9, np.nan], [0.1, np.nan, 0.9], [np.nan, 0.1, np.nan]]))
    assert_allclose(payoffs.win_rates[0], [0.5, 0.9, 81 / 82])
    assert_allclose(payoffs.log_odds[0], np.log([1, 9, 81]))


@pytest.mark.parametrize(
    ("points", "cause"), [([[0, -1], [1, 0]], "negative"), ([[0, np.nan], [1, 0]], "finite"), ([1, 2], "square")]
)
def test_a_malformed_table_is_refused_with_its_cause(points, cause):
    with pytest.raises(ArenaError, match=cause):
        Payoffs.fit(points)
