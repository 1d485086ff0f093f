"""Leagues on a real cluster of two nodes. They run as `arena` commands, which keeps Ray out of this process."""

import json
import os
import re
import signal
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import arena
from arena import admin
from arena.league.live import Broadcasts
from tests.admin.test_models import save_model
from tests.league.test_run import log_of, recorded, verifies
from tests.support.cluster import RayCluster, keeps_to_loopback, kill, sockets
from tests.support.commands import ARENA, arena_cli, wait_until
from tests.support.leagues import agent, rows, write_league

TEAM = """
import os, pathlib, time
import numpy as np
from parts.flight import fly

HERE, WITNESS = pathlib.Path(__file__).parent, pathlib.Path(os.environ["WITNESS"])
DOOMED, STUCK = "DOOMED" in os.environ, WITNESS.parent / "stuck"

class Team:
    def __init__(self):
        trim = HERE / "trims" / f"{2 + 1}.csv"  # a name that no reading of the source would find
        self.trim = np.loadtxt(trim) if trim.exists() else 0

    def __call__(self, obs):
        if obs.tick[0] == 60:
            with WITNESS.open("a") as file:
                print(HERE, file=file)
            if DOOMED:
                STUCK.touch()
            # The other node waits too, which leaves the doomed one a match with this team.
            while DOOMED or (HERE.is_relative_to(WITNESS.parent / "ray") and not STUCK.exists()):
                time.sleep(0.05)
        return fly(obs) + self.trim

def late_reader(obs):
    if obs.tick[0] == 9:
        (HERE / f"{'notes'}.txt").read_text()
    return fly(obs)

def homesick(obs):
    return fly(obs) + 0.1 * ("AT_HOME" in os.environ)
"""


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory() as folder:  # short, since Ray puts sockets in it
        cluster = RayCluster(Path(folder), WITNESS=f"{folder}/witness")
        try:
            yield cluster
        finally:
            cluster.close()


@pytest.fixture
def project(tmp_path, tmp_path_factory):
    (tmp_path / "parts").mkdir()
    (tmp_path / "team.py").write_text(TEAM)
    (tmp_path / "notes.txt").touch()
    (tmp_path / "parts" / "flight.py").write_text(
        "import numpy as np\n"
        "def fly(obs):\n    return np.random.normal((0.242, 0, 0, 0), 0.05, (len(obs), *obs.spec.action_shape))"
    )
    (tmp_path / "trims").symlink_to(tmp_path_factory.mktemp("elsewhere"))
    np.savetxt(tmp_path / "trims" / "3.csv", [0.01, 0, 0, 0])
    return tmp_path


@contextmanager
def running(file, cluster, *options):
    log = file.with_suffix(".log")
    command = [*ARENA, "run", file, "--out", "out", "--ray", cluster.address, *options]
    environment = os.environ | cluster.environment
    with log.open("w") as errors:
        league = subprocess.Popen(command, cwd=file.parent, env=environment, stderr=errors)
    try:
        yield league, log.read_text
    finally:
        league.kill()
        league.wait()
        print(log.read_text())


def test_a_seeded_league_that_loses_a_node_ends_as_it_does_on_one_worker(cluster, project, monkeypatch):
    save_model(project / "model.onnx", save_as_external_data=True, size_threshold=0)
    entrants = {"team": "team.py:Team", "reader": "team.py:late_reader", "model": "model.onnx", "pro": "house:pro"}
    entrants |= {"twin": "team:Team", "homesick": "team.py:homesick", "die": agent("die")}
    file = write_league(project, entrants, 'format = "nash"\nmatches = 20')
    monkeypatch.setenv("AT_HOME", "1")
    doomed = cluster.add_node(DOOMED="1")
    with running(file, cluster) as (league, log):
        wait_until(lambda: (cluster.folder / "stuck").exists() or league.poll() is not None)
        wait_until(lambda: any(len(each.game(0).poses["ball_position"]) > 50 for each in live(project) if each.game(0)))
        assert all(map(keeps_to_loopback, [league, cluster.process]))
        kill(doomed)
        assert league.wait(120) == 0
    assert "is played again" in log()
    assert set(re.findall(r"(\w+) plays on this machine from now on", log())) == {"reader", "homesick", "die"}
    places = set((cluster.folder / "witness").read_text().split())
    assert any(Path(place).is_relative_to(cluster.folder) for place in places)
    assert not list(cluster.folder.rglob("arena-*"))

    monkeypatch.setenv("WITNESS", str(project / "witness"))
    alone = arena.run_league(file, project / "alone", workers=1)
    assert log_of(project / "out") == log_of(project / "alone")
    assert arena.standings(project / "out").rows == alone.rows
    assert {name for name, row in rows(alone).items() if row.forfeits} == {"die"}
    replays = [{each.name: each.read_bytes() for each in project.glob(f"{out}/replays/*")} for out in ("out", "alone")]
    assert replays[0] == replays[1]


def live(project):
    return Broadcasts(project / "out").matches()


def test_connected_teams_play_at_hosts_over_tls_and_lose_nothing_with_one(cluster, project):
    file = write_league(project, {"a": None, "b": None, "own": agent("hover")}, 'format = "nash"', top="games = 2")
    out = project / "out"
    with running(file, cluster, "--listen", "127.0.0.1:0", "--tls") as (league, log), ThreadPoolExecutor() as threads:
        port = int(wait_until(lambda: re.search(r"A match host is at 127.0.0.1:(\d+)", log()))[1])
        invitations = [admin.rotate_token(out, name) for name in "ab"]
        access = [
            (each.address, {"ARENA_TOKEN": each.token, "ARENA_PIN": each.pin}) for each in invitations if each.pin
        ]
        teams = [threads.submit(connect, *each, project / "leave") for each in access]
        try:
            save_model(project / "models" / "model.onnx", save_as_external_data=True, size_threshold=0)
            admin.import_models(out, project / "models")
            wait_until(lambda: all(admin.matches(out, name) for name in ("a", "b", "model")))
            plain = arena_cli("connect", f"127.0.0.1:{port}", "house:idle", env={"ARENA_TOKEN": "x"})
            assert "uses TLS" in plain.stderr

            def busy_host():
                return [each.pid for each in sockets(cluster.head) if each.laddr.port == port and each.raddr]

            os.kill(wait_until(busy_host)[0], signal.SIGKILL)
            wait_until(lambda: log().count("A match host is at") == 2)
            matches = recorded(out)
            wait_until(lambda: recorded(out) >= matches + 3)
            league.terminate()
            assert league.wait(60) == 0
        finally:
            (project / "leave").touch()
    assert "is lost" in log()
    assert "plays on this machine" not in log()
    played = admin.matches(out)
    assert not any(any(match.forfeits) for match in played)
    told = [int(number) for team in teams for number in re.findall(r"Match (\d+) against", team.result())]
    seated = [match.number for match in played for each in match.entrants if each.name in ("a", "b")]
    assert len(set(seated) - set(told)) <= 1  # the host may have died before it could tell a recorded result
    assert set(told) <= set(seated)
    assert verifies(out)


def connect(address, environment, leave):
    with tempfile.TemporaryFile("w+") as log:
        team = subprocess.Popen([*ARENA, "connect", address, agent("hover")], env=os.environ | environment, stderr=log)
        try:
            wait_until(leave.exists, 240)
        finally:
            team.kill()
            team.wait()
        log.seek(0)
        return log.read()


def test_a_local_cluster_gives_the_verdict_of_this_machine_and_leaves_nothing_behind(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))}
    options = "gate", "volleyball", "house:pro", agent("jittery"), "--seed", 1, "--json"
    verdict = arena_cli(*options, "--ray", "local", env=home)
    assert "The Ray cluster has" in verdict.stderr
    here = arena.gate("volleyball", "house:pro", agent("jittery"), seed=1, workers=0)
    assert (json.loads(verdict.stdout)["low"], verdict.returncode) == (here.low, 0)
    assert not (tmp_path / ".ray").exists()


@pytest.mark.parametrize(
    ("address", "message"),
    [("ray://127.0.0.1:1", "Ray Client"), ("head", "not an address"), ("127.0.0.1:{}", "Cannot reach")],
)
def test_a_cluster_that_cannot_be_used_is_refused_at_once(tmp_path, address, message):
    file = write_league(tmp_path, {"a": "house:idle", "b": "house:pro"})
    with socket.socket() as deaf, pytest.raises(arena.ArenaError, match=message):  # noqa: PT012
        deaf.bind(("127.0.0.1", 0))
        arena.run_league(file, ray=address.format(deaf.getsockname()[1]))


def test_an_agent_that_hangs_on_a_node_forfeits_and_the_league_goes_on(cluster, tmp_path):
    entrants = {"silent": agent("silent"), "idle": "house:idle"}
    with running(write_league(tmp_path, entrants, top="games = 2\nhang_seconds = 1.5"), cluster) as (league, log):
        assert league.wait(60) == 0
    assert "silent forfeited 2 games by timeout" in log()
    assert "this machine" not in log()
