"""Racing's speed on one core beside Crazyflow's, and the camera's.

A drone-tick is 20 ms of one drone, in four substeps. Ours has the rules, the observation, the reward and the resets.
Crazyflow's has the dynamics alone.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from zlib_ng import zlib_ng

import arena
from arena.scenarios import load_scenario
from arena.wire.ticks import RAW_DEFLATE
from benchmarks.measuring import flown_by_pro, medians, peer, print_table, use_one_core

REPEATS, TICKS = 7, 400
BATCHES = (32, 1024, 4096)
TIMED: Mapping[str, Mapping[str, Any]] = {
    "`mixed`": {},
    "`slalom_5`": {"track": "slalom_5"},
    "`split_s`, level 2, randomized": {"track": "split_s", "level": 2, "randomize": True},
    "`slalom_100`": {"track": "slalom_100"},
}
PEER_CONTROLS = {"Crazyflow, with its rate loop": "body_rate", "Crazyflow, rotor speeds and no controller": "rotor_vel"}
CAMERA = {"camera": True, "track": ["slalom_5", "random_5", "straight_10"]}


def print_stepping() -> None:
    runs = {
        (name, games): flown_by_pro(load_scenario("racing", settings), games, TICKS)
        for name, settings in TIMED.items()
        for games in BATCHES
    }
    for games in BATCHES:
        runs["`mixed`, with no reward", games] = flown_by_pro(load_scenario("racing"), games, TICKS, rewards=False)
        for name, control in PEER_CONTROLS.items():
            runs[name, games] = peer("crazyflow", games=games, control=control)
    speeds = medians(runs, REPEATS)
    names = dict.fromkeys(name for name, _ in speeds)
    rows = ([name, *(f"{speeds[name, games] / 1e6:.2f}" for games in BATCHES)] for name in names)
    print_table(["Million drone-ticks a second", *(f"{games:,} games" for games in BATCHES)], rows)


def print_frames() -> None:
    sizes = (160, 8), (160, 1024), (640, 8)
    runs = {
        (width, games): flown_by_pro(load_scenario("racing", CAMERA | {"image_width": width}), games, 100)
        for width, games in sizes
    }
    speeds = medians(runs, REPEATS)
    rows = ([f"{width} × {width * 9 // 16}, {games:,} games", f"{speeds[width, games]:,.0f}"] for width, games in sizes)
    print_table(["Camera mode, stepping", "Frames a second"], rows)


def camera_match(games: int, remote: bool) -> float:
    result = arena.play_match("racing", "house:vision", "house:pro", games=games, settings=CAMERA, remote=remote)
    assert result.forfeits == (0, 0)
    return 2 * result.game_ticks / result.seconds


def print_camera_matches() -> None:
    """On every core, since there are three processes."""
    speeds = medians({(n, remote): partial(camera_match, n, remote) for n in (8, 64) for remote in (False, True)}, 5)
    rows = ([f"{games} games", *(f"{speeds[games, remote]:,.0f}" for remote in (False, True))] for games in (8, 64))
    print_table(["Frames a second, `vision` against `pro`", "In one process", "Over gRPC"], rows)

    sent, vision = list[tuple[int, int]](), load_scenario("racing", CAMERA).house()["vision"]

    class Counting:
        def __init__(self, info: arena.MatchInfo) -> None:
            self._pilot: Any = vision(info)  # type: ignore[arg-type]

        def __call__(self, obs: arena.Observation) -> object:
            sent.append((len(obs), len(zlib_ng.compress(obs["camera"].data, 1, RAW_DEFLATE))))
            return self._pilot(obs)

    arena.play_match("racing", Counting, "house:pro", settings=CAMERA)
    frames, size = np.sum(sent, axis=0)
    print(f"A frame takes {size / frames:,.0f} bytes on the wire.\n")


if __name__ == "__main__":
    print_camera_matches()
    use_one_core()
    print_stepping()
    print_frames()
