"""Speed on one core: the bare simulation, then whole matches in this process."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import arena
from arena.outcome import RULING
from arena.scenarios import load_scenario
from arena.scenarios.games import quantize
from benchmarks.interfaces import run_command
from benchmarks.measuring import use_one_core

REPEATS = 5
TRIVIAL = f"{Path(__file__).parent / 'trivial.py'}:Trivial"


def stepping(team_size: int, games: int, ticks: int = 400) -> float:
    """Game-ticks a second with both seats' observations. A game that ends is reset, and that is timed too."""
    scenario, rng = load_scenario("volleyball", {"team_size": team_size}), np.random.default_rng()
    batch, rows = scenario.games(games), np.arange(games)
    noise = rng.normal((0.242, 0, 0, 0), 0.05, (16, 2, games, *scenario.spec.action_shape)).astype(np.float32)
    seeds, sides = rng.integers(2**63, size=(ticks + 1, games), dtype=np.uint64), (rows % 2).astype(np.uint8)
    actions = np.empty(noise.shape[1:], np.int16)
    batch.reset(rows, seeds[-1], sides)
    began = time.perf_counter()
    for tick in range(ticks):
        batch.observe(0), batch.observe(1)
        quantize(noise[tick % len(noise)], actions)
        events = batch.step(actions)
        ended = events["game"][events["kind"] == RULING]
        if len(ended):
            batch.reset(ended, seeds[tick, ended], sides[ended])
    return games * ticks / (time.perf_counter() - began)


def match(agent: str, games: int, replay: Path | None) -> float:
    result = arena.play_match("volleyball", agent, agent, games=games, replay=replay)
    return result.game_ticks / result.seconds


def main() -> None:
    use_one_core()  # or the replay's thread would get a core of its own
    print("Thousand game-ticks a second, the median of", REPEATS)
    for team_size, games in ((3, 32), (3, 1024), (3, 4096), (3, 40960), (1, 1024), (6, 1024)):
        speed = statistics.median(stepping(team_size, games) for _ in range(REPEATS))
        print(f"{speed / 1e3:8,.0f}  stepping {team_size}v{team_size} with observations, {games:,} games")
    with tempfile.TemporaryDirectory() as folder:
        for name, agent in (("pro", "house:pro"), ("trivial", TRIVIAL)):
            for games in (32, 1024, 10240):
                for replay in (None, Path(folder, "match.replay")):
                    speed = statistics.median(match(agent, games, replay) for _ in range(REPEATS))
                    recorded = ", recorded" if replay else ""
                    print(f"{speed / 1e3:8,.0f}  {name} against {name}, {games:,} games{recorded}")
        seconds, megabytes = run_command(f"match volleyball house:pro house:pro --games 100000 --replay {replay}")
        print(f"`arena match` records 100,000 games in {seconds:.0f} s and {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
