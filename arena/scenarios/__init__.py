"""The sports, by name. Nothing outside this package knows one from another."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from arena.errors import ArenaError, suggest
from arena.scenarios.scenario import PoseField, Scenario

__all__ = ["DEFAULT", "HOUSE_VERSION", "NAMES", "PoseField", "Scenario", "load_scenario"]

DEFAULT = "volleyball"
_SPORTS = {"volleyball": "arena.scenarios.volleyball:Volleyball"}
NAMES = tuple(_SPORTS)
HOUSE_VERSION = "house-1"  # raised when any house agent would act otherwise, so that old results are kept apart


def load_scenario(name: str, settings: Mapping[str, Any] | None = None, where: str = "settings") -> Scenario:
    """Raises ArenaError for an unknown name or a setting that the sport does not accept."""
    if name not in _SPORTS:
        raise ArenaError(f"There is no scenario '{name}'. {suggest(name, _SPORTS)}")
    sport: type[Scenario] = pkgutil.resolve_name(_SPORTS[name])
    return sport.parse(settings or {}, where)
