"""The store, and the standings that derive from it."""

import csv
import io
import json
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from openskill.models import PlackettLuce
from rich.console import Console

import arena
from arena.league.database import FILE_NAME
from arena.league.log import Pairing
from arena.league.store import Identity, Store
from arena.report.terminal import render
from tests.support.leagues import rows
from tests.support.results import result


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, writable=True) as store:
        store.set_identity(Identity("Test", "volleyball", 1, {}, ["nash"]))
        yield store


def fill(store, names, matches):
    for name in names:
        store.enrol(name, "1")
    for number, (seats, score) in enumerate(matches, 1):
        store.record(Pairing(number, 0, seats, "test"), result(*score), "replay")


def test_a_match_is_recorded_once_and_whole_or_not_at_all(store):
    fill(store, "ab", [((0, 1), (3, 1, 1))])
    [match] = store.matches()
    assert (match.wins, match.draws, match.points, len(store.games(1))) == ((3, 1), 1, (3.5, 1.5), 5)
    with pytest.raises(arena.ArenaError, match="UNIQUE"):
        store.record(match.pairing, result(9), "replay")
    unwritable = result(2)
    unwritable.outcomes["ending"][1] = 99
    with pytest.raises(IndexError):
        store.record(replace(match.pairing, number=2), unwritable, "replay")
    assert (store.matches(), store.games(2)) == ([match], [])


def test_a_booking_lasts_until_it_is_recorded_or_cancelled_or_its_stage_changes(store):
    fill(store, "ab", [])
    played, dropped, kept = (Pairing(number, 0, (1, 0), "test") for number in (1, 2, 3))
    for pairing in (played, dropped, kept):
        store.book(pairing)
    store.record(played, result(1), "replay")
    store.cancel(dropped)
    store.set_identity(store.identity()._replace(formats=["nash", "round_robin"]))
    assert store.bookings() == [kept]
    store.set_identity(store.identity()._replace(formats=["round_robin"]))
    assert store.bookings() == []


def test_a_new_version_is_a_new_row_and_an_old_one_can_return(store):
    def state():
        return [(each.entrant.version, each.retired) for each in store.entrants()]

    store.enrol("a", None)
    assert state() == [("", False)]
    store.enrol("a", "1")
    store.enrol("a", "2")
    assert state() == [("1", True), ("2", False)]
    store.enrol("a", "1")
    store.enrol("a", None)
    assert state() == [("1", False), ("2", True)]


def test_what_is_not_a_store_of_this_version_is_refused_and_left_alone(tmp_path):
    with pytest.raises(arena.ArenaError, match="not a league's folder"):
        arena.standings(tmp_path)
    with Store(tmp_path, writable=True):
        pass
    for statement, message in (
        ("user_version = 99", "schema version 99"),
        ("application_id = 0", "not a league's store"),
    ):
        sqlite3.connect(tmp_path / FILE_NAME).execute(f"PRAGMA {statement}").connection.close()
        before = (tmp_path / FILE_NAME).read_bytes()
        with pytest.raises(arena.ArenaError, match=message):
            Store(tmp_path, writable=True)
        assert (tmp_path / FILE_NAME).read_bytes() == before
    (tmp_path / FILE_NAME).write_text("a note to self" * 100)
    with pytest.raises(arena.ArenaError, match="not a database"):
        arena.standings(tmp_path)


def test_standings_give_the_worked_examples_equilibrium_while_the_league_runs(store, tmp_path):
    scores = {(0, 1): 9, (0, 2): 3, (0, 3): 7, (1, 2): 6, (1, 3): 8, (2, 3): 6}
    fill(store, "abcd", [(seats, (1000 * tenths, 1000 * (10 - tenths))) for seats, tenths in scores.items()])
    table = arena.standings(tmp_path)
    assert [(row.rank, row.entrant) for row in table.rows] == [(1, "c"), (2, "b"), (3, "a"), (4, "d")]
    assert [row.nash_weight for row in table.rows] == pytest.approx([4 / 7, 2 / 7, 1 / 7, 0], abs=1e-3)
    assert [row.nash_win_rate for row in table.rows] == pytest.approx([0.5, 0.5, 0.5, 23 / 70], abs=1e-3)
    assert rows(table)["a"].win_rate == pytest.approx(19 / 30)
    assert table.win_rates[2].tolist() == pytest.approx([0.3, 0.9, np.nan, 0.7], nan_ok=True)


def test_openskill_has_one_update_a_match_in_the_order_of_their_numbers(store, tmp_path):
    fill(store, "ab", [])
    for number, score in ((2, (1, 5)), (1, (3, 2))):
        store.record(Pairing(number, 0, (0, 1), "test"), result(*score), "replay")
    model = PlackettLuce()
    teams = model.rate(model.rate([[model.rating()], [model.rating()]], ranks=[1, 2]), ranks=[2, 1])
    row = rows(arena.standings(tmp_path))["a"]
    assert (row.mu, row.sigma, row.rating) == (teams[0][0].mu, teams[0][0].sigma, teams[0][0].ordinal())


def test_a_double_forfeit_is_a_loss_for_both_and_enters_no_payoff(store, tmp_path):
    fill(store, "ab", [((0, 1), (3, 1, 0, 4))])
    table = arena.standings(tmp_path)
    assert [(row.losses, row.forfeits, row.win_rate) for row in table.rows] == [(5, 4, 3 / 8), (7, 4, 1 / 8)]
    assert (table.win_rates[0, 1], table.games[0, 1]) == (0.75, 4)


def test_the_unplayed_are_provisional_and_the_retired_are_scored_but_unranked(store, tmp_path):
    fill(store, "abcd", [((0, 1), (9, 1)), ((0, 2), (9, 1)), ((1, 2), (7, 3))])
    store.retire_all_but("bcd")
    table = arena.standings(tmp_path)
    assert [(row.rank, row.entrant) for row in table.rows] == [(1, "b"), (2, "c"), (None, "d"), (None, "a")]
    absent, champion = table.rows[2:]
    assert (absent.provisional, absent.win_rate, absent.nash_win_rate) == (True, None, None)
    assert (champion.retired, champion.nash_weight, champion.nash_win_rate > 0.8) == (True, 0, True)
    assert np.isnan(table.win_rates[2]).all()


def test_entrants_that_nothing_tells_apart_share_a_rank(store, tmp_path):
    fill(store, "abc", [((0, 1), (5, 5)), ((0, 2), (9, 1)), ((1, 2), (9, 1))])
    assert [row.rank for row in arena.standings(tmp_path).rows] == [1, 1, 3]


def test_names_stay_text_in_every_output(store, tmp_path):
    names = ["=1+1", "[bold]x[/]", 'a,"b"', "'); DROP TABLE games; --"]
    fill(store, names, [((0, 1), (1, 0))])
    table, screen = arena.standings(tmp_path), io.StringIO()
    Console(file=screen, width=200).print(render(table))
    assert all(name in screen.getvalue() for name in names)
    assert {row["entrant"] for row in json.loads(table.to_json())} == set(names)
    assert {row["entrant"] for row in csv.DictReader(io.StringIO(table.to_csv()))} == {"'=1+1", *names[1:]}
