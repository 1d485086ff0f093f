import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.special import logit

from arena.errors import ArenaError
from arena.rating import maxent_nash, nash, zero_sum_game
from benchmarks.ratings import solver_failures

CYCLE = np.array([[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]])
UNEVEN_CYCLE = np.array([[0.5, 0.9, 0.3, 0.7], [0.1, 0.5, 0.6, 0.8], [0.7, 0.4, 0.5, 0.6], [0.3, 0.2, 0.4, 0.5]])
TIED_TOP = np.array([[0.5, 0.5, 0.9], [0.5, 0.5, 0.7], [0.1, 0.3, 0.5]])


def reindexed(table, entrants):
    return table[np.ix_(entrants, entrants)]


def antisymmetric(values):
    upper = np.triu(values, k=1).astype(float)
    return upper - upper.T


def gaussian_game(rng, n):
    return antisymmetric(rng.normal(size=(n, n)))


def integer_game(rng, n):
    return antisymmetric(rng.integers(-1, 2, (n, n)))


def sparse_game(rng, n):
    return antisymmetric(rng.integers(-3, 4, (n, n)) * (rng.random((n, n)) < 0.2))


def low_rank_game(rng, n):
    left, right = rng.normal(size=(2, n, 2))
    return left @ right.T - right @ left.T


def tied_top_game(rng, n):
    """Half the entrants tie with each other, so that the rest only bound how those share the weight."""
    game = gaussian_game(rng, n)
    game[: n // 2, : n // 2] = 0
    game[: n // 2, n // 2 :] += 0.5
    return antisymmetric(game)


def cloned_game(rng, n):
    return reindexed(integer_game(rng, n), rng.integers(n, size=n + 3))


def games(family, count=30):
    rng = np.random.default_rng(0)
    return [family(rng, rng.integers(2, 20)) for _ in range(count)]


every_family = pytest.mark.parametrize(
    "family", [gaussian_game, integer_game, sparse_game, low_rank_game, tied_top_game, cloned_game]
)


def assert_certified(game, equilibrium):
    assert equilibrium.certified
    assert equilibrium.weights.min() >= 0
    assert equilibrium.weights.sum() == pytest.approx(1, abs=1e-12)
    assert (game @ equilibrium.weights).max() < 1e-9


def most_over_equilibria(game, objective):
    result = linprog(-objective, A_ub=game, b_ub=np.zeros(len(game)), A_eq=np.ones((1, len(game))), b_eq=[1])
    assert result.success
    return -result.fun


@pytest.mark.parametrize(
    ("win_rates", "weights", "averages"),
    [
        pytest.param(CYCLE, [1 / 3] * 3, [0.5] * 3, id="cycle"),
        pytest.param(reindexed(CYCLE, [0, 1, 2, 2]), [1 / 3, 1 / 3, 1 / 6, 1 / 6], [0.5] * 4, id="clone"),
        pytest.param(UNEVEN_CYCLE, [1 / 7, 2 / 7, 4 / 7, 0], [0.5, 0.5, 0.5, 23 / 70], id="uneven cycle"),
        pytest.param(TIED_TOP, [0.5, 0.5, 0], [0.5, 0.5, 0.2], id="tied top"),
        pytest.param(
            reindexed(TIED_TOP, [0, 0, 1, 2]), [1 / 3, 1 / 3, 1 / 3, 0], [0.5, 0.5, 0.5, 1 / 6], id="tied top cloned"
        ),
        pytest.param(
            [[0.5, 0.501, 0.9], [0.499, 0.5, 0.7], [0.1, 0.3, 0.5]], [1, 0, 0], [0.5, 0.499, 0.1], id="tie broken"
        ),
        pytest.param(
            [[0.5, 0.5, 0.6], [0.5, 0.5, 0.1], [0.4, 0.9, 0.5]], [0.8, 0.2, 0], [0.5] * 3, id="tight outsider"
        ),
        pytest.param(
            [[0.5, 0.9, 0.5], [0.1, 0.5, 0.5], [0.5, 0.5, 0.5]], [0.5, 0, 0.5], [0.5, 0.3, 0.5], id="ties everyone"
        ),
    ],
)
def test_worked_examples_hold_with_exact_zeros(win_rates, weights, averages):
    win_rates = np.array(win_rates)
    equilibrium = maxent_nash(zero_sum_game(win_rates))
    assert equilibrium.certified
    assert_allclose(equilibrium.weights, weights, rtol=1e-12, atol=0)
    assert_allclose(win_rates @ equilibrium.weights, averages, rtol=1e-12)


def test_the_logit_game_has_its_own_equilibrium():
    game = logit(UNEVEN_CYCLE)
    weights = maxent_nash(game).weights
    assert_allclose(weights, [0.117527, 0.245594, 0.636879, 0], atol=1e-6)
    assert_allclose(game @ weights, [0, 0, 0, -0.698278], atol=1e-6)


@pytest.mark.parametrize(("name", "form"), [("soccer10", "win_rate"), ("soccer10", "logit"), ("rrps43", "win_rate")])
def test_public_tables_give_their_recorded_answers(public_table, name, form):
    win_rates, expected = public_table(name)
    game, even = (logit(win_rates), 0) if form == "logit" else (zero_sum_game(win_rates), 0.5)
    equilibrium = maxent_nash(game)
    assert_certified(game, equilibrium)
    assert_allclose(equilibrium.weights, expected[form]["maxent_nash"], rtol=0, atol=1e-7)
    assert_allclose(even + game @ equilibrium.weights, expected[form]["nash_average"], rtol=0, atol=1e-7)


@pytest.mark.parametrize("n", [1, 2, 7])
def test_a_zero_game_is_uniform(n):
    equilibrium = maxent_nash(np.zeros((n, n)))
    assert equilibrium.certified
    assert_array_equal(equilibrium.weights, np.full(n, 1 / n))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_a_game_does_not_matter(scale):
    assert_allclose(maxent_nash(scale * zero_sum_game(UNEVEN_CYCLE)).weights, [1 / 7, 2 / 7, 4 / 7, 0], rtol=1e-12)


@every_family
def test_permuting_entrants_permutes_their_weights(family):
    rng = np.random.default_rng(1)
    for game in games(family):
        order = rng.permutation(len(game))
        assert_allclose(maxent_nash(reindexed(game, order)).weights, maxent_nash(game).weights[order], atol=1e-10)


@every_family
def test_a_linear_program_finds_no_wider_support_and_no_more_entropy(family):
    for game in games(family):
        equilibrium = maxent_nash(game)
        assert_certified(game, equilibrium)
        outside = equilibrium.weights == 0
        assert most_over_equilibria(game, outside.astype(float)) < 1e-9
        entropy_gradient = -np.log(np.where(outside, 1, equilibrium.weights))
        assert most_over_equilibria(game, entropy_gradient) < entropy_gradient @ equilibrium.weights + 1e-9


def test_a_clone_takes_half_of_a_unique_weight():
    for game in games(gaussian_game):
        weights = maxent_nash(game).weights
        original = weights.argmax()
        entrants = np.append(np.arange(len(game)), original)
        weights[original] /= 2
        assert_allclose(maxent_nash(reindexed(game, entrants)).weights, weights[entrants], atol=1e-10)


@pytest.mark.parametrize("distance", [1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12])
def test_near_clones_are_certified_and_share_their_originals_weight(distance):
    rng = np.random.default_rng(2)
    for game in games(gaussian_game):
        entrants = np.append(np.arange(len(game)), rng.integers(len(game), size=4))
        blurred = reindexed(game, entrants) + distance * gaussian_game(rng, len(entrants))
        equilibrium = maxent_nash(blurred)
        assert_certified(blurred, equilibrium)
        assert_allclose(np.bincount(entrants, equilibrium.weights), maxent_nash(game).weights, atol=1e-3)


@every_family
def test_near_clones_at_the_rank_threshold_get_the_same_weights_in_any_order(family):
    rng = np.random.default_rng(4)
    for game in games(family, 10):
        entrants = np.append(np.arange(len(game)), rng.integers(len(game), size=4))
        blurred = reindexed(game, entrants) + 1e-10 * gaussian_game(rng, len(entrants))
        order, equilibrium = rng.permutation(len(entrants)), maxent_nash(blurred)
        assert_certified(blurred, equilibrium)
        assert_array_equal(maxent_nash(reindexed(blurred, order)).weights, equilibrium.weights[order])


def test_random_and_degenerate_games_are_all_certified():
    uncertified, moved, most_gained = solver_failures(60, seed=1)
    assert (uncertified, moved) == (0, 0)
    assert most_gained < 1e-9


def test_a_large_game_is_certified():
    game = gaussian_game(np.random.default_rng(3), 300)
    assert_certified(game, maxent_nash(game))


def test_a_failed_solve_is_flagged_and_still_near_an_equilibrium(monkeypatch):
    monkeypatch.setattr(nash, "maximise_entropy", lambda *_: None)
    equilibrium = maxent_nash(zero_sum_game(UNEVEN_CYCLE))
    assert not equilibrium.certified
    assert_allclose(equilibrium.weights, [1 / 7, 2 / 7, 4 / 7, 0], rtol=1e-9)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ([[0, np.nan], [1, 0]], r"cell \[0, 1\] is nan"),
        ([[0, np.inf], [-np.inf, 0]], "finite"),
        ([[0, 1, 2]], "square"),
        (np.zeros((0, 0)), "at least one entrant"),
        (CYCLE, "antisymmetric"),
    ],
)
def test_a_malformed_game_is_refused_with_its_cause(game, cause):
    with pytest.raises(ArenaError, match=cause):
        maxent_nash(game)
