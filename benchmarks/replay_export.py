"""How fast replays become trajectories, against verifying them, and how fast a game becomes a GIF."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import arena
from benchmarks.measuring import print_table

MATCHES: dict[str, tuple[str, int, dict[str, Any]]] = {
    "Volleyball, 32 games": ("volleyball", 32, {}),
    "Volleyball, 2,048 games": ("volleyball", 2048, {}),
    "Racing, 32 games": ("racing", 32, {"track": "slalom_5"}),
    "Racing by camera, 8 games": ("racing", 8, {"track": "slalom_5", "camera": True}),
    "Formation, 2,048 games": ("formation", 2048, {}),
}


def seconds(work: Callable[[], object], repeats: int = 2) -> tuple[float, float]:
    """The least by the clock, and the least of the processor's, over all threads."""
    samples = []
    for _ in range(repeats):
        wall, processor = time.perf_counter(), time.process_time()
        work()
        samples.append((time.perf_counter() - wall, time.process_time() - processor))
    return min(each[0] for each in samples), min(each[1] for each in samples)


def measure(folder: Path, sport: str, games: int, settings: dict[str, Any]) -> list[str]:
    replay, table, gif = (folder / f"match.{suffix}" for suffix in ("replay", "parquet", "gif"))
    arena.play_match(sport, "house:pro", "house:rookie", games=games, seed=1, settings=settings, replay=replay)
    rows, length = arena.export_trajectories(replay, table).rows, arena.export_gif(replay, 0, gif)
    _, verifying = seconds(partial(arena.verify_replay, replay))
    wall, exporting = seconds(partial(arena.export_trajectories, replay, table))
    _, drawing = seconds(partial(arena.export_gif, replay, 0, gif), 1)
    return [
        f"{rows:,}",
        *(f"{rows / each / 1000:,.0f}" for each in (verifying, exporting, wall)),
        f"{table.stat().st_size / rows:.0f}",
        f"{length:.1f} s, {gif.stat().st_size / 1000:.0f} kB, in {drawing:.1f} s",
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        speeds = ["Verify, k rows/CPU s", "Export, k rows/CPU s", "Export, k rows/s"]
        header = ["Match", "Rows", *speeds, "Bytes a row", "GIF of game 0"]
        print_table(header, [[name, *measure(Path(temporary), *match)] for name, match in MATCHES.items()])
