"""Formation's speed on one core beside mpe2's, and how its house teams fare, as the tables of docs/formation.md.

A team-step is one tick of one team that is still flying, with its observation and its reward. That is what one call of
`step` is in mpe2's parallel environment. Both sides get actions that were made beforehand, and both time their resets.
mpe2 is not a dependency: install it beside this package to have it measured.
"""

import argparse
import importlib
import os
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import arena
from arena.match.result import MatchResult
from arena.outcome import RULING
from arena.player import build
from arena.scenarios.formation.house import TEAMS
from arena.scenarios.formation.scenario import PRESETS, Formation
from arena.scenarios.games import quantize

Run: TypeAlias = Callable[[], float]  # returns team-steps a second

REPEATS = 7
TICKS = 150
PEER_STEPS = 500
PEER_AGENTS = (3, 7)  # the teams of the paper and of `expert`. Ratios are to the first, which is the faster.
TIMED: Mapping[str, Mapping[str, Any]] = {
    "`base`, the paper's rules": {"preset": "base", "rules": "paper"},
    "`hard`": {"preset": "hard"},
    "`expert`": {},
    "`expert` with `paper_view`": {"paper_view": True},
}


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def our_run(scenario: Formation, games: int, seats: int) -> Run:
    """`pro` flies in each seat, so both stop together and every team that is counted is flying."""
    batch, everyone, sides = scenario.games(games), np.arange(games), np.zeros(games, np.uint8)
    seeds = np.random.default_rng().integers(2**63, size=(TICKS + 1, games), dtype=np.uint64)
    actions = np.zeros((2, games, *scenario.spec.action_shape), np.int16)
    info = arena.MatchInfo(scenario.name, scenario.rules_version, scenario.public_settings, scenario.spec, games, 0)
    pro, ids = build(TEAMS["pro"], info), everyone.astype(np.int32)
    recording: dict[int, NDArray[np.float32]] = {}

    def begin(rows: NDArray[np.intp], tick: int) -> None:
        batch.reset(rows, seeds[tick, rows], sides[rows])
        if seats == 1:
            batch.withdraw(rows, 1)

    def act(tick: int, state: NDArray[np.float32]) -> NDArray[np.float32]:
        if tick not in recording:
            recording[tick] = pro(arena.Observation(scenario.spec, ids, np.zeros_like(ids), state))
        return recording[tick]

    def run() -> float:
        began = time.perf_counter()
        begin(everyone, TICKS)
        for tick in range(TICKS):
            for seat in range(seats):
                quantize(act(tick, batch.observe(seat)[0]), actions[seat])
            events = batch.step(actions)
            batch.rewards()
            begin(events["game"][events["kind"] == RULING], tick)
        return seats * games * TICKS / (time.perf_counter() - began)

    run()  # makes the recording
    return run


def peer_run(agents: int) -> Run:
    env = importlib.import_module("mpe2.simple_formation_v2").parallel_env(N=agents, continuous_actions=True)
    actions = [{name: env.action_space(name).sample() for name in env.possible_agents} for _ in range(PEER_STEPS)]

    def run() -> float:
        began = time.perf_counter()
        env.reset()
        for action in actions:
            env.step(action)
            if not env.agents:
                env.reset()
        return PEER_STEPS / (time.perf_counter() - began)

    return run


def print_speeds(games: int) -> None:
    """The runs take turns, so that all meet the same load."""
    runs = {
        (name, seats): our_run(Formation(**settings), games, seats)
        for name, settings in TIMED.items()
        for seats in (2, 1)
    }
    try:
        peers = {(f"mpe2's `simple_formation`, {agents} agents", 1): peer_run(agents) for agents in PEER_AGENTS}
    except ImportError as error:
        print(f"Leaving out mpe2, which cannot be imported: {error}.\n")
        peers = {}
    runs |= peers
    samples = [{key: run() for key, run in runs.items()} for _ in range(REPEATS)]
    speeds = {key: statistics.median(sample[key] for sample in samples) for key in runs}

    def cell(speed: float) -> str:
        return f"{speed / 1e6:.2f} M" + (f" ({speed / speeds[next(iter(peers))]:,.0f}×)" if peers else "")

    rows = [[name, cell(speeds[name, 2]), cell(speeds[name, 1])] for name in TIMED]
    rows += [[name, "", f"{speeds[name, seats]:,.0f}"] for name, seats in peers]
    print_table([f"Team-steps a second, {games:,} games", "Both seats", "One seat alone"], rows)


def print_house_teams(games: int, seed: int) -> None:
    def play(a: str, b: str, preset: str) -> MatchResult:
        settings = {"preset": preset}
        return arena.play_match("formation", f"house:{a}", f"house:{b}", games=games, seed=seed, settings=settings)

    def record(name: str, preset: str) -> str:
        means = play(name, "idle", preset).metrics[0]
        return f"{means['score']:.1f} ({means['arrival']:.1%}, {means['contact']:.1%})"

    rows = [[f"`{name}`", *(record(name, preset) for preset in PRESETS)] for name in TEAMS]
    print_table(["Score (arrivals, contacts)", *(f"`{preset}`" for preset in PRESETS)], rows)

    rows = []
    for weaker, stronger in combinations([name for name in TEAMS if name != "idle"], 2):
        result = play(stronger, weaker, "expert")
        shares = (count / games for count in (result.wins[0], result.draws, result.wins[1]))
        rows.append([f"`{stronger}` against `{weaker}`", *(f"{share:.1%}" for share in shares)])
    print_table(["On `expert`", "Wins", "Draws", "Losses"], reversed(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batch", type=int, default=1024, help="games at once, for the speeds")
    parser.add_argument("--games", type=int, default=10_000, help="layouts for each house result")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=("speed", "house"))
    options = parser.parse_args()

    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    if options.only != "house":
        print_speeds(options.batch)
    if options.only != "speed":
        print_house_teams(options.games, options.seed)


if __name__ == "__main__":
    main()
