import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from arena.errors import ArenaError
from arena.rating import ELO_SCALE, bradley_terry, maxent_nash, placement_pairs, rate, zero_sum_game

# Complete tables. In the first, each entrant beats those after it. In the second, three form a cycle above a fourth.
LADDER = np.array([[0, 7, 8, 9], [3, 0, 7, 8], [2, 3, 0, 7], [1, 2, 3, 0]], dtype=float)
CYCLE = np.array([[0, 90, 30, 70], [10, 0, 60, 80], [70, 40, 0, 60], [30, 20, 40, 0]], dtype=float)


def with_newcomers(table, *results):
    """The table grown to hold each result (newcomer, opponent, points for, points against)."""
    points = np.pad(table, (0, max(result[0] for result in results) + 1 - len(table)))
    for newcomer, opponent, won, lost in results:
        points[newcomer, opponent], points[opponent, newcomer] = won, lost
    return points


def random_points(rng, n, density=1.0):
    """A partly cyclic table. Its scores are fractional, so that no two entrants have equal records."""
    strength, twist = rng.normal(size=n), rng.normal(size=(n, n))
    played = np.triu(rng.random((n, n)) < density, k=1)
    return 32 * expit(strength[:, None] - strength + twist - twist.T) * (played | played.T)


def everyone(points):
    return np.ones(len(points), dtype=bool)


@pytest.mark.parametrize("n", range(2, 12))
def test_a_complete_table_gives_the_plain_equilibrium(n):
    points = random_points(np.random.default_rng(n), n)
    ratings = rate(points)
    assert ratings.certified
    assert not ratings.provisional.any()
    assert_array_equal(ratings.nash_weights, maxent_nash(zero_sum_game(ratings.win_rates)).weights)
    assert_allclose(ratings.nash_win_rates, ratings.win_rates @ ratings.nash_weights)
    assert_array_equal(ratings.elo, ELO_SCALE * bradley_terry(points))
    assert placement_pairs(points, ratings, everyone(points)) == []


@pytest.mark.parametrize("n", [0, 1, 4])
def test_without_games_everyone_is_provisional_and_equal(n):
    ratings = rate(np.zeros((n, n)))
    assert ratings.provisional.all()
    assert_allclose(n * ratings.nash_weights, 1)
    assert_array_equal(ratings.nash_win_rates, 0.5)
    assert_array_equal(ratings.elo, 0)
    assert ratings.order.tolist() == list(range(n))


def test_with_nobody_active_nobody_has_weight():
    ratings = rate(LADDER, ~everyone(LADDER))
    assert_array_equal(ratings.nash_weights, 0)
    assert_array_equal(ratings.nash_win_rates, 0.5)
    assert ratings.order.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("table", [LADDER, CYCLE])
@pytest.mark.parametrize(
    "results",
    [
        pytest.param([(4, 3, 0, 0)], id="no games"),
        pytest.param([(4, 3, 5000, 0)], id="thrashed the weakest"),
        pytest.param([(newcomer, 3, 5000, 0) for newcomer in range(4, 12)], id="many thrashed the weakest"),
        pytest.param([(5, 4, 5000, 0)], id="met only each other"),
    ],
)
def test_newcomers_who_have_not_met_the_support_change_nobodys_standing(table, results):
    ratings = rate(with_newcomers(table, *results))
    assert not ratings.provisional[:4].any()
    assert ratings.provisional[4:].all()
    assert_array_equal(ratings.nash_weights[4:], 0)
    assert_allclose(ratings.nash_weights[:4], rate(table).nash_weights, atol=0.01)
    assert set(ratings.order[:4]) == {0, 1, 2, 3}


def test_a_newcomer_is_established_only_by_the_whole_support():
    results = [(4, member, 2, 8) for member in range(3)]
    assert rate(with_newcomers(CYCLE, *results[:2])).provisional[4]
    assert not rate(with_newcomers(CYCLE, *results)).provisional.any()


def test_a_newcomer_who_beats_the_champion_leads_and_the_core_stays_established():
    ratings = rate(with_newcomers(LADDER, (4, 0, 9, 1)))
    assert not ratings.provisional.any()
    assert ratings.nash_weights[4] == 1
    assert ratings.order.tolist() == [4, 0, 1, 2, 3]


def test_of_two_newcomers_who_beat_the_champion_the_weaker_waits_to_play_the_stronger():
    points = with_newcomers(LADDER, (4, 0, 7, 3), (5, 0, 9, 1))
    ratings = rate(points)
    assert np.flatnonzero(ratings.provisional).tolist() == [4]
    assert placement_pairs(points, ratings, everyone(points)) == [(4, 5)]


def test_a_retired_champion_is_scored_but_holds_no_weight_and_comes_last():
    ratings = rate(with_newcomers(LADDER, (4, 0, 0, 0)), np.array([False, True, True, True, True]))
    assert ratings.nash_weights.tolist() == [0, 1, 0, 0, 0]
    assert ratings.nash_win_rates[0] > 0.6
    assert ratings.order.tolist() == [1, 2, 3, 4, 0]


def test_games_against_the_retired_do_not_put_a_veteran_above_the_active_field():
    veteran = 9
    points = with_newcomers(LADDER, *[(veteran, retired, 9, 1) for retired in range(4, 9)])
    ratings = rate(points, np.isin(np.arange(10), [0, 1, 2, 3, veteran]))
    assert ratings.nash_weights[0] == 1
    assert ratings.provisional[veteran]


def test_nash_weight_breaks_a_tie_before_elo():
    ratings = rate(CYCLE)
    assert ratings.elo[0] > ratings.elo[2]
    assert ratings.order.tolist() == [2, 1, 0, 3]


def test_elo_breaks_a_tie_in_both_nash_numbers():
    # Nothing is known of the last two against the champion but the prediction, which rounds to certain defeat.
    points = np.diag(np.full(7, 1e7), k=1)[::-1, ::-1]
    ratings = rate(points)
    assert abs(ratings.nash_win_rates[0] - ratings.nash_win_rates[1]) < 1e-9
    assert ratings.order[-2:].tolist() == [1, 0]


@pytest.mark.parametrize("density", [0.2, 0.5, 0.9])
def test_sparse_tables_keep_the_rules_in_any_entrant_order(density):
    rng = np.random.default_rng(0)
    for _ in range(30):
        points, order = random_points(rng, 14, density), rng.permutation(14)
        ratings, shuffled = rate(points), rate(points[np.ix_(order, order)])
        assert_array_equal(shuffled.provisional, ratings.provisional[order])
        assert_allclose(shuffled.nash_weights, ratings.nash_weights[order], atol=1e-9)

        assert_array_equal(ratings.nash_weights[ratings.provisional], 0)
        assert ratings.nash_win_rates[~ratings.provisional].max() < 0.5 + 1e-9
        assert (points[np.ix_(ratings.provisional, ratings.nash_weights > 0)] == 0).any(axis=1).all()


@pytest.mark.parametrize("density", [0.05, 0.5, 0.95])
def test_two_hundred_entrants_take_few_solves(monkeypatch, density):
    solved = []
    monkeypatch.setattr("arena.rating.nash.maxent_nash", lambda game: solved.append(game) or maxent_nash(game))
    rate(random_points(np.random.default_rng(0), 200, density))
    assert len(solved) <= 8


def test_placement_takes_the_most_promising_newcomer_and_the_heaviest_member_first():
    points = with_newcomers(CYCLE, (4, 3, 1, 9), (5, 3, 9, 1))
    assert placement_pairs(points, rate(points), everyone(points)) == [(2, 5), (1, 5), (0, 5), (2, 4), (1, 4), (0, 4)]


def test_placement_leaves_out_played_pairs_and_unavailable_entrants():
    points = with_newcomers(CYCLE, (4, 2, 5, 5), (5, 3, 0, 0))
    assert placement_pairs(points, rate(points), np.array([True, False, True, True, True, False])) == [(0, 4)]


def test_placement_before_any_game_offers_each_pair_once():
    points = np.zeros((3, 3))
    assert placement_pairs(points, rate(points), everyone(points)) == [(0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize("at_once", [1, 3, 100])
@pytest.mark.parametrize("n", [2, 3, 6, 12])
def test_playing_placement_pairs_leaves_nobody_provisional(n, at_once):
    results, points = random_points(np.random.default_rng(n), n), np.zeros((n, n))
    while pairs := placement_pairs(points, rate(points), everyone(points)):
        for i, j in pairs[:at_once]:
            assert points[i, j] + points[j, i] == 0
            points[i, j], points[j, i] = results[i, j], results[j, i]
    assert not rate(points).provisional.any()


@pytest.mark.parametrize("active", [[True, False], [0, 1, 2, 3]])
def test_a_mask_must_hold_one_boolean_per_entrant(active):
    with pytest.raises(ArenaError, match="one boolean for each of the 4"):
        rate(LADDER, active)
