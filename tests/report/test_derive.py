"""The figures of the standings, from logs and from tables."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from arena.errors import ArenaError
from arena.league.standings import read_log
from arena.report.derive import standings_of
from arena.report.results import WinRateTable
from benchmarks.ratings import POPULATIONS, STAGES, TABLES, covered, log_of, public_tables, random_log, write_store

CYCLE = [[0.5, 0.9, 0.3, 0.7], [0.1, 0.5, 0.6, 0.8], [0.7, 0.4, 0.5, 0.6], [0.3, 0.2, 0.4, 0.5]]
LADDER = [(0, 1, 14, 0, 6), (0, 2, 16, 0, 4), (1, 2, 13, 2, 5)]

needs_tables = pytest.mark.skipif(not TABLES.is_dir(), reason=f"the public tables are not in the project, nor {TABLES}")


def table_of(win_rates, games=None):
    return WinRateTable("", tuple(map(str, range(len(win_rates)))), np.array(win_rates, dtype=float), games)


def log(entrants, lines):
    """Each line is two entrants, then the first's wins, draws and losses."""
    lines = np.reshape(lines, (-1, 5))
    return log_of(entrants, lines[:, :2], lines[:, 2:])


def column(standings, name):
    """By entrant, not by rank."""
    return [getattr(row, name) for row in sorted(standings.rows, key=lambda row: int(row.entrant))]


def widths(standings, name):
    return np.subtract(column(standings, f"{name}_high"), column(standings, f"{name}_low"))


@needs_tables
@pytest.mark.parametrize(("name", "form"), [("soccer10", "win_rate"), ("soccer10", "logit"), ("rrps43", "win_rate")])
def test_public_tables_give_their_recorded_answers(name, form):
    standings = standings_of(table_of(public_tables(TABLES, name)[name]))
    expected = json.loads((TABLES / f"{name}.json").read_text())[form]
    names = ("logit_nash_weight", "logit_nash_average") if form == "logit" else ("nash_weight", "nash_win_rate")
    assert_allclose(column(standings, names[0]), expected["maxent_nash"], rtol=0, atol=1e-7)
    assert_allclose(column(standings, names[1]), expected["nash_average"], rtol=0, atol=1e-7)
    assert name != "soccer10" or standings.cyclic_share == pytest.approx(0.298438, abs=1e-6)


def test_an_exact_table_gives_both_forms_and_no_intervals():
    standings = standings_of(table_of(CYCLE))
    assert_allclose(column(standings, "nash_weight"), [1 / 7, 2 / 7, 4 / 7, 0])
    assert column(standings, "nash_win_rate") == [0.5, 0.5, 0.5, pytest.approx(23 / 70)]
    assert_allclose(column(standings, "logit_nash_weight"), [0.117527, 0.245594, 0.636879, 0], atol=1e-6)
    assert column(standings, "logit_nash_average") == [0, 0, 0, pytest.approx(-0.698278, abs=1e-6)]
    assert column(standings, "rank") == [3, 2, 1, 4]
    for name in ("nash_win_rate_low", "support_chance", "elo_high", "games", "wins", "rating", "first_side_win_rate"):
        assert column(standings, name) == [None] * 4
    assert (standings.games, standings.level, standings.seed, standings.matches) == (None,) * 4
    assert standings.exploitability_bound < 1e-9
    [cycle] = standings.cycles
    assert [standings.rows[row].entrant for row in cycle.rows] == ["2", "0", "1"]
    assert (cycle.win_rates, cycle.significant) == ((0.7, 0.9, 0.6), True)


def test_an_exact_table_gives_elo_without_a_ridge():
    standings = standings_of(table_of([[0.5, 0.75, 0.75], [0.25, 0.5, 0.75], [0.25, 0.25, 0.5]]))
    assert_allclose(column(standings, "elo"), [131.38, 0, -131.38], atol=0.005)


def test_an_exact_win_rate_of_one_leaves_no_logit_form():
    standings = standings_of(table_of([[0.5, 0.6, 1], [0.4, 0.5, 1], [0, 0, 0.5]]))
    assert_allclose(column(standings, "nash_win_rate"), [0.5, 0.4, 0])
    assert column(standings, "logit_nash_average") == [None] * 3
    assert standings.cyclic_share is None
    assert np.isfinite(column(standings, "elo")).all()


def test_an_unplayed_pair_of_a_table_is_missing_and_not_a_draw():
    standings = standings_of(table_of([[0.5, 0.9, np.nan], [0.1, 0.5, 0.5], [np.nan, 0.5, 0.5]]))
    assert column(standings, "nash_weight") == [1, 0, 0]
    assert column(standings, "provisional") == [False, False, True]
    assert np.isnan(standings.win_rates[0, 2])


def test_more_games_narrow_the_intervals_and_settle_the_cycle():
    few, many = (standings_of(table_of(CYCLE, games), draws=100) for games in (20, 5000))
    assert (widths(many, "nash_win_rate") < widths(few, "nash_win_rate") / 5).all()
    assert_allclose(widths(few, "elo") / widths(many, "elo"), np.sqrt(250), rtol=0.05)
    assert column(many, "support_chance") == [1, 1, 1, 0]
    assert (few.cycles[0].significant, many.cycles[0].significant) == (False, True)
    assert 0 < many.exploitability_bound < 0.04 < few.exploitability_bound
    assert many.cyclic_share > 100 * many.cyclic_share_by_chance


def test_the_cyclic_share_of_equals_is_large_and_put_down_to_chance():
    standings = standings_of(random_log(np.full((12, 12), 0.5), 300, 8), draws=0)
    assert 0.5 < standings.cyclic_share < standings.cyclic_share_by_chance
    assert not any(cycle.significant for cycle in standings.cycles)


@pytest.mark.parametrize("name", POPULATIONS)
def test_every_interval_holds_its_estimate_and_the_support_has_exactly_one_half(name):
    for row in standings_of(random_log(POPULATIONS[name](np.random.default_rng(0), 8), 80, 4), draws=20).rows:
        assert 0 <= row.nash_win_rate_low <= row.nash_win_rate <= row.nash_win_rate_high
        assert row.provisional or row.nash_win_rate_high <= 0.5 + 1e-9
        assert not row.nash_weight or row.nash_win_rate == 0.5
        assert row.elo_low < row.elo < row.elo_high


@pytest.mark.parametrize("name", ["transitive", "lopsided", "cyclic", "near clones"])
def test_intervals_cover_the_truth_in_simulated_leagues(name):
    truths = [POPULATIONS[name](np.random.default_rng((seed, 1)), 8) for seed in range(12)]
    leagues = [covered(truth, STAGES["round robin"], 24, 28, seed, 0.3) for seed, truth in enumerate(truths)]
    nash, elo, bound, *_ = np.mean(leagues, axis=0)
    assert min(nash, elo, bound) > 0.89  # 95% less two and a half standard errors of 96 intervals


def test_the_seed_is_recorded_and_moves_only_the_intervals():
    first, again, other = (standings_of(log(3, LADDER), seed=seed, draws=50) for seed in (1, 1, 2))
    assert (first.seed, first.draws, first.level) == (1, 50, 0.95)
    assert first.rows == again.rows != other.rows
    assert column(first, "nash_win_rate") == column(other, "nash_win_rate")


def test_permuting_entrants_permutes_every_estimate():
    source, places = random_log(POPULATIONS["cyclic"](np.random.default_rng(0), 7), 60, 8), np.arange(7)[::-1]
    moved = replace(source, entrants=source.entrants[::-1], matches=source.matches.copy())
    moved.matches["entrants"] = places[source.matches["entrants"]]
    first, second = standings_of(source, draws=0), standings_of(moved, draws=0)
    for row, same in zip(first.rows, second.rows, strict=True):
        assert asdict(row) == pytest.approx(asdict(same))
    assert first.cycles == second.cycles
    assert first.exploitability_bound == pytest.approx(second.exploitability_bound)


def test_a_clone_halves_a_weight_and_moves_no_nash_average():
    standings = standings_of(table_of(np.array(CYCLE)[np.ix_([0, 1, 2, 3, 2], [0, 1, 2, 3, 2])]))
    assert_allclose(column(standings, "nash_weight"), [1 / 7, 2 / 7, 2 / 7, 0, 2 / 7])
    assert_allclose(column(standings, "nash_win_rate"), [0.5, 0.5, 0.5, 23 / 70, 0.5])


@pytest.mark.parametrize("source", [log(0, []), log(1, []), log(3, []), table_of([[0.5]]), table_of([[0.5]], 10)])
def test_without_games_there_are_no_figures(source):
    standings = standings_of(source)
    assert all(row.provisional and row.nash_win_rate is row.elo_low is row.group is None for row in standings.rows)
    assert standings.exploitability_bound is standings.cyclic_share is standings.first_side is None
    assert len(json.loads(standings.to_json())) == len(standings.win_rates)


def test_a_winless_entrant_has_finite_figures_and_room_for_upsets():
    last = standings_of(log(4, LADDER + [(other, 3, 20, 0, 0) for other in range(3)])).rows[-1]
    assert (last.entrant, last.support_chance) == ("3", 0)
    assert 0 < last.nash_win_rate < 0.01
    assert last.nash_win_rate_high > 0.05
    assert last.logit_nash_average < -4
    assert last.elo_high < 0


def test_disconnected_groups_are_numbered_and_only_one_is_ranked():
    standings = standings_of(log(6, [*LADDER, (3, 4, 19, 0, 1)]), draws=20)
    assert column(standings, "group") == [1, 1, 1, 2, 2, None]
    assert column(standings, "rank") == [1, 2, 3, None, None, None]
    assert_allclose(
        widths(standings_of(log(3, LADDER)), "elo"), [row.elo_high - row.elo_low for row in standings.rows[:3]]
    )


def test_provisional_and_retired_entrants_stay_out_of_every_draw():
    source = log(5, [*LADDER, (3, 2, 500, 0, 0), *((4, other, 50, 0, 0) for other in range(3))])
    standings = standings_of(replace(source, retired=np.arange(5) == 4))
    assert column(standings, "support_chance")[3:] == [None, None]
    assert column(standings, "support_chance")[0] > 0.9
    assert column(standings, "nash_win_rate_low")[4] > 0.9


def test_draws_narrow_the_intervals():
    decided, drawn = (standings_of(log(2, [(0, 1, *results)])) for results in ((60, 0, 40), (20, 80, 0)))
    assert column(decided, "nash_win_rate") == column(drawn, "nash_win_rate")
    assert widths(drawn, "nash_win_rate")[1] < widths(decided, "nash_win_rate")[1] / 2
    assert widths(drawn, "elo")[1] < widths(decided, "elo")[1] / 2


def test_a_fault_counts_in_full_in_estimates_and_once_in_widths():
    played, forfeited = log(2, [(0, 1, 32, 0, 0)]), log(2, [(0, 1, 32, 0, 0)])
    forfeited.matches["forfeits"], forfeited.matches["faulted"] = (0, 32), (False, True)
    played, forfeited, single = map(standings_of, (played, forfeited, log(2, [(0, 1, 1, 0, 0)])))
    for name in ("nash_win_rate", "elo"):
        assert column(forfeited, name) == column(played, name)
    assert forfeited.exploitability_bound == single.exploitability_bound > played.exploitability_bound
    assert forfeited.rows[1].nash_win_rate_high == 0.5 > 5 * played.rows[1].nash_win_rate_high
    assert forfeited.rows[1].elo_high > 0 > played.rows[1].elo_high


def test_a_store_gives_its_log_and_the_win_rates_by_side(tmp_path):
    # Seat 0 opens the even games. It wins the first three, loses the next two and draws the sixth.
    write_store(tmp_path, log(2, [(1, 0, 3, 1, 2)]))
    source = read_log(tmp_path)
    assert_array_equal(source.matches["first_games"], [[3, 3]])
    assert_array_equal(source.matches["first_points"], [[2, 1.5]])
    standings = standings_of(source)
    assert_allclose(column(standings, "first_side_win_rate"), [1.5 / 3, 2 / 3])
    assert_allclose(column(standings, "second_side_win_rate"), [1 / 3, 1.5 / 3])
    assert standings.first_side.low < standings.first_side.value == pytest.approx(3.5 / 6)
    assert standings.first_side.value < standings.first_side.high


def test_shares_of_a_win_stay_shares_and_whole_counts_are_integers():
    source = log(2, [(0, 1, 1, 0, 0)])
    assert '"wins": 1,' in standings_of(source, draws=0).to_json()
    source.matches["wins"] = 0.7, 0.3
    assert column(standings_of(source, draws=0), "wins") == [0.7, 0.3]


def test_a_log_among_some_entrants_keeps_only_their_matches():
    source = log(3, LADDER)
    kept = source.among([False, True, True])
    assert [entrant.name for entrant in kept.entrants] == ["1", "2"]
    assert (kept.matches["entrants"].tolist(), kept.matches["wins"].tolist()) == ([[0, 1]], [[13, 5]])
    assert source.matches["entrants"].max() == 2


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (table_of([[0.5, 0.7], [0.4, 0.5]]), {}, "'0' scores 0.7 against '1'"),
        (table_of([[0.5, 0.7], [np.nan, 0.5]]), {}, "sum to 1"),
        (table_of([[0.5, 1.5], [-0.5, 0.5]]), {}, "from 0 to 1"),
        (table_of([[0.5, 0.5]]), {}, "square"),
        (table_of(CYCLE, 0), {}, "at least one game"),
        (log(2, [(0, 1, 1, 0, 0), (1, 1, 1, 0, 0)]), {}, "Match 2 must have two different"),
        (log(2, [(0, 1, -1, 0, 3)]), {}, "not negative"),
        (table_of(CYCLE), {"level": 95}, "between 0 and 1"),
        (table_of(CYCLE), {"seed": -1}, "negative"),
    ],
)
def test_bad_input_is_refused_with_its_cause(source, options, cause):
    with pytest.raises(ArenaError, match=cause):
        standings_of(source, **options)
