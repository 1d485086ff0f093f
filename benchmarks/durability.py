"""Kills a league at random moments, and fills its disk. Raises AssertionError if a result is lost or doubled.

python -m benchmarks.durability [--kills 100]
"""

import argparse
import random
import shlex
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import arena
from arena import admin
from arena.league.audit import audit
from arena.league.folder import default_folder
from arena.league.log import LoggedMatch
from arena.league.store import Store
from benchmarks.leagues import ARENA, LeagueProcess, competitors, write_league
from benchmarks.measuring import print_table

HOUSE = ("pro", "rookie", "idle", "lobber", "spiker", "placer")
ON_A_SMALL_DISK = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]  # Linux
_START_SHARE = 0.2  # of the kills, which come while the server is starting


def seeded_league(folder: Path, entrants: int, ladder_matches: int) -> Path:
    stages = [f'format = "nash"\nmatches = {ladder_matches}', 'format = "swiss"', 'format = "double_knockout"\ntop = 8']
    agents = {f"team {index}": f"house:{HOUSE[index % len(HOUSE)]}" for index in range(entrants)}
    return write_league(folder, "games = 4\nseed = 1", stages, agents)


def logged(file: Path) -> list[LoggedMatch]:
    with suppress(arena.ArenaError), Store(default_folder(file)) as store:
        return store.matches()
    return []


def kill_at_random(file: Path, rng: random.Random, *options: str) -> bool:
    """One run of the league. False if it ended first. Nothing that could be read from it before is missing after."""
    seen = before = logged(file)
    with LeagueProcess(file, *options) as server:
        starting = rng.random() < _START_SHARE
        while not starting and server.process.poll() is None and len(seen := logged(file)) == len(before):
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 3 if starting else 0.3))
        seen, status = logged(file) or seen, server.process.poll()
    assert not status, server.log
    assert set(before) <= set(seen) <= set(logged(file))
    return status is None


def check_whole(file: Path) -> int:
    """Every match has its replay, which plays out as the log says. Returns how many there are."""
    matches = logged(file)
    assert [finding.failure for finding in audit(default_folder(file))] == [None] * len(matches)
    assert len({match.digest for match in matches}) == len(matches)
    return len(matches)


def kill_seeded(folder: Path, kills: int, rng: random.Random, entrants: int = 16, ladder: int = 100) -> Counter[int]:
    """Whole leagues, until there have been so many kills. Returns them by the stage of the last match before each."""
    reference = seeded_league(folder / "uninterrupted", entrants, ladder)
    expected, by_stage = arena.run_league(reference, workers=1), Counter[int]()
    while by_stage.total() < kills:
        file = seeded_league(folder / f"after-{by_stage.total()}", entrants, ladder)
        while by_stage.total() < kills and kill_at_random(file, rng, "--workers", str(rng.randint(1, 3))):
            by_stage[max((match.pairing.stage + 1 for match in logged(file)), default=1)] += 1
        assert arena.run_league(file).rows == expected.rows
        assert logged(file) == logged(reference)
        check_whole(file)
    return by_stage


def kill_connected(folder: Path, kills: int, rng: random.Random) -> tuple[int, int]:
    """Returns the matches in the log, and the results that the competitors were told. Each of those is in the log."""
    file = write_league(folder, "games = 4", ['format = "nash"'])
    with LeagueProcess(file, "--listen", "127.0.0.1:0", "--tls") as server:
        server.announced("Competitors run")
        invitations = [admin.add_entrant(file, f"team {index}") for index in range(6)]
    with competitors(invitations, "house:rookie", 1, folder / "stop") as players:
        for _ in range(kills):
            assert kill_at_random(file, rng, "--tls")
        with LeagueProcess(file, "--tls"):  # without it they would wait out their banks before leaving
            (folder / "stop").touch()
            reports = players[0].result()
    records = {each.number: each for each in admin.matches(file)}
    for report in reports:
        record = records[report.match]
        opponent = [each.name for each in record.entrants].index(report.opponent)
        assert (report.wins, report.draws) == (record.wins[1 - opponent], record.draws)
    assert max(Counter((report.match, report.opponent) for report in reports).values()) == 1
    assert not any(any(record.forfeits) for record in records.values())
    return check_whole(file), len(reports)


def fill_disk(folder: Path, kilobytes: int, entrants: int = 4, ladder: int = 20) -> tuple[int, str]:
    """Runs on so small a disk, and then on a larger. Returns the matches before it stopped, and what it said."""
    reference, file = (seeded_league(folder / name, entrants, ladder) for name in ("uninterrupted", f"{kilobytes}"))
    disk, out = file.parent / "disk", default_folder(file)
    disk.mkdir()
    out.parent.mkdir()
    script = [
        ["mount", "-t", "tmpfs", "-o", f"size={kilobytes}k", "none", str(disk)],
        ["!", *ARENA, "run", str(file), "--out", str(disk / "out")],
        ["cp", "-a", str(disk / "out"), str(out)],
    ]
    lines = "\n".join(shlex.join(line).replace("'!'", "!") for line in script)
    said = subprocess.run([*ON_A_SMALL_DISK, lines], capture_output=True, text=True, check=True).stderr
    assert "is full, so the league has stopped" in said, said
    assert "Traceback" not in said, said
    before = len(logged(file))
    assert arena.run_league(file).rows == arena.run_league(reference).rows
    check_whole(file)
    return before, said.splitlines()[-1].rpartition(": ")[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills, rng = parser.parse_args().kills, random.Random()
    with tempfile.TemporaryDirectory() as scratch:
        by_stage = kill_seeded(Path(scratch, "seeded"), kills, rng)
        print(f"Seeded leagues ended as the uninterrupted one did. Kills by stage: {sorted(by_stage.items())}")
        matches, reports = kill_connected(Path(scratch, "connected"), kills, rng)
        print(f"{kills} kills of a ladder: {matches} matches, no forfeit, and all {reports} results as told\n")
        sizes = (16, 64, 128, 200, 300, 450, 700, 1000, 1500, 2200)
        rows = ([str(size), *map(str, fill_disk(Path(scratch, "disk"), size))] for size in sizes)
        print_table(["Disk, KB", "Matches before it stopped", "The write that failed"], rows)


if __name__ == "__main__":
    main()
