"""The headline ratios. Within each group, ours and what it is compared with take turns, and medians count."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from math import prod
from pathlib import Path
from typing import NamedTuple

from arena.scenarios import load_scenario
from benchmarks import grpc_match, simulation, startup, training, workers
from benchmarks.measuring import flown_by_pro, medians, peer, print_table, use_one_core

REPEATS, GAMES = 7, 1024


class Ratio(NamedTuple):
    work: str
    beside: str
    ours: float
    theirs: float
    goal: str = ""

    def cells(self) -> list[str]:
        ratio = self.ours / self.theirs
        shown = (
            f"{ratio:.0%}" if self.goal.endswith("%") else f"{ratio:,.{0 if ratio > 99 else 2 if ratio < 10 else 1}f}×"
        )
        return [self.work, f"{self.ours:,.0f}", self.beside, f"{self.theirs:,.0f}", shown, self.goal]


def on_one_core() -> Iterator[Ratio]:
    use_one_core()
    racing, formation = load_scenario("racing"), partial(load_scenario, "formation")
    speeds = medians(
        {
            "volleyball": lambda: 6 * simulation.stepping(3, GAMES),
            "racing": flown_by_pro(racing, GAMES, 400, rewards=False),
            "Crazyflow": peer("crazyflow", games=GAMES),
            "hard": flown_by_pro(formation({"preset": "hard"}), GAMES, 150),
            "expert": flown_by_pro(formation(), GAMES, 150),
            "PettingZoo": lambda: training.speed(training.parallel(1), 1),
            "mpe2": peer("mpe2"),
        },
        REPEATS,
    )
    for sport in ("volleyball", "racing"):
        yield Ratio(f"{sport.title()}, drone-ticks/s", "Crazyflow", speeds[sport], speeds["Crazyflow"], "15×")
    for preset in ("hard", "expert"):
        yield Ratio(f"Formation `{preset}`, team-steps/s", "mpe2", speeds[preset], speeds["mpe2"], "2,000×")
    yield Ratio("One game through PettingZoo, steps/s", "mpe2", speeds["PettingZoo"], speeds["mpe2"], "5×")


def over_grpc() -> Iterator[Ratio]:
    spec = load_scenario("volleyball").spec
    batch = partial(
        peer, "dm_env_rpc", games=GAMES, observation_floats=spec.state_size, action_floats=prod(spec.action_shape)
    )
    floats, as_bytes = batch(), batch(as_bytes=True)
    with tempfile.TemporaryDirectory() as folder:
        compare = partial(grpc_match.compare, replay=Path(folder, "match.replay"))
        runs = [[*compare(GAMES), floats(), as_bytes(), *compare(1)] for _ in range(grpc_match.REPEATS)]
    large, *echoes, dm_floats, dm_bytes, small, blocking, asynchronous = map(statistics.median, zip(*runs, strict=True))
    work = f"A match of {GAMES:,} games over gRPC, game-ticks/s"
    yield Ratio(work, "dm_env_rpc", large, dm_floats, "3×")
    yield Ratio("The same", "dm_env_rpc, floats as bytes", large, dm_bytes)
    yield Ratio("The same", "A bare echo", large, max(echoes), "70%")
    yield Ratio("A match of one game over gRPC, ticks/s", "A bare echo", small, max(blocking, asynchronous), "80%")


def in_leagues() -> Iterator[Ratio]:
    speeds = medians(workers.runs(), workers.REPEATS)
    large, one, two = workers.LARGE, workers.ONE, workers.TWO
    alone = {name: speeds[name + workers.ON_ONE_CORE] for name in (large, one)}
    yield Ratio("A league of 32-game matches, game-ticks/s", "One 1,024-game match", speeds[two], speeds[large], "50%")
    yield Ratio("The same, both on one core", "One 1,024-game match", alone[one], alone[large], "50%")
    yield Ratio("Two workers", "One worker on one core", speeds[two], alone[one], "1.8×")
    yield Ratio("The same", "One worker with a core to spare", speeds[two], speeds[one], "1.8×")


def at_the_start() -> Iterator[Ratio]:
    times = {name: 1000 * seconds for name, seconds in startup.measure().items()}
    for name, goal in ((startup.HELP, "1×"), (startup.CONNECT, "2×"), (startup.MATCH, "6×")):
        yield Ratio(f"{name}, ms", "Importing numpy and grpc", times[name], times[startup.BASELINE], f"at most {goal}")


if __name__ == "__main__":
    on_two_cores = [*over_grpc(), *in_leagues(), *at_the_start()]
    ratios = [*on_one_core(), *on_two_cores]
    print_table(["Work", "Ours", "Beside", "Theirs", "Ratio", "Goal"], (each.cells() for each in ratios))
