"""A ladder of 32-game matches on one worker, on two and on Ray, beside one match of 1,024 games.

Everything is recorded. A league is timed from its 20th result to its last, so its store and its pairing count.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import arena
from arena.league.store import Store
from arena.runner.dispatcher import Progress
from benchmarks.leagues import write_league
from benchmarks.measuring import Run, medians, print_table, use_one_core

REPEATS, MATCHES, FIRST_TIMED = 5, 120, 20
AGENT = "house:pro"
LARGE, ONE, TWO = "One match of 1,024 games", "A league on one worker", "On two workers"
ON_ONE_CORE = ", one core"


def large_match(agent: str = AGENT) -> float:
    with tempfile.TemporaryDirectory() as folder:
        result = arena.play_match("volleyball", agent, agent, games=1024, replay=Path(folder, "match.replay"))
    return result.game_ticks / result.seconds


def league(agent: str = AGENT, **options: Any) -> float:
    reached: dict[int, float] = {}

    def note(progress: Progress) -> None:
        reached.setdefault(progress.matches, time.perf_counter())

    with tempfile.TemporaryDirectory() as folder:
        file = write_league(Path(folder), "", [f'format = "nash"\nmatches = {MATCHES}'], dict.fromkeys("abcd", agent))
        arena.run_league(file, Path(folder, "out"), progress=note, **options)
        first = min(matches for matches in reached if matches >= FIRST_TIMED)
        with Store(Path(folder, "out")) as store:
            [(ticks,)] = store.query("SELECT total(ticks) FROM games WHERE match > ?", first)
    return float(ticks) / (reached[MATCHES] - reached[first])


def on_one_core(run: Run) -> float:
    """The threads and processes that it starts keep to that core."""
    cores = os.sched_getaffinity(0)
    use_one_core()
    try:
        return run()
    finally:
        os.sched_setaffinity(0, cores)


def runs(agent: str = AGENT) -> dict[str, Run]:
    one: Callable[[], float] = partial(league, agent, workers=1)
    return {
        LARGE + ON_ONE_CORE: partial(on_one_core, partial(large_match, agent)),
        ONE + ON_ONE_CORE: partial(on_one_core, one),
        LARGE: partial(large_match, agent),
        ONE: one,
        TWO: partial(league, agent, workers=2),
    }


if __name__ == "__main__":
    speeds = medians({TWO: partial(league, workers=2), "On Ray, two cores": partial(league, ray="local")}, REPEATS)
    print_table(["", "Game-ticks a second"], ([name, f"{speed:,.0f}"] for name, speed in speeds.items()))
