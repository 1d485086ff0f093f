"""What the benchmarks share."""

import atexit
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

import arena
from arena.outcome import RULING
from arena.player import build
from arena.scenarios import Scenario
from arena.scenarios.games import quantize

Run: TypeAlias = Callable[[], float]  # does some work, and returns its speed
Key = TypeVar("Key", bound=Hashable)

ROOT = Path(__file__).resolve().parents[1]
PEERS = ROOT / ".venv-peers"


def use_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def medians(runs: Mapping[Key, Run], repeats: int) -> dict[Key, float]:
    """The runs take turns, so that all meet the same load."""
    samples = [{key: run() for key, run in runs.items()} for _ in range(repeats)]
    return {key: statistics.median(sample[key] for sample in samples) for key in runs}


def peer(name: str, **parameters: object) -> Callable[[], Any]:
    """The run that `prepare(**parameters)` makes in `benchmarks/peers/<name>.py`, in a process of its own.

    The process has the cores that this one has now, idles between runs, and ends with this one.
    """
    if not PEERS.exists():
        raise SystemExit("The peers are not installed: run `make peers`.")
    process = subprocess.Popen(
        [PEERS / "bin" / "python", "-m", f"benchmarks.peers.{name}", json.dumps(parameters)],
        cwd=PEERS,  # MuJoCo leaves a log there
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(process.terminate)

    def reply() -> Any:
        if not (process.stdout and (line := process.stdout.readline())):
            raise RuntimeError(f"{name} ended with status {process.wait()}")
        return json.loads(line)

    def run() -> Any:
        print(file=process.stdin, flush=True)
        return reply()

    reply()  # once it is prepared, so that it takes no time from another's run
    return run


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def flown_by_pro(scenario: Scenario, games: int, ticks: int, seats: int = 2, *, rewards: bool = True) -> Run:
    """Seat-ticks a second in a sport whose seats play side by side, with the rules, observations and resets.

    The actions are `pro`'s, recorded beforehand. Both seats get the same, so they stop together, and every seat that
    is counted is in play.
    """
    batch, everyone, sides = scenario.games(games), np.arange(games), np.zeros(games, np.uint8)
    seeds = np.random.default_rng().integers(2**63, size=(ticks + 1, games), dtype=np.uint64)
    actions, ages = np.zeros((2, games, *scenario.spec.action_shape), np.int16), np.zeros(games, np.int32)
    info = arena.MatchInfo(scenario.name, scenario.rules_version, scenario.public_settings, scenario.spec, games, 0)
    pro, recording = build(scenario.house()["pro"], info), list[NDArray[np.float32]]()

    def begin(rows: NDArray[np.intp], tick: int) -> None:
        batch.reset(rows, seeds[tick, rows], sides[rows])
        if len(recording) < ticks:
            ages[rows] = 0
        if seats == 1:
            batch.withdraw(rows, 1)

    def run() -> float:
        began = time.perf_counter()
        begin(everyone, ticks)
        for tick in range(ticks):
            for seat in range(seats):
                view = batch.observe(seat)
                if tick == len(recording):
                    recording.append(pro(arena.Observation(scenario.spec, everyone.astype(np.int32), ages, *view)))
                    ages[:] += 1
                quantize(recording[tick], actions[seat])
            events = batch.step(actions)
            if rewards:
                batch.rewards()
            if len(ended := events["game"][events["kind"] == RULING]):
                begin(ended, tick)
        return seats * games * ticks / (time.perf_counter() - began)

    run()  # makes the recording
    return run
