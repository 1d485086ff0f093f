"""Speed of each training interface on one core, beside the bare simulation's. The learner costs nothing."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena import Observation
from arena.envs import BatchEnv
from arena.envs.gymnasium import ArenaEnv, ArenaVectorEnv
from arena.envs.pettingzoo import ArenaParallelEnv
from arena.outcome import RULING
from arena.scenarios import load_scenario
from arena.scenarios.games import quantize
from benchmarks.measuring import use_one_core

REPEATS, TICKS, WARM_UP_TICKS = 5, 300, 150
BATCHES = (1, 64, 1024, 4096)
HOVER = (0.242, 0, 0, 0)

Tick = Callable[[int], object]


def noise(*shape: int) -> NDArray[np.float32]:
    """[16, *shape]: actions near a hover, with which a rally lasts about 80 ticks."""
    return np.random.default_rng(0).normal(np.resize(HOVER, shape[-1]), 0.05, (16, *shape)).astype(np.float32)


def bare(games: int) -> Tick:
    """Both seats' observations, rewards and resets, straight from `Games`."""
    scenario, rows = load_scenario("volleyball"), np.arange(games)
    batch, sticks = scenario.games(games), noise(2, games, *scenario.spec.action_shape)
    seeds, sides, actions = rows.astype(np.uint64), (rows % 2).astype(np.uint8), np.empty(sticks.shape[1:], np.int16)
    batch.reset(rows, seeds, sides)

    def tick(number: int) -> None:
        batch.observe(0), batch.observe(1)
        quantize(sticks[number % 16], actions)
        events = batch.step(actions)
        batch.rewards()
        ended = events["game"][events["kind"] == RULING]
        if len(ended):
            batch.reset(ended, seeds[ended] + np.uint64(number * games), sides[ended])

    return tick


def native(games: int, scenario: str = "volleyball", pool: bool = False, **options: Any) -> Tick:
    env = BatchEnv(scenario, games, **options)
    env.reset(0)
    env.set_starts(env.states() if pool else None)
    actions = noise(env.rows, *env.spec.action_shape)
    return lambda number: env.step(actions[number % 16])


def function(games: int) -> Tick:
    """Against an opponent that costs nothing, but for which the global generators must be set aside."""
    actions = noise(games, 3, 4)

    def opponent(obs: Observation) -> NDArray[np.float32]:
        return actions[obs.tick[0] % 16, : len(obs)]

    return native(games, opponent=opponent)


def vector(games: int, mode: gymnasium.vector.AutoresetMode) -> Tick:
    env, actions = ArenaVectorEnv("volleyball", games, autoreset_mode=mode, opponent="house:pro"), noise(games, 12)
    env.reset(seed=0)
    return lambda number: env.step(actions[number % 16])


def single(games: int) -> Tick:
    env, actions = ArenaEnv("volleyball", opponent="house:pro"), noise(12)
    env.reset(seed=0)
    return lambda number: any(env.step(actions[number % 16])[2:4]) and env.reset()


def parallel(games: int) -> Tick:
    env = ArenaParallelEnv("volleyball")
    actions = [dict(zip(env.possible_agents, each, strict=True)) for each in noise(6, 4)]
    env.reset(seed=0)
    return lambda number: (env.step(actions[number % 16]), env.agents or env.reset())


def speed(tick: Tick, games: int) -> float:
    """Game-ticks a second of CPU time, once the first games are over."""
    for number in range(WARM_UP_TICKS):
        tick(number)
    speeds = []
    for repeat in range(REPEATS):
        began = time.process_time()
        for number in range(repeat * TICKS, (repeat + 1) * TICKS):
            tick(WARM_UP_TICKS + number)
        speeds.append(games * TICKS / (time.process_time() - began))
    return statistics.median(speeds)


def main() -> None:
    use_one_core()
    modes = gymnasium.vector.AutoresetMode
    cases: list[tuple[str, Callable[[int], Tick], tuple[int, ...]]] = [
        ("the bare simulation", bare, BATCHES),
        ("BatchEnv, both seats", partial(native, seats=2), BATCHES),
        ("BatchEnv, both seats, from a pool", partial(native, seats=2, pool=True), BATCHES),
        ("BatchEnv against a function", function, BATCHES),
        ("BatchEnv against house:pro", partial(native, opponent="house:pro"), BATCHES),
        ("VectorEnv against house:pro, next step", partial(vector, mode=modes.NEXT_STEP), BATCHES),
        ("VectorEnv against house:pro, same step", partial(vector, mode=modes.SAME_STEP), BATCHES),
        ("Env against house:pro", single, (1,)),
        ("ParallelEnv, both seats", parallel, (1,)),
        ("BatchEnv, formation alone", partial(native, scenario="formation"), BATCHES),
        ("BatchEnv, racing alone", partial(native, scenario="racing"), BATCHES),
        ("BatchEnv, racing alone by camera", partial(native, scenario="racing", settings={"camera": True}), (1, 64)),
    ]
    print(f"Thousand game-ticks a second, the median of {REPEATS}. The sport is 3v3 volleyball unless named.")
    print(f"{'Games:':>40}", *(f"{games:8,}" for games in BATCHES))
    for name, make, batches in cases:
        print(f"{name:40}", *(f"{speed(make(games), games) / 1e3:8,.1f}" for games in batches), flush=True)


if __name__ == "__main__":
    main()
