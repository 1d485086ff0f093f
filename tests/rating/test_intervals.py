import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binomtest

from arena.errors import ArenaError
from arena.rating import held_out


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_score_is_the_weighted_mean_with_no_prior(rng):
    score = held_out([[6, 0, 0], [4, 8, 0]], [[2, 4, 0], [0, 0, 0]], [[2, 4, 9], [0, 0, 0]], [0.75, 0.25, 0], rng)
    assert_allclose(score.value, [0.75 * 0.7 + 0.25 * 0.25, 1])
    assert score.low[1] < score.high[1] == 1


@pytest.mark.parametrize("wins", [0, 3, 20])
def test_one_member_gives_the_clopper_pearson_interval(rng, wins):
    score = held_out([[wins]], [[0]], [[20 - wins]], [1], rng)
    assert_allclose([*score.low, *score.high], binomtest(wins, 20).proportion_ci(), atol=0.015)


def test_a_member_that_was_not_played_leaves_no_score(rng):
    assert np.isnan(held_out([[5, 0]], [[0, 0]], [[5, 0]], [0.5, 0.5], rng)).all()


@pytest.mark.parametrize("chances", [[[0.5, 0.2, 0.3], [0.1, 0.1, 0.8]], [[0.97, 0, 0.03], [0.9, 0.1, 0]]])
def test_intervals_cover_the_true_score(rng, chances):
    weights = np.array([0.7, 0.3])
    score = held_out(*rng.multinomial(16, chances, size=(150, 2)).transpose(2, 0, 1), weights, rng)
    true = weights @ chances @ [1, 0.5, 0]
    assert ((score.low <= true) & (true <= score.high)).mean() >= 0.95


@pytest.mark.parametrize(("weights", "cause"), [([1], "members"), ([0.5, 0.6], "sum to 1"), ([2, -1], "negative")])
def test_bad_weights_are_refused(rng, weights, cause):
    with pytest.raises(ArenaError, match=cause):
        held_out([[1, 1]], [[0, 0]], [[1, 1]], weights, rng)
