import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from arena.errors import ArenaError
from arena.rating import ELO_SCALE, bradley_terry

THREE_TO_ONE = np.array([[0, 3, 3], [1, 0, 3], [1, 1, 0]])


def test_three_to_one_wins_give_the_known_strengths():
    theta = bradley_terry(THREE_TO_ONE, ridge=0)
    assert_allclose(theta, [0.756308, 0, -0.756308], atol=1e-6)
    assert_allclose(ELO_SCALE * theta, [131.38, 0, -131.38], atol=0.005)


def test_expected_points_give_back_the_true_strengths():
    theta = np.random.default_rng(0).normal(size=12)
    assert_allclose(bradley_terry(10 * expit(theta[:, None] - theta), ridge=0), theta - theta.mean(), atol=1e-12)


def wild_log(seed):
    rng = np.random.default_rng(seed)
    return np.floor(10 ** rng.uniform(0, 7, (15, 15))) * (rng.random((15, 15)) < 0.15) * (1 - np.eye(15))


@pytest.mark.parametrize(
    "points", [np.triu(np.full((20, 20), 1e7), k=1), np.diag(np.full(40, 1e7), k=1), *map(wild_log, range(10))]
)
def test_lopsided_logs_of_millions_of_games_reach_the_optimum(points):
    theta = bradley_terry(points)
    expected_points = ((points + points.T) * expit(theta[:, None] - theta)).sum(axis=1)
    assert_allclose(points.sum(axis=1) - expected_points, 0.1 * theta, rtol=0, atol=1e-6)


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_separate_groups_are_each_centred_on_zero(ridge):
    points = np.zeros((6, 6))
    points[:3, :3] = THREE_TO_ONE
    points[3, 4], points[4, 3] = 9, 1
    theta = bradley_terry(points, ridge)
    assert_allclose(theta[:3], bradley_terry(THREE_TO_ONE, ridge), atol=1e-12)
    assert theta[3] == pytest.approx(-theta[4])
    assert theta[5] == 0


def test_an_unbeaten_entrant_needs_a_ridge():
    with pytest.raises(ArenaError, match="ridge above 0"):
        bradley_terry([[0, 5], [0, 0]], ridge=0)


@pytest.mark.parametrize("ridge", [-1, np.nan, np.inf])
def test_a_ridge_must_be_finite_and_not_negative(ridge):
    with pytest.raises(ArenaError, match="ridge must be"):
        bradley_terry(THREE_TO_ONE, ridge)
