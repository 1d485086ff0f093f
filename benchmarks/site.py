"""How quickly a large league's pages answer.

python -m benchmarks.site [--entrants 200] [--matches 100000] [--export]
"""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from http.client import HTTPConnection
from math import ceil
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

import arena
from arena.league.file import read_league
from arena.league.folder import open_to_run, replay_name
from arena.league.journal import Action, Journal
from arena.league.store import Store
from arena.web.export import export_site
from benchmarks.leagues import ARENA, write_league
from benchmarks.measuring import print_table
from benchmarks.ratings import POPULATIONS, random_log, write_store

_REQUESTS = 25  # for each kind of page
_REPLAYS = 50  # the latest matches have one


def build(folder: Path, entrants: int, matches: int) -> Path:
    """Made-up results of 32 games a match. The first entrant plays in a quarter of them, as a champion does."""
    file, out = write_league(folder, "", ['format = "nash"']), folder / "out"
    with open_to_run(out, read_league(file)):
        pass
    log = random_log(POPULATIONS["transitive"](np.random.default_rng(), entrants), matches, 32)
    seats = log.matches["entrants"][::4]
    seats[seats[:, 1] != 0, 0] = 0
    write_store(out, log)
    arena.play_match("volleyball", "house:pro", "house:spiker", replay=folder / "match.replay")
    with Store(out, writable=True) as store, store.transaction():
        for number in range(matches - _REPLAYS + 1, matches + 1):
            (out / replay_name(number)).hardlink_to(folder / "match.replay")
            store.set_replay(number, replay_name(number))
    return out


def pages(entrants: int, matches: int) -> dict[str, Callable[[], str]]:
    def entrant() -> int:
        return random.randrange(entrants)

    def recent() -> int:
        return matches - random.randrange(_REPLAYS)

    return {
        "Standings": lambda: "index.html",
        "Heatmap": lambda: f"heatmap/{random.randint(1, ceil(entrants / 25))}-1.html",
        "Entrant": lambda: f"entrants/{entrant()}.html",
        "The busiest entrant": lambda: "entrants/0.html",
        "A list of matches": lambda: f"results/all/{random.randint(1, matches // 50)}.html",
        "A pair's matches": lambda: f"results/{entrant()}-{entrant()}/1.html",
        "Match": lambda: f"matches/{recent()}.html",
        "A game for the viewer": lambda: f"api/games/{recent()}/{random.randrange(32)}.json",
        "Standings as JSON": lambda: "api/standings.json",
        "All win rates as JSON": lambda: "api/win-rates.json",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--export", action="store_true", help="time the static export too")
    options = parser.parse_args()
    kinds = pages(options.entrants, options.matches)
    times: dict[str, list[float]] = {kind: [] for kind in kinds}
    with tempfile.TemporaryDirectory() as scratch:
        folder, began = build(Path(scratch), options.entrants, options.matches), time.perf_counter()
        with subprocess.Popen([*ARENA, "view", str(folder)], stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            connection = HTTPConnection(urlsplit(server.stdout.readline()).netloc)
            print(f"Serving after {time.perf_counter() - began:.1f} s\n")
            try:
                for turn in range(_REQUESTS):
                    _stir(folder, turn)
                    for kind, path in kinds.items():
                        began = time.perf_counter()
                        connection.request("GET", f"/{path()}", headers={"Accept-Encoding": "gzip"})
                        response = connection.getresponse()
                        response.read()
                        assert response.status == 200
                        times[kind].append(1000 * (time.perf_counter() - began))
            finally:
                server.terminate()
        rows = ([kind, f"{statistics.median(each):.0f}", f"{max(each):.0f}"] for kind, each in times.items())
        print_table(["Page", "Median, ms", "Slowest, ms"], rows)
        if options.export:
            began = time.perf_counter()
            files = export_site(folder, Path(scratch, "site")).files
            print(f"Exported {files:,} files in {time.perf_counter() - began:.0f} s")


def _stir(folder: Path, turn: int) -> None:
    """As a running league does, so that no page comes from the cache and the standings are computed meanwhile."""
    with Store(folder, writable=True, brief=True) as store:
        Journal(store).observe(Action.RETURN, str(turn), "")
    time.sleep(1.2)


if __name__ == "__main__":
    main()
