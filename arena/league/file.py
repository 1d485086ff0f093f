"""The league file."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from arena import defaults
from arena.errors import ArenaError, suggest
from arena.league.formats import FORMATS, Stage
from arena.league.log import check_label
from arena.match.clock import TimeControl
from arena.match.terms import MAX_GAMES
from arena.policies import AgentReference
from arena.scenarios import Scenario, find_scenario, load_scenario
from arena.validation import Settings, read_toml

_TABLES = "Head each stage with [[stage]] and each entrant with [[entrant]]. [settings] and [clock] come once."


class Entry(Settings):
    """An [[entrant]] table. With neither `agent` nor `command`, it is a remote competitor with a token."""

    name: str = Field(description='the entrant\'s name, such as name = "pro"')
    agent: str | None = None
    command: list[str] | None = Field(default=None, min_length=1, description='a list, such as ["python", "team.py"]')
    version: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            check_label(self.name, "'name'")
            if self.version is not None:
                check_label(self.version, "'version'")
            if self.agent is not None:
                AgentReference(self.agent)
        except ArenaError as error:
            raise ValueError(error) from None
        if self.agent is not None and self.command is not None:
            raise ValueError("it has both 'agent' and 'command'. Keep one.")
        if self.agent is None and self.version is not None:
            raise ValueError("'version' goes with 'agent'. An entrant that connects gives its own.")
        return self

    @property
    def is_remote(self) -> bool:
        return self.agent is None and self.command is None


class _TopLevel(Settings):
    name: str = Field(description='the league\'s title, such as name = "Spring league"')
    scenario: str = Field(description='the sport, as scenario = "NAME"')
    games: int | None = Field(default=None, ge=1, le=MAX_GAMES)
    seed: int | None = Field(default=None, ge=0)
    lookahead: int = Field(default=8, ge=1)
    hang_seconds: float = Field(default=defaults.HANG_SECONDS, ge=0)
    settings: dict[str, Any] = Field(default={}, description="a table, headed [settings]")
    clock: dict[str, Any] = Field(default={}, description="a table, headed [clock]")
    stage: list[dict[str, Any]] = Field(description="one or more tables, each headed [[stage]]")
    entrant: list[dict[str, Any]] = Field(description="two or more tables, each headed [[entrant]]")


@dataclass(frozen=True)
class League:
    name: str
    scenario: Scenario
    games: int  # per match
    seed: int | None
    lookahead: int
    hang_seconds: float  # 0 for no limit
    clock: TimeControl
    stages: tuple[Stage, ...]
    entries: Mapping[str, Entry]  # by name
    folder: Path  # where its agents' paths and its commands start from

    @property
    def is_reproducible(self) -> bool:
        return self.seed is not None and all(entry.agent for entry in self.entries.values())


def read_league(path: Path) -> League:
    """Raises ArenaError with the file, the key and the fix."""
    values = read_toml(path, "league", _TABLES)
    try:
        return _league(values, path.resolve().parent)
    except ArenaError as error:
        raise ArenaError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None


def _league(values: dict[str, Any], folder: Path) -> League:
    _check_placement(values)
    top = _TopLevel.parse(values)
    check_label(top.name, "'name'")
    scenario = load_scenario(top.scenario, top.settings, "[settings]", folder)
    games = top.games or scenario.match_games
    clock = TimeControl.parse(top.clock, "[clock]")
    stages = tuple(_stage(table, f"[[stage]] {index}") for index, table in enumerate(top.stage, 1))
    entries = [Entry.parse(table, f"[[entrant]] {index}") for index, table in enumerate(top.entrant, 1)]

    if not stages or len(entries) < 2:
        raise ArenaError("a league needs at least one [[stage]] and two [[entrant]] tables.")
    for index, stage in enumerate(stages[:-1], 1):
        if stage.is_endless:
            raise ArenaError(f"[[stage]] {index} never ends, so the next would never begin. Give it 'matches'.")
    name, count = Counter(unicodedata.normalize("NFKC", entry.name).casefold() for entry in entries).most_common(1)[0]
    if count > 1:
        raise ArenaError(f"{count} entrants have the name '{name}', if case is ignored. Give each its own.")
    by_name = {entry.name: entry for entry in entries}
    return League(top.name, scenario, games, top.seed, top.lookahead, top.hang_seconds, clock, stages, by_name, folder)


def _check_placement(values: dict[str, Any]) -> None:
    """In TOML a key belongs to the table above it, which is easily missed when a line is added."""
    name = values.get("scenario")
    settings = set(find_scenario(name).model_fields) if isinstance(name, str) else set()
    for table, keys in (("settings", settings), ("clock", set(TimeControl.model_fields))):
        if strays := values.keys() & keys:
            raise ArenaError(f"'{min(strays)}' belongs under [{table}].")
        if isinstance(values.get(table), dict) and (strays := values[table].keys() & _TopLevel.model_fields):
            raise ArenaError(f"[{table}]: '{min(strays)}' belongs at the top of the file, above every table.")


def _stage(table: dict[str, Any], where: str) -> Stage:
    if "format" not in table:
        raise ArenaError(f"{where}: the key 'format' is missing. {suggest('', FORMATS)}")
    name = str(table["format"])
    if name not in FORMATS:
        raise ArenaError(f"{where}: there is no format '{name}'. {suggest(name, FORMATS)}")
    return FORMATS[name].parse(table, f"{where} ({name})")
