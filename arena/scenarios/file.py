"""A file in place of a sport's name: a league file, or the few lines of one that its competitors download."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from arena.errors import ArenaError
from arena.scenarios.scenario import Scenario
from arena.validation import Settings, read_toml

_TABLES = "[settings] and [clock] come once each, with every other key above them."


class SettingsFile(Settings):
    name: str | None = None
    scenario: str = Field(description='the sport, as scenario = "NAME"')
    rules_version: int | None = None
    games: int | None = Field(default=None, ge=1)
    settings: dict[str, Any] = Field(default={}, description="a table, headed [settings]")
    clock: dict[str, Any] = Field(default={}, description="a table, headed [clock]")


def read_settings(path: Path, find: Callable[[str], type[Scenario]]) -> tuple[Scenario, SettingsFile]:
    """Raises ArenaError with the file, the key and the fix. `find` gives the sport of a name."""
    values = read_toml(path, "settings", _TABLES)
    try:
        own = {key: value for key, value in values.items() if key in SettingsFile.model_fields}
        file = SettingsFile.parse(own)
        sport = find(file.scenario)
        if file.rules_version not in (None, sport.rules_version):
            raise ArenaError(
                f"it is for version {file.rules_version} of the rules of {sport.name}, and this release has version "
                f"{sport.rules_version}. Install the release that the league runs."
            )
        _check_placement(values, file, sport)
        if "stage" not in values:  # the other keys of a league file are the league's to check
            SettingsFile.parse(values)
        return sport.parse(file.settings, "[settings]", path.parent), file
    except ArenaError as error:
        raise ArenaError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None


def _check_placement(values: Mapping[str, Any], file: SettingsFile, sport: type[Scenario]) -> None:
    """In TOML a key belongs to the table above it, which is easily missed when a line is added."""
    top, settings = set(SettingsFile.model_fields), set(sport.model_fields)
    if strays := {*values, *file.clock} & (settings - top):
        raise ArenaError(f"'{min(strays)}' belongs under [settings].")
    if strays := {*file.settings, *file.clock} & (top - settings):
        raise ArenaError(f"'{min(strays)}' belongs at the top of the file, above every table.")


def overridden(scenario: Scenario, settings: Mapping[str, Any], where: str, folder: Path) -> Scenario:
    """The scenario with these settings on top of its own.

    A downloaded file spells out every setting. Those that go without saying are dropped first, or they would hold
    out against a new setting that fills them in, such as a preset.
    """
    whole = kept = scenario.model_dump()
    for key in reversed(whole):
        fewer = {other: value for other, value in kept.items() if other != key}
        with suppress(ArenaError):
            if scenario.parse(fewer).model_dump() == whole:
                kept = fewer
    return scenario.parse(kept | dict(settings), where, folder)
