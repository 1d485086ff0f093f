import math

import numpy as np
import pytest
from openskill.models import PlackettLuce

from arena.errors import ArenaError
from arena.rating import openskill_ratings

WIN, LOSS = (0, 1, 20, 12), (0, 1, 12, 20)


def test_an_entrant_without_matches_keeps_the_default():
    skill = openskill_ratings(3, [WIN])[2]
    assert (skill.mu, skill.sigma, skill.ordinal) == pytest.approx((25, 25 / 3, 0))


@pytest.mark.parametrize(
    ("match", "mus"),
    [
        (WIN, [27.635389, 22.364611]),
        ((0, 1, 100, 0), [27.635389, 22.364611]),
        ((1, 0, 12, 20), [27.635389, 22.364611]),
        (LOSS, [22.364611, 27.635389]),
        ((0, 1, 16, 16), [25, 25]),
    ],
)
def test_a_first_match_gives_the_known_ratings_whatever_the_margin(match, mus):
    skills = openskill_ratings(2, [match])
    assert [skill.mu for skill in skills] == pytest.approx(mus, abs=1e-6)
    assert [skill.sigma for skill in skills] == pytest.approx([8.065901] * 2, abs=1e-6)
    assert skills[0].ordinal == pytest.approx(mus[0] - 3 * 8.065901, abs=1e-5)


def test_a_long_log_with_draws_gives_the_librarys_own_ratings():
    rng, model = np.random.default_rng(0), PlackettLuce()
    pairs = [rng.choice(6, 2, replace=False).tolist() for _ in range(2000)]
    matches = [(a, b, int(rng.integers(1, 3 + a)), int(rng.integers(1, 3 + b))) for a, b in pairs]
    ratings = [model.rating() for _ in range(6)]
    for a, b, points_a, points_b in matches:
        ranks = [1 + (points_a < points_b), 1 + (points_b < points_a)]
        [ratings[a]], [ratings[b]] = model.rate([[ratings[a]], [ratings[b]]], ranks=ranks)
    for skill, rating in zip(openskill_ratings(6, matches), ratings, strict=True):
        assert (skill.mu, skill.sigma) == pytest.approx((rating.mu, rating.sigma), abs=1e-10)


def test_later_matches_weigh_more():
    skills = openskill_ratings(2, iter([WIN] * 10 + [LOSS] * 10))
    assert [skill.mu for skill in skills] == pytest.approx([17.930382, 32.069618], abs=1e-6)


def test_sigma_levels_off_over_a_long_even_series():
    assert openskill_ratings(2, [WIN, LOSS] * 1500)[0].sigma == pytest.approx(1.46, abs=0.01)


def test_a_match_in_which_no_game_counted_changes_nothing():
    assert openskill_ratings(2, [WIN, (0, 1, 0, 0)]) == openskill_ratings(2, [WIN])


@pytest.mark.parametrize(
    "match", [(0, 0, 1, 0), (0, 2, 1, 0), (-1, 0, 1, 0), (0, 1, math.nan, 0), (0, 1, 0, math.inf), (0, 1, -1, 0)]
)
def test_a_malformed_match_is_refused(match):
    with pytest.raises(ArenaError):
        openskill_ratings(2, [match])
