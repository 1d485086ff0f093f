"""The sports, by name. Nothing outside this package knows one from another."""

import pkgutil
from collections.abc import Mapping
from importlib.metadata import entry_points
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from arena.errors import ArenaError, suggest
from arena.scenarios.file import overridden, read_settings
from arena.scenarios.scenario import PoseField, Scenario

__all__ = [
    "BUILT_IN",
    "DEFAULT",
    "PoseField",
    "Scenario",
    "ScenarioName",
    "Setup",
    "check_sport",
    "find_scenario",
    "load_scenario",
    "load_setup",
    "names_a_file",
    "scenario_names",
]

ScenarioName: TypeAlias = str | PathLike[str]  # a sport's name, or the path of a league file or a settings file

DEFAULT = "volleyball"
ENTRY_POINT_GROUP = "drone_arena.scenarios"
BUILT_IN = {
    "volleyball": "arena.scenarios.volleyball:Volleyball",
    "racing": "arena.scenarios.racing:Racing",
    "formation": "arena.scenarios.formation:Formation",
}
_REQUIRED = ("name", "rules_version", "rulings", "events", "reward_terms")  # besides the abstract methods


def scenario_names() -> list[str]:
    """Ours, and then those of other installed packages."""
    return [*BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names - BUILT_IN.keys())]


def find_scenario(name: str) -> type[Scenario]:
    """Raises ArenaError for an unknown name, or for another package's scenario that is broken."""
    if name in BUILT_IN:
        sport: type[Scenario] = pkgutil.resolve_name(BUILT_IN[name])
        return sport
    targets = sorted({entry.value for entry in entry_points(group=ENTRY_POINT_GROUP, name=name)})
    if not targets:
        raise ArenaError(f"There is no scenario '{name}'. {suggest(str(name), scenario_names())}")
    if len(targets) > 1:
        raise ArenaError(f"The name '{name}' is claimed by both {' and '.join(targets)}. Uninstall one.")
    try:
        sport = pkgutil.resolve_name(targets[0])
    except Exception as error:
        raise ArenaError(f"Cannot load the scenario '{name}' from {targets[0]}: {error!r}") from error
    if not (isinstance(sport, type) and issubclass(sport, Scenario) and getattr(sport, "name", None) == name):
        raise ArenaError(f"{targets[0]} should be a subclass of arena.scenarios.Scenario with the name '{name}'.")
    check_sport(sport)
    return sport


def check_sport(sport: type[Scenario]) -> None:
    """Raises ArenaError for a mistake in the class's attributes, which would otherwise show far from its cause."""
    if missing := [*(each for each in _REQUIRED if not hasattr(sport, each)), *sorted(sport.__abstractmethods__)]:
        mistake = f"it does not define {', '.join(f'`{each}`' for each in missing)}"
    elif not isinstance(sport.rules_version, int) or sport.rules_version < 0:
        mistake = f"its `rules_version` should be a whole number, not {sport.rules_version!r}"
    elif not isinstance(sport.events, tuple | list) or list(sport.events[:1]) != ["ruling"]:
        mistake = f"its `events` should be a tuple that begins with 'ruling', not {sport.events!r}"
    elif strays := set(sport.stops) - set(sport.events[1:]):
        mistake = f"its `stops` {sorted(strays)} are not among its `events`"
    elif strays := set(sport.truncations) - set(sport.stops or sport.rulings):
        mistake = f"its `truncations` {sorted(strays)} are not among its `{'stops' if sport.stops else 'rulings'}`"
    else:
        return
    raise ArenaError(f"The scenario {sport.__module__}:{sport.__qualname__} cannot be played: {mistake}.")


class Setup(NamedTuple):
    """A sport, and how its matches are played."""

    scenario: Scenario
    games: int  # in a match
    clock: Mapping[str, Any]  # a file's [clock] table, as it is written


def names_a_file(name: ScenarioName) -> bool:
    return isinstance(name, PathLike) or str(name).lower().endswith(".toml")


def load_setup(
    name: ScenarioName, settings: Mapping[str, Any] | None = None, where: str = "settings", folder: Path | None = None
) -> Setup:
    """Raises ArenaError for an unknown name or a setting that the sport does not accept.

    `name` may be a league file or a settings file, whose own settings these override. It, or a setting, may name a
    file only if `folder` says where paths start: those from a replay or a server may not.
    """
    if folder is None or not names_a_file(name):
        scenario = find_scenario(str(name)).parse(settings or {}, where, folder)
        return Setup(scenario, scenario.match_games, {})
    scenario, file = read_settings(folder / expanduser(name), find_scenario)  # noqa: PTH111  # keeps an unknown ~user
    if settings:
        scenario = overridden(scenario, settings, where, folder)
    return Setup(scenario, file.games or scenario.match_games, file.clock)


def load_scenario(
    name: ScenarioName, settings: Mapping[str, Any] | None = None, where: str = "settings", folder: Path | None = None
) -> Scenario:
    """The sport of `load_setup`."""
    return load_setup(name, settings, where, folder).scenario
