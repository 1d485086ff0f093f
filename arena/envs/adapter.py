"""What the adapters to other libraries share, apart from spaces."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from arena.envs.step import Episodes
from arena.errors import ArenaError
from arena.scenarios import Scenario

RENDER_MODES = ["rgb_array"]


@contextmanager
def gym_extra() -> Iterator[None]:
    """Around an import of one of the extra's libraries."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"This environment needs '{error.name}'. Install it with: pip install 'drone-arena[gym]'"
        raise ModuleNotFoundError(advice, name=error.name) from None


def render_metadata(scenario: Scenario, render_mode: str | None) -> dict[str, Any]:
    if render_mode not in (None, *RENDER_MODES):
        raise ArenaError(f"`render_mode` should be 'rgb_array' or None, not {render_mode!r}.")
    modes = [] if type(scenario).draw is Scenario.draw else RENDER_MODES
    return {"render_modes": modes, "render_fps": max(1, round(1 / scenario.spec.tick_seconds))}


def episode_info(episodes: Episodes, index: int) -> dict[str, Any]:
    """One episode in plain values. A score or a metric that does not apply is left out."""
    metrics = {name: float(values[index]) for name, values in episodes.metrics.items()}
    score = float(episodes.scores[index])
    return {
        "ending": str(episodes.endings[index]),
        **({} if math.isnan(score) else {"score": score}),
        "length": int(episodes.lengths[index]),
        "return": float(episodes.returns[index]),
        "metrics": {name: value for name, value in metrics.items() if not math.isnan(value)},
    }
