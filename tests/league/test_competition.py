"""An open ladder while it runs, with competitors on real sockets."""

import logging
import threading
import time
import urllib.request
from datetime import UTC, datetime, timedelta

import pytest

import arena
from arena import admin, client
from arena.league.audit import audit
from tests.support import agents
from tests.support.commands import wait_until
from tests.support.competition import competition
from tests.support.leagues import rows, write_league


class Gated:
    """A policy that holds its match up, without holding up the other competitors."""

    playing, release = threading.Event(), threading.Event()

    def __init__(self):
        self.playing.set()
        self.release.wait(30)

    def __call__(self, obs):
        return agents.hover(obs)


@pytest.fixture
def gated():
    Gated.playing.clear()
    Gated.release.clear()
    yield {"agent": Gated, "matches": 2}
    Gated.release.set()


def test_teams_are_entered_rotated_and_removed_while_it_runs_and_no_token_is_kept_or_logged(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "arena")
    with competition(tmp_path, tls=True) as league:
        first, second = league.enter("a", "b")
        assert f"--pin {first.pin}" in first.command
        thief, other = league.join(first), league.join(second)
        league.wait_for_more()

        fresh = admin.rotate_token(league.folder, "a", reason="it leaked")
        with pytest.raises(arena.ArenaError, match="replaced this token: it leaked"):
            thief.result(10)
        with pytest.raises(arena.ArenaError, match="does not know the token"):
            league.join(first).result(10)
        league.join(fresh)
        league.wait_for_more("a", 2)
        assert rows(arena.standings(league.folder))["a"].forfeits == 0

        admin.remove_entrant(league.folder, "b")
        with pytest.raises(arena.ArenaError, match="removed this entrant"):
            other.result(10)
        assert league.states() == {"a": "online", "b": "removed"}
    assert rows(arena.standings(league.folder))["b"].games > 0
    stored = (league.folder / "league.sqlite").read_bytes()
    assert not any(each.token in caplog.text or each.token.encode() in stored for each in (first, second, fresh))


def test_a_pause_holds_play_tells_the_competitors_and_outlasts_a_restart(tmp_path, caplog):
    with competition(tmp_path, top="games = 2\nlookahead = 1") as league:
        invitations = league.enter("a", "b")
        for invitation in invitations:
            league.join(invitation)
        league.wait_for_more()
        admin.pause(league.folder, "checking a complaint")
        wait_until(lambda: "The league is paused: checking a complaint" in caplog.text)
    played = len(league.matches())
    with competition(tmp_path, listen=invitations[0].address) as league:
        for invitation in invitations:
            league.join(invitation)
        wait_until(lambda: set(league.states().values()) == {"online"})
        time.sleep(0.5)
        assert len(league.matches()) == played
        admin.resume(league.folder, "dismissed")
        league.wait_for_more()


def test_an_assignment_that_is_dropped_is_a_forfeit_and_leaving_is_not(tmp_path, gated):
    clock = "games = 2\n[clock]\nready_seconds = 1.5\n[limits]\nmatches_per_entrant = 1"
    with competition(tmp_path, top=clock) as league:
        first, second, third = league.enter("steady", "polite", "dodger")
        league.join(first)
        polite = league.join(second, **gated)
        Gated.playing.wait(10)
        league.leave("polite")
        wait_until(lambda: league.states()["polite"] == "offline")
        Gated.release.set()
        assert [report.fault for report in polite.result(10)] == [""]

        Gated.playing.clear(), Gated.release.clear()
        dodger = league.join(third, **gated)
        Gated.playing.wait(10)
        dodger.cancel()
        league.wait_for_more("dodger")
    table = rows(arena.standings(league.folder))
    assert [(table[name].games, table[name].forfeits) for name in ("polite", "dodger")] == [(2, 0), (2, 2)]


def test_a_repeat_crasher_is_benched_until_it_brings_a_new_version_of_which_it_has_so_many_a_day(tmp_path, caplog):
    with competition(tmp_path, top="games = 2\n[limits]\nversions_per_day = 1") as league:
        first, second = league.enter("sound", "crasher")
        league.join(first), league.join(second, agents.crash)
        wait_until(lambda: league.states()["crasher"] == "benched")
        wait_until(lambda: "From the league: Benched until" in caplog.text)
        assert len(league.matches()) == 3

        league.join(second, version="mended")
        league.wait_for_more("crasher", 2)
        with pytest.raises(arena.ArenaError, match=r"limit of 1 changes of version a day.*'mended'"):
            league.join(second, version="third").result(10)
        league.wait_for_more("crasher")
    assert league.actions()[2:] == [("bench", "crasher"), ("version", "crasher")]
    versions = {row.version: row.retired for row in arena.standings(league.folder).rows if row.entrant == "crasher"}
    assert versions == {"1": True, "mended": False}


def test_one_that_stays_away_leaves_the_equilibrium_until_it_plays_again(tmp_path):
    with competition(tmp_path, 'format = "nash"\nabsent_hours = 0.0003') as league:
        first, second = league.enter("a", "b")
        league.join(first)
        gone = league.join(second)
        league.wait_for_more(matches=10)
        league.leave("b")
        gone.result(10)
        wait_until(lambda: league.states()["b"] == "absent")
        assert [(row.rank, row.absent) for row in arena.standings(league.folder).rows] == [(1, False), (None, True)]
        league.join(second)
        wait_until(lambda: league.actions()[-1] == ("return", "b"))
        assert not any(row.absent for row in arena.standings(league.folder).rows)


def test_a_ladder_ends_at_its_date_and_its_best_go_through(tmp_path):
    admin.add_entrant(tmp_path / "out", "absent")
    until = (datetime.now(UTC) + timedelta(seconds=5)).isoformat()
    stages = f'format = "nash"\nuntil = {until}\nbench_after = 0\n[[stage]]\nformat = "knockout"\ntop = 2'
    with competition(tmp_path, stages) as league:
        for invitation, agent in zip(league.enter("nan", "a", "b"), (agents.nan, *[agents.hover] * 2), strict=True):
            league.join(invitation, agent)
        table = league.league.result(60)
    assert [(row.rank, row.entrant) for row in table.rows[2:]] == [(3, "nan"), (None, "absent")]
    assert {each.name for each in league.matches()[-1].entrants} == {"a", "b"}
    assert league.matches()[-1].reason.startswith("final")


def test_competitors_practise_and_fetch_results_and_prometheus_sees_it(tmp_path, caplog):
    caplog.set_level(logging.INFO, "arena")
    with competition(tmp_path, metrics="127.0.0.1:0") as league:
        first, second = league.enter("a", "b")
        access = {"token": first.token}
        assert client.practice(first.address, agents.hover, "house:pro", **access).opponent == "house:pro"
        for stranger in (f"{agents.AGENTS}:hover", "os:system", "house:../pro", "house:x.onnx"):
            with pytest.raises(arena.ArenaError, match="house agent"):
                client.practice(first.address, agents.hover, stranger, **access)
        assert league.matches() == []

        players = league.join(first), league.join(second, agents.nan)
        wait_until(lambda: league.states()["b"] == "benched")
        admin.void(league.folder, [2], "a test")
        assert [row["forfeits"] for row in client.fetch_standings(first.address, **access)] == [0, 4]
        assert [match["void"] for match in client.fetch_matches(first.address, **access)] == [False, True, False]
        [file] = client.fetch_replays(first.address, tmp_path / "fetched", [3], **access)
        assert file.read_bytes() == (league.folder / "replays" / "000003.replay").read_bytes()

        url = next(line for line in caplog.messages if line.startswith("Metrics at")).split()[-1]
        page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read().decode()
        for line in ("matches_total 3.0", "entrants_online 2.0", 'forfeits_total{reason="non_finite_action"} 6.0'):
            assert f"arena_{line}\n" in page
        assert not any(each.done() for each in players)


def test_a_drain_finishes_the_match_in_play_and_starts_no_other(tmp_path, gated, caplog):
    caplog.set_level(logging.INFO, "arena")
    drain = threading.Event()
    with competition(tmp_path, top="games = 2\n[limits]\nmatches_per_entrant = 1", drain=drain) as league:
        first, second = league.enter("a", "b")
        league.join(first), league.join(second, **gated)
        Gated.playing.wait(10)
        drain.set()
        wait_until(lambda: "Stopping once" in caplog.text)
        assert not league.league.done()
        Gated.release.set()
        table = league.league.result(30)
    assert (table.matches, [row.forfeits for row in table.rows]) == (1, [0, 0])


def test_a_second_server_is_refused_on_the_same_folder_or_port(tmp_path):
    with competition(tmp_path) as league:
        [invitation] = league.enter("a")
        with pytest.raises(arena.ArenaError, match="running there already"):
            arena.run_league(tmp_path / "league.toml", league.folder)
        with pytest.raises(arena.ArenaError, match="port is in use"):
            arena.run_league(tmp_path / "league.toml", tmp_path / "other", listen=invitation.address)


def test_a_budget_prunes_the_oldest_replays_and_no_result(tmp_path):
    entrants, rounds = {"a": "house:idle", "b": "house:rookie"}, 'format = "round_robin"\nrounds = {}'
    whole = arena.run_league(write_league(tmp_path, entrants, rounds.format(6)), tmp_path / "out")
    sizes = [file.stat().st_size for file in sorted((tmp_path / "out" / "replays").iterdir())]
    top = f"seed = 1\ngames = 4\n[limits]\nreplay_gigabytes = {(sum(sizes[-3:]) + 1) / 1e9}"
    assert (
        arena.run_league(write_league(tmp_path, entrants, rounds.format(6), top), tmp_path / "out").rows == whole.rows
    )
    assert [each.has_replay for each in admin.matches(tmp_path / "out")] == [False] * 3 + [True] * 3

    assert arena.run_league(write_league(tmp_path, entrants, rounds.format(12), top), tmp_path / "out").matches == 12
    files = list((tmp_path / "out" / "replays").iterdir())
    assert 0 < sum(file.stat().st_size for file in files) <= sum(sizes[-3:]) + 1
    assert list(audit(tmp_path / "out")) == [(4, None)] * len(files)
