"""Gauntlets and tournaments as stages of a league."""

import time
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

import arena
from arena import admin
from arena.league.formats import Attendance, parse_stage
from arena.league.log import Draw, Pairing
from arena.league.schedule import Schedule
from arena.league.store import Store
from arena.league.teams import Teams
from arena.league.versions import change_version
from tests.league.test_run import log_of, verifies
from tests.league.test_schedule import field, pairs, play_out
from tests.support import agents
from tests.support.commands import wait_until
from tests.support.competition import competition
from tests.support.leagues import agent, rows, write_league
from tests.support.results import remote_league


def test_a_gauntlet_pairs_each_entrant_with_the_opponents_alone_and_replays_what_is_void():
    stages = [parse_stage({"format": "gauntlet", "opponents": ["0", "3"], "rounds": 2})]
    log = play_out(Schedule(stages, [], [], seed=1), field(5), at_once=3)
    assert pairs(log) == dict.fromkeys([(0, 1), (0, 2), (0, 4), (1, 3), (2, 3), (3, 4)], 2)
    resumed = Schedule(stages, [replace(log[0], void=True, counts=False), *log[1:]], [], seed=1)
    assert resumed.awaited(0, Attendance(field(5), ())) == set(log[0].pairing.seats)
    [again] = play_out(resumed, field(5))
    assert (again.pairing.number, pairs([again])) == (13, pairs(log[:1]))


@pytest.mark.parametrize("format", ["swiss", "knockout", "double_knockout"])
@pytest.mark.parametrize("count", [2, 3, 7, 12])
def test_neither_concurrency_nor_a_crash_changes_a_seeded_tournament(format, count):
    def schedule(log=(), unplayed=()):
        draws = {0: Draw(tuple(map(str, range(count))), {})}
        return Schedule([parse_stage({"format": format})], log, unplayed, seed=7, lag=4, draws=draws)

    whole = schedule()
    expected = play_out(whole, field(count))
    assert whole.remaining(0, Attendance(field(count), ())) == 0
    for seed in range(5):
        rng, unplayed = np.random.default_rng(seed), []
        stop = rng.integers(len(expected))
        before = play_out(schedule(), field(count), at_once=6, rng=rng, stop_after=stop, playing=unplayed)
        after = play_out(schedule(before, unplayed), field(count), at_once=3, rng=rng, playing=unplayed)
        assert sorted(before + after, key=lambda match: match.pairing.number) == expected


def test_stages_chain_and_a_voided_final_is_played_again(tmp_path):
    entrants = {"idle": "house:idle", "hover": agent("hover"), "rookie": "house:rookie", "pro": "house:pro"}
    stages = 'format = "swiss"\nrounds = 3\n[[stage]]\nformat = "double_knockout"\ntop = 2'
    file = write_league(tmp_path, entrants, stages, "seed = 1\ngames = 8")
    table = arena.run_league(file, workers=2)
    assert [(row.rank, row.entrant, row.points) for row in table.rows[:2]] == [(1, "pro", 3), (2, "rookie", 2)]
    final = admin.matches(file)[-1]
    assert (final.number, final.stage, final.reason) == (8, 2, "grand final")

    admin.void(file, [1, 8], "a test")
    assert arena.run_league(file).rows[0].entrant == "pro"
    assert [(each.number, each.reason) for each in admin.matches(file)[8:]] == [(9, "grand final")]
    file.write_text(file.read_text().replace("top = 2", "top = 4"))
    with pytest.raises(arena.ArenaError, match=r"'top' in \[\[stage\]\] 2 was 2 and is now 4"):
        arena.run_league(file)


def test_a_knockout_waits_for_its_deadline_and_the_absent_forfeit(tmp_path):
    with competition(tmp_path, 'format = "knockout"\nno_show_minutes = 0.03', paused=True) as league:
        _, _, late, keen, _ = league.enter("absent", "gone", "late", "keen", "missing")
        reports = league.join(keen)
        wait_until(lambda: league.states()["keen"] == "online")
        league.join(late, agents.crash)
        wait_until(lambda: league.states()["late"] == "online")
        admin.resume(league.folder)
        table = league.league.result(60)
    assert [(row.rank, row.entrant) for row in table.rows[:2]] == [(1, "keen"), (2, "late")]
    assert [rows(table)[name].forfeits for name in ("absent", "gone", "missing", "keen")] == [2, 2, 2, 0]
    assert [report.opponent for report in reports.result(10)] == ["late"]
    assert len(log_of(league.folder)) == 4
    assert verifies(league.folder)


def test_a_round_robin_takes_no_new_version_from_a_team_that_has_begun_it(tmp_path):
    with competition(tmp_path, 'format = "round_robin"', paused=True) as league:
        first, second, third = league.enter("a", "b", "c")
        admin.resume(league.folder)
        league.join(first), league.join(second)
        wait_until(league.matches)
        with pytest.raises(arena.ArenaError, match="before this stage is over"):
            league.join(first, version="2").result(10)
        league.join(third)
        assert league.league.result(60).matches == 3


def test_a_version_is_fixed_from_a_teams_first_pairing_in_a_stage_that_a_new_one_would_play_again(tmp_path):
    with remote_league(tmp_path, "ab", 'format = "round_robin"') as store:
        store.book(Pairing(1, 0, (0, 1), "round 1"))
        assert "before this stage is over" in change_version(store, store.entrants()[0], "2", 5, 0, datetime.now(UTC))
    gauntlet = {"format": "gauntlet", "opponents": ["a"]}
    stages = gauntlet, gauntlet | {"until": "2030-01-01"}, {"format": "swiss"}
    assert [parse_stage(each).fixes_versions for each in stages] == [True, False, False]


def test_while_the_final_is_awaited_a_void_reopens_the_round_robin_and_a_restart_does_not(tmp_path, caplog):
    caplog.set_level("INFO", "arena")
    stages = 'format = "round_robin"\n[[stage]]\nformat = "knockout"\nstarts = 2999-01-01'

    def has_reached_the_final(league):
        with Store(league.folder) as store:
            return store.stage_reached() == 1

    with competition(tmp_path, stages) as league:
        first, second = league.enter("a", "b")
        league.join(first), league.join(second)
        wait_until(lambda: has_reached_the_final(league))
        admin.void(league.folder, [1], "the hall lost power")
        wait_until(lambda: len(league.matches()) == 2 and has_reached_the_final(league))
        league.join(second, version="2")
        wait_until(lambda: "This version retires 1" in caplog.text)
    with competition(tmp_path, stages, listen=first.address) as league:
        league.join(first), league.join(second, version="2")
        wait_until(lambda: set(league.states().values()) == {"online"})
        assert has_reached_the_final(league)
    assert len(league.matches()) == 2


def test_a_no_show_deadline_runs_on_across_restarts(tmp_path):
    def waited(league):
        with Store(league.folder) as store:
            return Teams(store).find("a").presence.awaited_seconds

    stage, entrants = 'format = "knockout"', dict.fromkeys("ab")
    with competition(tmp_path, stage, entrants=entrants) as league:
        time.sleep(1.2)
    before = waited(league)
    with competition(tmp_path, stage, entrants=entrants) as league:
        time.sleep(0.6)
    assert 0 < before < waited(league)
