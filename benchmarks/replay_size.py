"""The size of 3v3 replays, and how fast they verify."""

import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import arena
from arena.player import Agent


def noise(obs: arena.Observation) -> NDArray[np.float64]:
    """Actions that cannot be compressed, and drones that tumble."""
    return np.random.uniform(-1, 1, (len(obs), *obs.spec.action_shape))


def main() -> None:
    agents: dict[str, str | Agent] = {"pro": "house:pro", "noise": noise}
    print(f"{'':6} {'games':>6} {'bytes a game-tick':>18} {'file, MB':>9} {'verified game-ticks/s':>22}")
    with tempfile.TemporaryDirectory() as folder:
        for name, agent in agents.items():
            for games in (32, 1024):
                path = Path(folder, f"{name}-{games}.replay")
                ticks = arena.play_match("volleyball", agent, agent, games=games, replay=path).game_ticks
                arena.verify_replay(path)  # so that loading the kernels is not timed
                began = time.perf_counter()
                arena.verify_replay(path)
                speed, size = ticks / (time.perf_counter() - began), path.stat().st_size
                print(f"{name:6} {games:6} {size / ticks:18.0f} {size / 1e6:9.1f} {speed:22,.0f}")


if __name__ == "__main__":
    main()
