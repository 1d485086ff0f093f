"""The Node starter kit, which knows only the proto files, competes in real leagues."""

import hashlib
import json
import os
import re
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import pytest

import arena
from arena.league.audit import audit
from tests.support.commands import ARENA, ROOT, wait_until

KIT = ROOT / "agents" / "starter-node"
GAMES = 4

# The kit's own policy, after `{on_tick}`. It prints what it saw as the last line of the output.
WATCHED_POLICY = """
import {{ subscribe }} from "node:diagnostics_channel";
import {{ createPolicy as createStarter }} from "{starter}";

const sockets = [];
const seen = {{ ticks: [], sockets: 0 }};
// gRPC dials plain sockets. An encrypted one only fetches the certificate.
subscribe("net.client.socket", ({{ socket }}) => socket.encrypted || (seen.sockets = sockets.push(socket)));
process.on("exit", () => console.log(JSON.stringify(seen)));
const pressCtrlC = () => process.kill(process.pid, "SIGINT");
const cut = () => sockets.at(-1).end();

export function createPolicy(match) {{
  const starter = createStarter(match);
  return (games) => {{
    const [{{ tick, fields, images }}] = games;
    seen.ticks.push(tick);
    {on_tick}
    return starter(games);
  }};
}}
"""


class League(NamedTuple):
    address: str
    pin: str
    token: str
    out: os.PathLike
    server: subprocess.Popen


@contextmanager
def running_league(folder, top, stage):
    file, out, log = folder / "league.toml", folder / "out", folder / "log"
    entrants = '[[entrant]]\nname = "idle"\nagent = "house:idle"\n[[entrant]]\nname = "node"'
    file.write_text(f'name = "Test"\ngames = {GAMES}\n{top}\n[[stage]]\n{stage}\n{entrants}\n')
    command = [*ARENA, "run", file, "--out", out, "--listen", "127.0.0.1:0", "--tls", "--workers", "1"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_until(lambda: "--pin" in log.read_text() or server.poll() is not None)
            found = re.search(r"Listening on (\S+).*--pin (\S+)", log.read_text(), re.DOTALL)
            assert found, log.read_text()
            yield League(*found.groups(), (out / "tokens" / "node.token").read_text(), out, server)
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """It outlasts the tests, so each of them has to leave."""
    folder = tmp_path_factory.mktemp("node")
    with running_league(folder, 'scenario = "volleyball"', 'format = "nash"\nmatches = 99') as running:
        yield running


def compete(league, *arguments):
    assert (KIT / "node_modules").exists(), "Run `make test`, or `npm ci` in agents/starter-node."
    command = ["node", KIT / "main.js", league.address, "--pin", league.pin, *arguments]
    environment = os.environ | {"ARENA_TOKEN": league.token}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def compete_watched(league, folder, on_tick):
    policy = folder / "policy.mjs"
    policy.write_text(WATCHED_POLICY.format(starter=(KIT / "policy.js").as_uri(), on_tick=on_tick))
    run = compete(league, "--policy", policy)
    assert run.returncode == 0, run.stderr
    *results, seen = run.stdout.splitlines()
    version = hashlib.sha256(policy.read_bytes()).hexdigest()[:12]
    [row] = [row for row in arena.standings(league.out).rows if row.version == version]
    return row, results, json.loads(seen)


def verifies(league):
    findings = list(audit(league.out))
    return findings and not any(finding.failure for finding in findings)


def test_the_starter_beats_idle_across_two_cuts_and_a_ctrl_c_and_sees_each_tick_once(league, tmp_path):
    on_tick = "if (tick === 10 || tick === 40) cut(); if (tick === 10) pressCtrlC();"
    row, [result], seen = compete_watched(league, tmp_path, on_tick)
    assert (row.matches, row.forfeits, row.wins) == (1, 0, GAMES)
    assert f"against idle: won {GAMES}, drew 0, lost 0." in result
    assert seen == {"sockets": 3, "ticks": list(range(len(seen["ticks"])))}
    assert verifies(league)


@pytest.mark.parametrize(("bug", "fault"), [("throw new Error('a bug');", "crash"), ("return [];", "malformed_action")])
def test_a_faulty_policy_resigns_and_says_why(league, tmp_path, bug, fault):
    row, [result], _ = compete_watched(league, tmp_path, f"if (tick === 0) pressCtrlC(); if (tick === 20) {bug}")
    assert row.forfeits == GAMES
    assert f"Forfeited by {fault}" in result


@pytest.mark.parametrize(
    ("wrong", "message"), [({"pin": "sha256:" + "0" * 64}, "not the one pinned"), ({"token": "x"}, "UNAUTHENTICATED")]
)
def test_a_wrong_pin_or_token_is_one_line_and_a_failure(league, wrong, message):
    run = compete(league._replace(**wrong))
    [line] = run.stderr.splitlines()
    assert (run.returncode, message in line) == (1, True)


def test_a_camera_race_shows_pictures_and_the_client_ends_with_the_league(tmp_path):
    top = 'scenario = "racing"\n[settings]\ncamera = true\nimage_width = 64\ntrack = "straight_1"\ntime_limit = 2'
    on_tick = """
        seen.shape = Object.values(images)[0].shape;
        seen.bytes = games.map((game) => Object.values(game.images)[0].data.length);
        seen.shades = new Set(Object.values(images)[0].data).size;
        seen.acceleration = fields.acceleration;
    """
    with running_league(tmp_path, top, 'format = "round_robin"') as league:
        row, [_], seen = compete_watched(league, tmp_path, on_tick)
        assert league.server.wait() == 0
    assert (row.games, row.forfeits) == (GAMES, 0)
    assert (seen["shape"], seen["bytes"]) == ([36, 64, 3], [36 * 64 * 3] * GAMES)
    assert seen["shades"] > 1
    assert seen["acceleration"] == pytest.approx([0, 0, 9.81], abs=0.5)
    assert verifies(league)
