"""Each feature as a command and as a Python call, at a usual size and at ten times that.

A command's time includes Python's start, and its memory is that of its largest process. Calls are made in this
process, after a first one that is not timed. Give words to run only the features that have them in their names.
"""

import csv
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

import arena
from arena import admin, client
from benchmarks.leagues import ARENA, LeagueProcess, write_league
from benchmarks.measuring import print_table

Value = TypeVar("Value")

TEAMS = ("house:pro", "house:spiker", "house:lobber", "house:placer")
STARTER = """import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print("", os.waitstatus_to_exitcode(status), usage.ru_maxrss)"""


class Feature(NamedTuple):
    name: str
    command: str
    call: Callable[[], object]


def features(scale: int, out: str, address: str) -> list[Feature]:
    """Run among `inputs`, with `out` a path that does not exist."""
    games, pair = 1024 * scale, "volleyball house:pro house:spiker"
    sport, first, second = pair.split()

    def match(sport: str, count: int, opponent: str) -> Feature:
        return Feature(
            f"A recorded {sport} match of {count:,} games",
            f"match {sport} house:pro {opponent} --games {count * scale} --replay {out}",
            lambda: arena.play_match(sport, "house:pro", opponent, games=count * scale, replay=out),
        )

    return [
        match("volleyball", 1024, "house:spiker"),
        match("racing", 256, "house:rookie"),
        match("formation", 256, "house:rookie"),
        Feature(
            "A match of 1,024 games over gRPC",
            f"match {pair} --games {games} --remote",
            lambda: arena.play_match(sport, first, second, games=games, remote=True),
        ),
        Feature("A ladder of 50 matches", f"run league.toml --out {out}", lambda: arena.run_league("league.toml", out)),
        Feature("Its standings", "standings league", lambda: arena.standings("league")),
        Feature("Its list of matches", "matches league --csv", lambda: admin.matches("league")),
        Feature("Its site, exported", f"export league {out}", lambda: arena.export_site("league", out)),
        Feature("Its backup", f"backup league {out}", lambda: admin.backup("league", out)),
        Feature("Its standings over gRPC", f"fetch standings {address}", lambda: client.fetch_standings(address)),
        Feature(
            "Its replays over gRPC",
            f"fetch replays {address} 1-{50 * scale} --out {out}",
            lambda: client.fetch_replays(address, out),
        ),
        Feature(
            "Its replays, verified",
            "replay verify league",
            lambda: [arena.verify_replay(each) for each in Path("league", "replays").iterdir()],
        ),
        Feature(
            "A replay of 128 games as Parquet",
            f"replay export match.replay --out {out}.parquet",
            lambda: arena.export_trajectories("match.replay", f"{out}.parquet"),
        ),
        Feature(
            "One of its games as a GIF",
            f"replay export match.replay --out {out}.gif",
            lambda: arena.export_gif("match.replay", 0, f"{out}.gif"),
        ),
        Feature(
            "One of its games, rerun",
            "replay rerun match.replay house:pro --seed 1",
            lambda: arena.rerun("match.replay", "house:pro", 0, seed=1),
        ),
        Feature(
            "An evaluation of 3,072 games",
            f"eval volleyball {shlex.join(TEAMS)} --games {3 * games} --out {out}",
            lambda: arena.evaluate("volleyball", TEAMS, games=3 * games, out=out),
        ),
        Feature(
            "A gate between equals, of 1,024 games",
            f"gate volleyball house:pro house:pro --games {games} --alpha 1e-6",
            lambda: arena.gate(sport, first, first, games=games, alpha=1e-6),
        ),
        Feature(
            "A check with 32 games",
            f"check volleyball house:pro --games {32 * scale}",
            lambda: arena.check(sport, first, games=32 * scale),
        ),
        Feature("Rating 20,000 games of 40 agents", "rate games.csv", lambda: arena.rate("games.csv")),
        Feature(
            "Entering 100 teams", f"entrants import {out} roster.csv", lambda: admin.import_roster(out, "roster.csv")
        ),
    ]


@contextmanager
def inputs(scale: int) -> Iterator[str]:
    """In the working directory. It gives the address of a server of the league, whose token is in the environment."""
    stage, agents = f'format = "nash"\nmatches = {50 * scale}', {name.removeprefix("house:"): name for name in TEAMS}
    arena.run_league(write_league(Path(), "", [stage], agents), "league")
    arena.play_match("volleyball", "house:pro", "house:spiker", games=128 * scale, seed=1, replay="match.replay")
    rng = np.random.default_rng()
    first = rng.integers(40, size=20_000 * scale)
    second = (first + rng.integers(1, 40, len(first))) % 40
    winners = np.where(rng.logistic(size=len(first)) < (first - second) / 10, first, second)
    with Path("games.csv").open("w", newline="") as file:
        games = ([f"agent {each}" for each in game] for game in zip(first, second, winners, strict=True))
        csv.writer(file).writerows([("player a", "player b", "winner"), *games])
    Path("roster.csv").write_text("team\n" + "".join(f"team {number}\n" for number in range(100 * scale)))

    admin.backup("league", "copy")
    admin.restore("copy", "served")
    os.environ["ARENA_TOKEN"] = admin.add_entrant("served", "reader").token
    admin.pause("served", "to be read")
    with LeagueProcess(Path("league.toml"), "--out", "served", "--listen", "127.0.0.1:0") as league:
        yield league.announced("Listening on")


def run_command(command: str) -> tuple[float, float]:
    """Its seconds and megabytes. It is started by a small process, since a child's peak begins at its parent's."""
    began = time.perf_counter()
    arguments = [sys.executable, "-S", "-c", STARTER, *ARENA, *shlex.split(command)]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    status, kilobytes = map(int, done.stdout.split()[-2:])
    assert status != 2, f"{command}\n{done.stderr}"
    return time.perf_counter() - began, kilobytes / 1e3


def run_call(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def measure(scale: int, words: list[str]) -> dict[str, tuple[float, float, float]]:
    figures = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder), inputs(scale) as address:
        for feature in features(scale, "scratch/out", address):
            if all(word in feature.name for word in words):
                calls = [afresh(partial(run_call, feature.call)) for _ in range(2 if scale == 1 else 1)]
                figures[feature.name] = calls[-1], *afresh(partial(run_command, feature.command))
    return figures


def afresh(run: Callable[[], Value]) -> Value:
    Path("scratch").mkdir()
    try:
        return run()
    finally:
        shutil.rmtree("scratch")


if __name__ == "__main__":
    usual, tenfold = (measure(scale, sys.argv[1:]) for scale in (1, 10))
    formats = ("{:.2f} to {:.2f}", "{:.2f} to {:.2f}", "{:,.0f} to {:,.0f}")
    rows = ([name, *map(str.format, formats, usual[name], tenfold[name])] for name in usual)
    print_table(["From this size to ten times it", "Call, s", "Command, s", "Command, MB"], rows)
