"""Who is ranked where, in leagues whose results are made up."""

import csv
import io
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import arena
from arena import admin
from arena.league.draw import make_draw
from arena.league.formats import parse_stage
from arena.league.log import MAX_REPLACED
from arena.league.presence import Attendee
from arena.league.teams import Kind, Teams
from tests.support.leagues import rows
from tests.support.results import record, remote_league

LADDER_THEN_FINAL = 'format = "nash"\nmatches = 6\n[[stage]]\nformat = "knockout"\ntop = 2'


def in_order(names):
    """Each beats all that come after it."""
    return [f"{first} 8 {second} 2" for first, second in combinations(names, 2)]


def ranks(folder):
    return [(row.entrant, row.rank) for row in arena.standings(folder).rows if not row.retired]


def draw_for(store, **stage):
    return make_draw(store, parse_stage({"format": "knockout", **stage}), None, np.random.default_rng(2))


def test_beating_the_champion_once_and_leaving_earns_no_rank(tmp_path):
    with remote_league(tmp_path, "abcdefx") as store:
        record(store, *in_order("abcdef"), "x 10 a 0")
        assert ranks(tmp_path) == [*zip("abcdef", range(1, 7), strict=True), ("x", None)]
        assert rows(arena.standings(tmp_path))["x"].nash_weight == 0
        record(store, *(f"x 9 {each} 1" for each in "bcde"))
        assert ranks(tmp_path)[0] == ("x", 1)


def test_playing_only_the_weak_earns_no_rank_and_a_new_champion_unranks_nobody(tmp_path):
    with remote_league(tmp_path, "abcdefgxy") as store:
        record(store, *in_order("abcdefg"), *(f"x 6 {each} 4" for each in "cdefg"))
        assert dict(ranks(tmp_path))["x"] is None
        record(store, *(f"y 10 {each} 0" for each in "abcde"))
        assert [name for name, rank in ranks(tmp_path) if rank and name != "x"] == list("yabcdefg")


@pytest.mark.parametrize("stage", ["nash", "round_robin"])
def test_losing_fewer_games_to_an_unbeatable_champion_earns_nothing(tmp_path, stage):
    with remote_league(tmp_path, "abc", f'format = "{stage}"') as store:
        record(store, "a 3000 b 0", "a 10 c 0", "b 70 c 30")
    assert ranks(tmp_path) == [("a", 1), ("b", 2), ("c", 3)]


def test_an_absent_champion_leaves_the_equilibrium_and_newcomers_are_ranked_without_it(tmp_path):
    with remote_league(tmp_path, "abcx", 'format = "nash"\nmin_opponents = 2') as store:
        record(store, *in_order("abc"), "x 3 b 7", "x 6 c 4")
        assert dict(ranks(tmp_path))["x"] is None
        Teams(store).set_presence({"a": Attendee(absent=True)})
    assert ranks(tmp_path) == [("b", 1), ("x", 2), ("c", 3), ("a", None)]
    champion = rows(arena.standings(tmp_path))["a"]
    assert (champion.absent, champion.retired, champion.nash_weight, champion.games) == (True, False, 0, 20)


@pytest.mark.parametrize(("figure", "first"), [("nash_win_rate", "a"), ("win_rate", "b"), ("elo", "b")])
def test_rank_by_chooses_the_figure(tmp_path, figure, first):
    with remote_league(tmp_path, "abc", 'format = "round_robin"', f'rank_by = "{figure}"') as store:
        record(store, "a 6 b 4", "a 6 c 4", "b 10 c 0")
    table = arena.standings(tmp_path)
    assert (table.rows[0].entrant, [row.rank for row in table.rows]) == (first, [1, 2, 3])
    assert table.win_rates[0, 1] == (0.6 if first == "a" else 0.4)


def test_a_gauntlet_ranks_those_who_have_run_all_of_it_and_not_its_opponents(tmp_path):
    with remote_league(
        tmp_path, ["easy", "hard", *"abcd"], 'format = "gauntlet"\nopponents = ["easy", "hard"]'
    ) as store:
        record(store, "a 10 easy 0", "a 2 hard 8", "b 9 easy 1", "b 5 hard 5", "c 10 easy 0")
    assert [each for each in ranks(tmp_path) if each[1]] == [("b", 1), ("a", 2)]
    table = rows(arena.standings(tmp_path))
    assert [table[name].provisional for name in ("c", "d", "hard")] == [True, True, False]


def test_the_knockout_decides_the_top_and_collected_models_change_neither_seeds_nor_the_rest(tmp_path):
    with remote_league(tmp_path, "dcba", LADDER_THEN_FINAL) as store:
        record(store, *in_order("abcd"))
        for name in "abcd":
            Teams(store).set_kind(name, Kind.MODEL, "models/x/model.onnx")
            Teams(store).enrol(name, "model")
        assert ranks(tmp_path) == [("a", 1), ("b", 2), ("c", 3), ("d", 4)]
        store.set_draw(1, draw_for(store, top=2))
        assert store.draws()[1] == (("a", "b"), {"c": 3, "d": 4})
        record(store, "a 4 b 6", stage=1, reason="final")
    assert ranks(tmp_path) == [("b", 1), ("a", 2), ("c", 3), ("d", 4)]
    admin.disqualify(tmp_path, "b", "a copied model")
    assert ranks(tmp_path) == [("a", 1), ("c", 2), ("d", 3)]


def test_seeds_go_by_the_standings_the_listing_or_lot(tmp_path):
    with remote_league(tmp_path, "edcba", LADDER_THEN_FINAL) as store:
        assert draw_for(store).seeds == tuple("edcba")
        record(store, *in_order("abcd"))
        Teams(store).enrol("a", "yet to play")
        assert draw_for(store).seeds == tuple("abcde")
        assert draw_for(store, top=3, seeding="listed").seeds == tuple("cba")
        drawn = draw_for(store, top=4, seeding="random").seeds
        assert (sorted(drawn), drawn != tuple("abcd")) == (list("abcd"), True)


def test_voiding_and_disqualifying_give_the_standings_of_a_league_without_those_matches(tmp_path):
    (clean := tmp_path / "clean").mkdir()
    with remote_league(clean, "abc") as store:
        record(store, *in_order("abc"))
    with remote_league(tmp_path, "abcx") as store:
        record(store, "c 10 a 0", *in_order("abc"), "x 10 a 0", "x 0 b 10")
    before = arena.standings(tmp_path).rows
    assert admin.void(tmp_path, [1], "a server fault") == [1]
    admin.disqualify(tmp_path, "X", "threw games")

    *others, cheat = arena.standings(tmp_path).rows
    for row, expected in zip(others, arena.standings(clean).rows, strict=True):
        for figure in ("rank", "entrant", "games", "wins", "nash_win_rate", "elo", "rating"):
            assert getattr(row, figure) == pytest.approx(getattr(expected, figure))
    assert (cheat.entrant, cheat.disqualified, cheat.rank, cheat.games) == ("x", True, None, 0)
    assert [(note.action, note.subject, note.reason) for note in admin.journal(tmp_path)] == [
        ("void", "1", "a server fault"),
        ("disqualify", "x", "threw games"),
    ]
    assert admin.reinstate(tmp_path, "x", "appeal upheld").token
    assert rows(arena.standings(tmp_path))["x"].games == next(row.games for row in before if row.entrant == "x")


def test_only_the_latest_replaced_versions_are_rated_and_every_game_stays_in_the_records(tmp_path):
    with remote_league(tmp_path, "ab") as store, store.transaction():
        for version in range(MAX_REPLACED + 20):
            Teams(store).enrol("b", f"v{version}")
            record(store, "a 6 b 4")
    table = arena.standings(tmp_path)
    assert (len(table.rows), table.matches, table.rows[0].games) == (MAX_REPLACED + 2, 120, 1200)
    assert [(row.rank, row.version) for row in table.rows[:2]] == [(1, "1"), (2, "v119")]


def test_the_csv_has_every_roster_team_with_its_columns_and_the_json_has_none_of_them(tmp_path):
    (tmp_path / "roster.csv").write_text("Team,Rank,Email\na,1st,=cmd()\nnever came,2nd,n@example.org\n")
    with remote_league(tmp_path, "ab") as store:
        record(store, "a 6 b 4")
    admin.import_roster(tmp_path, tmp_path / "roster.csv")
    table = arena.standings(tmp_path)
    sheet = [
        (row["entrant"], row["rank"], row["roster Rank"], row["Email"])
        for row in csv.DictReader(io.StringIO(table.to_csv()))
    ]
    assert sheet == [("a", "1", "1st", "'=cmd()"), ("b", "2", "", ""), ("never came", "", "2nd", "n@example.org")]
    assert "example.org" not in table.to_json() + repr(table)


def seeds(store):
    return "".join(draw_for(store).seeds)


def test_a_new_version_cannot_pass_a_champion_that_it_has_not_met_and_its_team_keeps_its_seed(tmp_path):
    with remote_league(tmp_path, "abcdefgh") as store:
        record(store, *in_order("abcdefgh"))
        Teams(store).enrol("b", "2")
        record(store, *[f"b 30 {each} 2" for each in "cdefgh"] * 3)
        assert ranks(tmp_path) == [*zip("acdefgh", range(1, 8), strict=True), ("b", None)]
        assert seeds(store) == "abcdefgh"


def test_going_back_to_a_veteran_version_unseats_nobody_and_changes_no_seed_without_play(tmp_path):
    with remote_league(tmp_path, "abcdefgh") as store:
        record(store, *in_order("abcdefgh") * 3)
        for name in "ab":
            Teams(store).enrol(name, "2")
        record(store, *in_order("acdefghb") * 3)
        Teams(store).enrol("b", "1")
        assert ranks(tmp_path)[0] == ("a", 1)
        assert seeds(store) == "acdefghb"


def test_a_new_version_takes_the_lead_by_a_clear_win_or_many_games_and_not_by_one_lucky_match(tmp_path):
    with remote_league(tmp_path, "abcdef") as store:
        record(store, *in_order("abcdef") * 5)
        for version, scores, place in (
            ("2", ["c 17 a 15"], 2),
            ("3", ["c 17 a 15"] * 8, 1),
            ("4", ["c 28 a 4"], 1),
        ):
            Teams(store).enrol("c", version)
            record(store, *scores, *(f"c 24 {each} 8" for each in "bdef"))
            assert dict(ranks(tmp_path))["c"] == place


def test_a_model_does_not_bring_an_absent_team_back_into_the_finals(tmp_path):
    with remote_league(tmp_path, "abc") as store:
        record(store, *in_order("abc"))
        Teams(store).set_presence({"a": Attendee(absent=True)})
        Teams(store).set_kind("a", Kind.MODEL, "models/a")
        Teams(store).enrol("a", "model")
        assert seeds(store) == "bca"


def test_a_ladders_last_standings_outlast_any_later_change_of_version(tmp_path):
    with remote_league(tmp_path, "abc", 'format = "nash"\nuntil = 2020-01-01') as store:
        record(store, *in_order("abc"))
        before = arena.standings(tmp_path).rows
        Teams(store).enrol("a", "2")
    assert arena.standings(tmp_path).rows == before


def test_only_openskill_depends_on_the_order_of_the_matches(tmp_path):
    scores, tables = [*in_order("abcd"), "d 7 a 3", "c 6 b 4"], []
    for name, order in (("forward", scores), ("backward", scores[::-1])):
        (tmp_path / name).mkdir()
        with remote_league(tmp_path / name, "abcd") as store:
            record(store, *order)
        tables.append(arena.standings(tmp_path / name).rows)
    forward, backward = ([replace(row, rating=0, mu=0, sigma=0) for row in table] for table in tables)
    assert forward == backward
    assert tables[0] != tables[1]
