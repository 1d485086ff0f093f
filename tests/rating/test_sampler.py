import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from arena.errors import ArenaError
from arena.rating import pair_probabilities, sample_pair

# So many games that every posterior draw agrees: three entrants in an even cycle, above three in a line.
SETTLED = 1e8 * np.array(
    [
        [0, 9, 1, 8, 8, 8],
        [1, 0, 9, 8, 8, 8],
        [9, 1, 0, 8, 8, 8],
        [2, 2, 2, 0, 7, 7],
        [2, 2, 2, 3, 0, 7],
        [2, 2, 2, 3, 3, 0],
    ]
)
EVERYONE = np.ones(6, dtype=bool)


def test_games_concentrate_on_the_support():
    chances = pair_probabilities(SETTLED, EVERYONE, np.random.default_rng(0))
    mixture = 0.8 * np.array([1, 1, 1, 0, 0, 0]) / 3 + 0.2 / 6
    win_rates = SETTLED / 1e9
    expected = np.triu(np.outer(mixture, mixture) ** 2 * (win_rates * win_rates.T + 0.01), k=1)
    assert_allclose(chances, expected / expected.sum(), rtol=1e-3)
    assert chances[:3, :3].sum() > 0.7


def test_of_two_like_pairs_the_one_with_fewer_games_is_likelier():
    points = SETTLED.copy()
    points[[0, 1], [1, 0]] /= 4
    chances = pair_probabilities(points, EVERYONE, np.random.default_rng(0))
    assert chances[0, 1] / chances[1, 2] == pytest.approx(4, rel=1e-2)


@pytest.mark.parametrize("points", [SETTLED, np.zeros((6, 6)), np.triu(np.full((6, 6), 1e6), k=1)])
@pytest.mark.parametrize("absent", [[], [0], [0, 2, 3, 5]])
def test_exactly_the_available_pairs_have_a_chance(points, absent):
    available = ~np.isin(np.arange(6), absent)
    chances = pair_probabilities(points, available, np.random.default_rng(0))
    assert chances.sum() == pytest.approx(1)
    assert_array_equal(chances != 0, np.triu(np.outer(available, available), k=1))
    assert chances.min() == 0


def test_the_equilibrium_is_that_of_the_available_entrants():
    chances = pair_probabilities(SETTLED, np.arange(6) >= 3, np.random.default_rng(0))
    assert chances[3].sum() > 0.95


def test_an_uncertain_entrant_plays_more_than_a_known_weak_one():
    points, rng = np.pad(SETTLED[:5, :5], (0, 1)), np.random.default_rng(0)
    chances = sum(pair_probabilities(points, EVERYONE, rng) for _ in range(30))
    matches = chances.sum(axis=0) + chances.sum(axis=1)
    assert matches[5] > 2 * matches[4]


def test_a_sampled_pair_comes_with_its_chance_and_repeats_with_its_seed():
    points = SETTLED / 1e8
    for seed in range(10):
        i, j, chance = sample_pair(points, EVERYONE, np.random.default_rng(seed))
        assert i < j
        assert chance == pair_probabilities(points, EVERYONE, np.random.default_rng(seed))[i, j]
        assert (i, j, chance) == sample_pair(points, EVERYONE, np.random.default_rng(seed))


def test_pairs_are_sampled_as_often_as_their_chances_say():
    points, available, rng = SETTLED[2:, 2:], EVERYONE[2:], np.random.default_rng(0)
    counts = np.zeros((4, 4))
    for _ in range(500):
        counts[sample_pair(points, available, rng)[:2]] += 1
    assert_allclose(counts / 500, pair_probabilities(points, available, rng), atol=0.06)


def test_a_pairing_needs_two_available_entrants():
    with pytest.raises(ArenaError, match="at least two"):
        sample_pair(SETTLED, np.arange(6) == 0, np.random.default_rng(0))
