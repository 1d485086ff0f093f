"""How long commands take to get going, beside `python -c "import numpy, grpc"`. The kernels are compiled already."""

import compileall
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import arena
from arena import admin
from benchmarks.leagues import LeagueProcess, write_league
from benchmarks.measuring import Run, medians

REPEATS = 15
ARENA = Path(sysconfig.get_path("scripts"), "arena")
BASELINE = '`python -c "import numpy, grpc"`'
HELP, CONNECT, MATCH = "`arena --help`", "`arena connect`, until it has joined", "`arena match`, until its first tick"
HERALD = """import sys
import numpy as np

def policy(obs):
    print("tick", file=sys.stderr, flush=True)
    return np.zeros((len(obs), *obs.spec.action_shape), np.float32)
"""


def seconds(command: Sequence[str | Path], until: str = "", environment: Mapping[str, str] | None = None) -> float:
    """Until it writes that on standard error, or else until it exits."""
    began, variables = time.perf_counter(), {**os.environ, **(environment or {})}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=variables) as process:
        assert process.stderr is not None
        if until:
            assert any(until.encode() in line for line in process.stderr), f"{command} never said '{until}'"
        else:
            assert process.wait() == 0
        elapsed = time.perf_counter() - began
        process.kill()
    time.sleep(0.3)  # for its workers to go, and the league's limit on an entrant's requests
    return elapsed


def measure() -> dict[str, float]:
    compileall.compile_dir(Path(arena.__file__).parent, quiet=1)  # as pip does, even where Python may not
    arena.play_match("volleyball", "house:pro", "house:pro", games=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "herald.py").write_text(HERALD)
        agent, file = f"{folder / 'herald.py'}:policy", write_league(folder, "", ['format = "nash"'])
        with LeagueProcess(file, "--out", str(folder / "out"), "--listen", "127.0.0.1:0") as league:
            league.announced("Listening on")
            team = admin.add_entrant(folder / "out", "team")
            runs: dict[str, Run] = {
                BASELINE: partial(seconds, [sys.executable, "-c", "import numpy, grpc"]),
                HELP: partial(seconds, [ARENA, "--help"]),
                CONNECT: partial(
                    seconds, [ARENA, "connect", team.address, agent], "Joined", {"ARENA_TOKEN": team.token}
                ),
                MATCH: partial(seconds, [ARENA, "match", "volleyball", agent, "house:pro"], "tick"),
            }
            return medians(runs, REPEATS)
