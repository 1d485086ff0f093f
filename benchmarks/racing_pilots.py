"""How the racing house pilots fare, as the Markdown tables of docs/racing-pilots.md."""

import argparse
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import arena
from arena.errors import ArenaError
from arena.match.result import MatchResult
from arena.player import build
from arena.scenarios import load_scenario
from arena.scenarios.games import quantize
from arena.scenarios.racing.tracks import MIXED
from arena.scenarios.wave import Wave
from benchmarks.measuring import print_table, use_one_core

Play: TypeAlias = Callable[..., MatchResult]

PILOTS = ("rookie", "steady", "pro", "daredevil")
CAMERA_PILOTS = ("rookie", "vision", "pro")
CAMERA_LEAGUE = ["straight_3", "straight_5", "slalom_3", "slalom_5", "random_5"]
CAMERA_SHARE = 3  # a camera table has this many times fewer heats
INVENTED = 100  # tracks


def play(a: str, b: str = "idle", *, games: int, seed: int, **settings: Any) -> MatchResult:
    return arena.play_match("racing", f"house:{a}", f"house:{b}", games=games, seed=seed, settings=settings)


def solo(result: MatchResult) -> str:
    """The first seat's completion, and its mean time when it finishes."""
    completion, lap_time = result.metrics[0]["completion"], result.metrics[0]["lap_time"]
    return f"{completion:.1%}, {lap_time:.2f} s" if completion else "0%"


def invented_tracks(seed: int) -> list[dict[str, Any]]:
    """Up to seven gates, anywhere in a hall and facing any way, for one or two laps."""
    rng, tracks = np.random.default_rng(seed), list[dict[str, Any]]()
    while len(tracks) < INVENTED:
        reach, height = rng.choice([6, 10, 20]), rng.choice([3, 9])
        poses = rng.uniform((-reach, -reach, 1, -180), (reach, reach, height, 180), (rng.integers(1, 8), 4)).tolist()
        gates = [{"position": pose[:3], "yaw": pose[3]} for pose in poses]
        track = {"name": f"hall_{len(tracks)}", "start": [0, 0, 2], "laps": int(rng.integers(1, 3)), "gate": gates}
        try:
            load_scenario("racing", {"track": track})
        except ArenaError:  # such as gates that overlap
            continue
        tracks.append(track)
    return tracks


def print_tracks(run: Play, pilots: Iterable[str], rows: Mapping[str, Mapping[str, Any]]) -> None:
    cells = [[label, *(solo(run(pilot, **settings)) for pilot in pilots)] for label, settings in rows.items()]
    print_table(["", *(f"`{pilot}`" for pilot in pilots)], cells)


def print_duels(run: Play, pairs: Iterable[tuple[str, str]], **settings: Any) -> None:
    """The first pilot's score, with a draw as half a win, and the heats that a disqualification decided."""
    rows = []
    for a, b in pairs:
        ghost, contact = (run(a, b, contact=mode, **settings) for mode in (False, True))
        scores = [(result.wins[0] + result.draws / 2) / result.games for result in (ghost, contact)]
        shares = *scores, contact.endings.get("disqualified", 0) / contact.games
        rows.append([f"`{a}` against `{b}`", *(f"{share:.1%}" for share in shares)])
    print_table(["", "Ghost", "Contact", "Disqualifications"], rows)


def microseconds(pilot: str, games: int, seed: int, **settings: Any) -> float:
    """Of processor time, for a tick of a drone that is racing."""
    scenario = load_scenario("racing", settings)
    info = arena.MatchInfo(scenario.name, scenario.rules_version, scenario.public_settings, scenario.spec, games, seed)
    policy, seconds, ticks = build(scenario.house()[pilot], info), 0.0, 0
    wave = Wave(scenario, 0, np.random.default_rng(seed).integers(2**63, size=games, dtype=np.uint64))
    while len(wave.live):
        obs, began = wave.observe(0), time.thread_time()
        sticks: NDArray[np.float32] = policy(obs)
        seconds, ticks = seconds + time.thread_time() - began, ticks + int(obs["racing"].sum())
        actions = np.empty((2, *sticks.shape), np.int16)
        quantize(np.stack([sticks, sticks]), actions)
        wave.step(actions)
    return 1e6 * seconds / ticks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=300, help="heats for each cell")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    use_one_core()
    run = partial(play, games=options.games, seed=options.seed)
    by_camera = partial(play, games=max(options.games // CAMERA_SHARE, 1), seed=options.seed, camera=True)
    invented = invented_tracks(options.seed)

    rows: dict[str, dict[str, Any]] = {f"`{track}`": {"track": track} for track in MIXED}
    print_tracks(run, PILOTS, rows | {"Invented tracks": {"track": invented}})

    changes: list[dict[str, Any]] = [{}, *({"level": level} for level in (1, 2, 3)), {"randomize": True}]
    changes += [{"gates_ahead": ahead} for ahead in (1, 2)] + [{"gate_opening": width} for width in (0.8, 1)]
    rows = {", ".join(f"`{k} = {v}`".lower() for k, v in each.items()) or "`mixed`": each for each in changes}
    rows["Invented tracks, `gates_ahead = 10`"] = {"track": invented, "gates_ahead": 10}
    rows["`straight_200`"] = {"track": "straight_200", "games": max(options.games // 15, 1)}
    print_tracks(run, ["pro"], rows)

    print_duels(run, [*combinations(("pro", "daredevil", "steady", "rookie"), 2), ("pro", "pro")])

    rows = {f"`{track}`": {"track": track} for track in ("straight_5", "slalom_5", "random_5", "random_10")}
    rows |= {f"`{track}`": {"track": track} for track in ("split_s", "alphapilot")}
    rows |= {f"`random_5`, {width} pixels wide": {"track": "random_5", "image_width": width} for width in (64, 320)}
    print_tracks(by_camera, CAMERA_PILOTS, rows)
    print_duels(by_camera, combinations(reversed(CAMERA_PILOTS), 2), track=CAMERA_LEAGUE)

    costs = {
        "`pro` on `mixed`": microseconds("pro", 1024, options.seed),
        "`pro` on `straight_10`": microseconds("pro", 1024, options.seed, track="straight_10"),
        "`rookie` on `mixed`": microseconds("rookie", 1024, options.seed),
        "`vision` on `random_5`": microseconds("vision", 64, options.seed, track="random_5", camera=True),
    }
    print_table(["", "µs a drone-tick"], [[label, f"{cost:.1f}"] for label, cost in costs.items()])


if __name__ == "__main__":
    main()
