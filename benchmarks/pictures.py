"""Draws the picture at the top of each sport's page, from matches between house agents."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import arena
from arena.envs import BatchEnv
from arena.player import build
from arena.replay.reader import RecordedGame
from arena.scenarios import load_scenario

IMAGES = Path(__file__).parents[1] / "docs" / "images"
Picture = NDArray[np.uint8]


def recorded(sport: str, rival: str, seed: int, **settings: Any) -> list[RecordedGame]:
    with tempfile.TemporaryDirectory() as folder:
        replay = Path(folder, "match.replay")
        arena.play_match(sport, "house:pro", f"house:{rival}", games=64, seed=seed, settings=settings, replay=replay)
        return list(arena.read_replay(replay))


def drawn(sport: str, game: RecordedGame, ticks: int | None = None, **settings: Any) -> Picture:
    return load_scenario(sport, settings).draw({name: each[:ticks] for name, each in game.poses.items()}, game.scenery)


def volleyball() -> Picture:
    game = max(recorded("volleyball", "spiker", seed=1), key=lambda game: len(game.actions))
    return drawn("volleyball", game, round(game.events["time"][4] / 0.02))


def racing() -> Picture:
    heat = drawn("racing", recorded("racing", "rookie", seed=1, track="split_s")[0], 290, track="split_s")
    env = BatchEnv("racing", settings={"camera": True, "track": "slalom_5"})
    obs, pilot = env.reset(seed=1), build(env.scenario.house()["vision"], env.info)
    while obs["gates_passed"][0] < 1 or obs["frame_age"][0]:
        obs = env.step(pilot(obs)).observation
    return np.hstack([heat, obs["camera"][0].repeat(4, axis=0).repeat(4, axis=1)])


def formation() -> Picture:
    def gap(game: RecordedGame) -> float:
        """In score, where both arrive."""
        low, high = sorted(seat["score"] for seat in game.metrics)
        return high - low if low > 50 else 0

    return np.hstack(
        [
            drawn("formation", max(recorded("formation", "potential", seed, preset=preset), key=gap), preset=preset)
            for preset, seed in (("hard", 2), ("expert", 1))
        ]
    )


if __name__ == "__main__":
    for draw in (volleyball, racing, formation):
        Image.fromarray(draw()).save(IMAGES / f"{draw.__name__}.png", optimize=True)
