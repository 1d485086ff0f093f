import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from arena.errors import ArenaError
from arena.rating.sequential import Verdict, confidence_sequence, verdict
from benchmarks.ratings import wrong_verdicts


def test_the_sequence_gives_the_known_limits():
    low, high = confidence_sequence([60, 70, 0], [40, 30, 0])
    assert_allclose(low, [0.434315, 0.537160, 0], atol=1e-6)
    assert_allclose(high, [0.751430, 0.834348, 1], atol=1e-6)


def test_seven_straight_games_are_the_first_to_decide():
    assert verdict([0, 6, 7], 0).tolist() == [Verdict.UNDECIDED, Verdict.UNDECIDED, Verdict.BETTER]
    assert verdict(0, 7) == Verdict.WORSE


def test_a_verdict_comes_exactly_when_the_sequence_leaves_one_half():
    wins, losses = np.mgrid[:40, :40]
    low, high = confidence_sequence(wins, losses, 0.01)
    assert_array_equal(verdict(wins, losses, 0.01), (low > 0.5).astype(int) - (high < 0.5))


@pytest.mark.parametrize(("drawn", "first_side"), [(0, 0.5), (0.8, 0.5), (0, 0.9), (0.8, 0.95)])
def test_equals_get_a_verdict_less_often_than_alpha_under_continuous_peeking(drawn, first_side):
    assert wrong_verdicts(drawn, first_side, runs=1500, games=600) < 0.05


def test_a_better_agent_is_found_and_never_called_worse():
    won = np.random.default_rng(0).random((200, 1000)) < 0.6
    verdicts = verdict(won.cumsum(axis=1), (~won).cumsum(axis=1))
    assert (verdicts == Verdict.BETTER).any(axis=1).mean() > 0.98
    assert (verdicts == Verdict.WORSE).any(axis=1).mean() < 0.02


@pytest.mark.parametrize("rule", [verdict, confidence_sequence])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((1, 1, 0), "alpha"), ((1, 1, np.nan), "alpha"), ((-1, 1), "not negative"), (([1, 2], [1, 2, 3]), "one shape")],
)
def test_bad_arguments_are_refused(rule, arguments, cause):
    with pytest.raises(ArenaError, match=cause):
        rule(*arguments)
