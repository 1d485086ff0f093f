"""Checks of an environment's options, with errors that say what to write instead."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, suggest
from arena.scenarios import Scenario, ScenarioName, check_sport, load_scenario


def require(name: str, value: object, holds: bool, rule: str) -> None:
    if not holds:
        raise ArenaError(f"`{name}` should be {rule}, not {value!r:.80}.")


def is_whole(value: object, least: int, most: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most


def chosen_scenario(scenario: ScenarioName | Scenario, settings: Mapping[str, Any] | None) -> Scenario:
    forms = "a sport's name or an instance of a Scenario, or the path of a settings file"
    require("scenario", scenario, isinstance(scenario, str | PathLike | Scenario), forms)
    require("settings", settings, isinstance(settings, Mapping | None), "a dictionary by the settings' names")
    if not isinstance(scenario, Scenario):
        return load_scenario(scenario, settings, folder=Path.cwd())
    if settings:
        raise ArenaError("A Scenario has its settings already. Give `settings` only with a sport's name.")
    check_sport(type(scenario))
    return scenario


def refuse_strays(strays: Mapping[str, object], scenario: Scenario, options: Iterable[str]) -> None:
    """For keywords that are none of the `options`."""
    for name, value in strays.items():
        if name in type(scenario).model_fields:
            raise ArenaError(f"`{name}` is a setting of {scenario.name}. Write settings={{{name!r}: {value!r:.80}}}.")
        raise ArenaError(f"There is no option `{name}`. {suggest(name, options)}")


def fix_option(options: dict[str, Any], name: str, value: object, reason: str) -> None:
    """Set an option that an adapter has no choice in. The user may repeat it, and no more."""
    if options.setdefault(name, value) != value:
        raise ArenaError(f"`{name}` cannot be {options[name]!r:.80} here: {reason}.")
