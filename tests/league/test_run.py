"""Whole leagues, with real workers, processes and sockets."""

import logging
import shlex
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

import arena
from arena.league.audit import audit
from tests.support import agents
from tests.support.commands import ARENA, arena_cli, wait_until
from tests.support.leagues import agent, command, rows, write_league

HOUSE = {name: f"house:{name}" for name in ("pro", "rookie", "idle", "lobber")}
FAULTY = {
    "silent": "timeout",
    "crash": "crash",
    "die": "crash",
    "nan": "non_finite_action",
    "wrong_shape": "malformed_action",
}


def query(folder, sql):
    with closing(sqlite3.connect(folder / "league.sqlite")) as database, database:
        return database.execute(sql).fetchall()


def recorded(folder):
    with suppress(arena.ArenaError):
        return arena.standings(folder).matches
    return 0


def log_of(folder):
    return query(folder, "SELECT number, entrant0, entrant1, digest FROM matches ORDER BY number")


def address_in(caplog):
    return wait_until(lambda: [line for line in caplog.messages if "Listening" in line])[0].split()[-1]


def verifies(folder):
    return not any(finding.failure for finding in audit(folder))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    file = write_league(folder, HOUSE, 'format = "nash"\nmatches = 60')
    return file, folder / "out", arena.run_league(file, folder / "out", workers=1)


def test_a_nash_league_ranks_everyone_and_archives_every_match(finished):
    _, out, table = finished
    assert (table.matches, table.rows[-1].entrant) == (60, "idle")
    assert not any(row.provisional for row in table.rows)
    assert sum(row.nash_weight for row in table.rows) == pytest.approx(1)
    assert list(audit(out)) == [(4, None)] * 60
    assert len({digest for *_, digest in log_of(out)}) == 60
    assert {path.name for path in out.iterdir()} == {".lock", "league.sqlite", "replays"}


def test_kills_interrupts_and_more_workers_change_nothing_in_a_seeded_league(finished, tmp_path):
    file, reference, table = finished
    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        before = recorded(tmp_path)
        with subprocess.Popen(
            [*ARENA, "run", file, "--out", tmp_path, "--workers", "3"], stderr=subprocess.PIPE
        ) as run:
            wait_until(lambda before=before: recorded(tmp_path) > before)
            run.send_signal(stop)
            error = run.communicate()[1]
        assert b"Traceback" not in error, error.decode()
        assert stop == signal.SIGKILL or b"resumes" in error
        assert run.returncode == {signal.SIGKILL: -9, signal.SIGTERM: 0}.get(stop, 130)
    assert recorded(tmp_path) < 60
    assert arena.run_league(file, tmp_path, workers=2).rows == table.rows
    assert log_of(tmp_path) == log_of(reference)
    assert len(list((tmp_path / "replays").iterdir())) == 60
    assert verifies(tmp_path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda out: (out / "replays" / "000002.replay").unlink(), "No such file"),
        (lambda out: shutil.copy(out / "replays" / "000001.replay", out / "replays" / "000002.replay"), "differs"),
        (lambda out: query(out, "UPDATE matches SET wins0 = wins0 + 1 WHERE number = 2"), "in the score"),
        (lambda out: query(out, "UPDATE games SET winner = 3 WHERE match = 2 AND game = 1"), "in the games"),
    ],
)
def test_verifying_a_folder_holds_the_log_against_the_replays(finished, tmp_path, damage, message):
    out = shutil.copytree(finished[1], tmp_path / "out")
    query(out, "DELETE FROM matches WHERE number > 3")
    damage(out)
    [failure] = [finding.failure for finding in audit(out) if finding.failure]
    assert "000002.replay" in failure
    assert message in failure


@pytest.mark.parametrize("host", [agent, command], ids=["in workers", "over gRPC"])
def test_each_faulty_agent_loses_with_its_reason_and_the_league_goes_on(tmp_path, host, caplog):
    entrants = {"sound": agent("hover")} | {name: host(name) for name in FAULTY}
    top = "games = 4\nhang_seconds = 2\n[clock]\ntick_seconds = 1\nbank_seconds = 1"
    table = arena.run_league(write_league(tmp_path, entrants, top=top), tmp_path, workers=3)
    assert table.matches == 15
    assert (table.rows[0].entrant, table.rows[0].wins, table.rows[0].forfeits) == ("sound", 20, 0)
    losses = """SELECT DISTINCT name, ending FROM games JOIN matches ON match = number
        JOIN entrants ON id = max(entrant0, entrant1) WHERE min(entrant0, entrant1) = 0"""
    assert sorted(query(tmp_path, losses)) == sorted(FAULTY.items())
    assert "crash forfeited 4 games by crash: RuntimeError: a bug in the policy" in caplog.text
    assert verifies(tmp_path)


def test_a_worker_that_hangs_in_a_connected_match_forfeits_too(tmp_path):
    entrants = {"silent": agent("silent"), "sound": command("hover")}
    file = write_league(tmp_path, entrants, 'format = "round_robin"\nrounds = 2', "games = 4\nhang_seconds = 1")
    assert rows(arena.run_league(file, tmp_path))["sound"].wins == 8
    assert query(tmp_path, "SELECT DISTINCT ending FROM games") == [("timeout",)]


def test_a_remote_competitor_joins_with_its_token_and_cannot_know_the_seeds(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    file = write_league(tmp_path, {"house": agent("hover"), "../guests": None}, 'format = "round_robin"\nrounds = 2')
    seeds = []
    for out in (tmp_path / "first", tmp_path / "second"):
        caplog.clear()
        with ThreadPoolExecutor() as threads:
            league = threads.submit(arena.run_league, file, out, listen="127.0.0.1:0")
            address = address_in(caplog)
            [token_file] = (out / "tokens").iterdir()
            token = token_file.read_text()
            reports = arena.connect(address, agents.jittery, token=token, version="v1")
        guests = rows(league.result())["../guests"]
        assert (guests.version, guests.wins, len(reports)) == ("v1", sum(report.wins for report in reports), 2)
        assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
        assert token.strip() not in caplog.text
        seeds.append(arena.read_replay(out / "replays" / "000001.replay").game(0).seed)
    assert seeds[0] != seeds[1]


def test_a_nash_stage_goes_on_without_the_absent_and_a_round_robin_waits_for_them(tmp_path):
    names = [f"Московский государственный университет, команда {number}" for number in (1, 2)]
    entrants = {"a": agent("hover"), "b": agent("hover")} | dict.fromkeys(names)
    stages = 'format = "nash"\nmatches = 2\n[[stage]]\nformat = "round_robin"'

    def give_up(progress):
        if progress.waiting_for:
            raise arena.ArenaError(progress)

    file = write_league(tmp_path, entrants, stages, "games = 2\n[clock]\nready_seconds = 0.1")
    with pytest.raises(arena.ArenaError) as stop:
        arena.run_league(file, tmp_path, listen="127.0.0.1:0", progress=give_up)
    assert stop.value.args == ((3, 8, tuple(names)),)
    assert len({path.read_text() for path in (tmp_path / "tokens").iterdir()}) == 2


@pytest.mark.parametrize(
    ("script", "ending"), [("test -e lock && exit 1; touch lock; exec {}", "crash"), ("{}; sleep 600", "disconnected")]
)
def test_a_command_that_cannot_restart_or_that_lingers_does_not_hold_the_league_up(tmp_path, script, ending):
    entrants = {"sound": agent("hover"), "flaky": ["sh", "-c", script.format(shlex.join(command("die")))]}
    clock = "games = 4\n[clock]\nbank_seconds = 0.5"
    table = arena.run_league(write_league(tmp_path, entrants, 'format = "round_robin"\nrounds = 2', clock), tmp_path)
    assert rows(table)["flaky"].forfeits == 8
    assert query(tmp_path, "SELECT DISTINCT ending FROM games") == [(ending,)]


def test_a_new_version_may_join_in_the_middle_of_the_old_ones_match(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    file = write_league(tmp_path, {"house": agent("hover"), "guests": None}, 'format = "nash"\nmatches = 3')
    with ThreadPoolExecutor() as threads:
        league = threads.submit(arena.run_league, file, tmp_path, listen="127.0.0.1:0")
        address, token = address_in(caplog), (tmp_path / "tokens" / "guests.token").read_text()

        def outgoing(obs):
            if obs.tick[0] == 3:
                threads.submit(arena.connect, address, agents.hover, token=token, version="new")
                wait_until(lambda: "joined with version new" in caplog.text)
            return agents.hover(obs)

        with pytest.raises(arena.ArenaError, match="joined again from elsewhere"):
            arena.connect(address, outgoing, token=token, version="old")
    guests = {
        row.version: (row.matches, row.forfeits, row.retired) for row in league.result().rows if row.entrant == "guests"
    }
    assert guests == {"old": (1, 0, True), "new": (2, 0, False)}


def test_a_competitor_outlives_a_restart_of_the_server_and_keeps_its_token(tmp_path):
    file = write_league(tmp_path, {"house": agent("hover"), "guests": None}, 'format = "nash"\nmatches = 30')
    run = [*ARENA, "run", file, "--out", tmp_path, "--listen"]
    with subprocess.Popen([*run, "127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as first:
        address = next(line for line in first.stderr if "Listening" in line).split()[-1]
        token = (tmp_path / "tokens" / "guests.token").read_text()
        shutil.rmtree(tmp_path / "tokens")
        with ThreadPoolExecutor() as threads:
            client = threads.submit(arena_cli, "connect", address, agent("hover"), env={"ARENA_TOKEN": token})
            wait_until(lambda: recorded(tmp_path))
            assert "running there already" in arena_cli("run", file, "--out", tmp_path).stderr
            first.kill()
            first.wait()
            table = arena.run_league(file, tmp_path, listen=address)
    assert (table.matches, rows(table)["guests"].forfeits) == (30, 0)
    assert client.result().returncode == 0
    assert "The league has ended." in client.result().stderr


def test_stages_follow_each_other_and_an_edited_agent_is_a_new_version(tmp_path):
    source = tmp_path / "team.py"
    shutil.copy(agents.AGENTS, source)
    stages = 'format = "round_robin"\n[[stage]]\nformat = "nash"\nmatches = 2'
    file = write_league(tmp_path, {"a": agent("hover"), "b": agent("jittery"), "team": "team.py:hover"}, stages)
    first = arena.run_league(file)
    assert query(tmp_path / "runs" / "league", "SELECT stage FROM matches ORDER BY number") == [(0,)] * 3 + [(1,)] * 2
    assert arena.run_league(file).rows == first.rows

    source.write_text(source.read_text() + "# retrained\n")
    old, new = sorted(
        (row for row in arena.run_league(file).rows if row.entrant == "team"), key=lambda row: not row.retired
    )
    assert (old.retired, old.games, new.retired, new.matches) == (True, rows(first)["team"].games, False, 2)


def test_what_an_agent_keeps_in_globals_does_not_outlast_a_match(tmp_path):
    (tmp_path / "team.py").write_text(
        "import numpy as np\nrng = np.random.default_rng(0)\n"
        "def policy(obs):\n    return rng.normal(0.2, 0.1, (len(obs), 3, 4))\n"
    )
    file = write_league(tmp_path, {"a": "team.py:policy", "b": agent("hover")}, 'format = "round_robin"\nrounds = 6')
    for workers in (1, 3):
        arena.run_league(file, tmp_path / str(workers), workers=workers)
    assert log_of(tmp_path / "1") == log_of(tmp_path / "3")


def test_a_folder_does_not_mix_results_from_other_settings(finished, tmp_path):
    file, out, _ = finished
    (tmp_path / "edited.toml").write_text(file.read_text() + "[settings]\nteam_size = 1\n")
    with pytest.raises(arena.ArenaError, match="the setting 'team_size' was 3 and is now 1"):
        arena.run_league(tmp_path / "edited.toml", out)
    inserted = '[[stage]]\nformat = "round_robin"\n[[stage]]'
    (tmp_path / "edited.toml").write_text(file.read_text().replace("[[stage]]", inserted))
    with pytest.raises(arena.ArenaError, match="1 was 'nash' and is now 'round_robin'"):
        arena.run_league(tmp_path / "edited.toml", out)


@pytest.mark.parametrize(
    ("plays", "message"),
    [
        (
            "house:proo",
            "Entrant 'typo': There is no house agent 'proo' in volleyball with these settings. Did you mean 'pro'",
        ),
        ("absent.py:policy", "Entrant 'typo': Cannot load absent.py:policy"),
        (["no-such-program"], "Cannot run the command of entrant 'typo'"),
        ([sys.executable, "-c", "exit(5)"], "'typo' did not join the league: it exited with status 5"),
        ([sys.executable, "-c", "import time; time.sleep(600)"], "was still not ready after 1 s"),
    ],
)
def test_an_entrant_that_cannot_start_stops_the_league_before_any_match(tmp_path, plays, message):
    entrants = {"a": agent("hover"), "b": agent("hover"), "typo": plays}
    with pytest.raises(arena.ArenaError, match=message):
        arena.run_league(write_league(tmp_path, entrants, top="[clock]\nready_seconds = 1"), tmp_path)
    assert recorded(tmp_path) == 0
