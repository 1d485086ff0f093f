"""The league file."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from arena import defaults
from arena.errors import ArenaError, suggest
from arena.league.formats import Stage, parse_stage
from arena.league.formats.stage import Figure
from arena.league.log import check_label, folded
from arena.match.clock import TimeControl
from arena.match.terms import MAX_GAMES
from arena.policies import AgentReference
from arena.scenarios import Scenario, find_scenario, load_scenario
from arena.validation import Settings, read_toml

_TABLES = "Head each stage with [[stage]] and each entrant with [[entrant]]. Other tables come once."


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


class Limits(Settings):
    """The [limits] table."""

    versions_per_day: int = Field(default=5, ge=0)
    matches_at_once: int = Field(default=128, ge=1, le=1000)
    matches_per_entrant: int = Field(default=4, ge=1, le=16)
    practice_matches: int = Field(default=4, ge=0, le=256)
    model_megabytes: int = Field(default=2000, ge=1)
    replay_gigabytes: float | None = Field(default=None, ge=0)


class _TopLevel(Settings):
    name: str = Field(description='the league\'s title, such as name = "Spring league"')
    scenario: str = Field(description='the sport, as scenario = "NAME"')
    games: int | None = Field(default=None, ge=1, le=MAX_GAMES)
    seed: int | None = Field(default=None, ge=0)
    rank_by: Figure | None = None
    lookahead: int = Field(default=8, ge=1)
    hang_seconds: float = Field(default=defaults.HANG_SECONDS, ge=0)
    settings: dict[str, Any] = Field(default={}, description="a table, headed [settings]")
    clock: dict[str, Any] = Field(default={}, description="a table, headed [clock]")
    limits: dict[str, Any] = Field(default={}, description="a table, headed [limits]")
    stage: list[dict[str, Any]] = Field(description="one or more tables, each headed [[stage]]")
    entrant: list[dict[str, Any]] = Field(default=[], description="tables, each headed [[entrant]]")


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
    rank_by: Figure | None = None
    limits: Limits = field(default_factory=Limits)
    text: str = ""  # of its file

    @property
    def is_reproducible(self) -> bool:
        """As far as its file goes: teams may be entered besides."""
        return self.seed is not None and all(entry.agent for entry in self.entries.values())


def read_league(path: Path) -> League:
    """Raises ArenaError with the file, the key and the fix."""
    values = read_toml(path, "league", _TABLES)
    try:
        return _league(values, path.resolve().parent, path.read_text("utf-8-sig"))
    except ArenaError as error:
        raise ArenaError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None


def stored_tables(text: str) -> tuple[TimeControl, Limits]:
    """Of a league file that has been run, and so is sound."""
    values = tomllib.loads(text)
    return TimeControl.parse(values.get("clock", {})), Limits.parse(values.get("limits", {}))


def _league(values: dict[str, Any], folder: Path, text: str) -> League:
    _check_placement(values)
    top = _TopLevel.parse(values)
    check_label(top.name, "'name'")
    scenario = load_scenario(top.scenario, top.settings, "[settings]", folder)
    stages = tuple(parse_stage(table, f"[[stage]] {index}") for index, table in enumerate(top.stage, 1))
    entries = [Entry.parse(table, f"[[entrant]] {index}") for index, table in enumerate(top.entrant, 1)]
    for name, count in Counter(folded(entry.name) for entry in entries).items():
        if count > 1:
            raise ArenaError(f"{count} entrants have the name '{name}', if case is ignored. Give each its own.")
    _check_stages(stages, [entry.name for entry in entries])
    return League(
        name=top.name,
        scenario=scenario,
        games=top.games or scenario.match_games,
        seed=top.seed,
        lookahead=top.lookahead,
        hang_seconds=top.hang_seconds,
        clock=TimeControl.parse(top.clock, "[clock]"),
        stages=stages,
        entries={entry.name: entry for entry in entries},
        folder=folder,
        rank_by=top.rank_by,
        limits=Limits.parse(top.limits, "[limits]"),
        text=text,
    )


def _check_stages(stages: tuple[Stage, ...], names: list[str]) -> None:
    if not stages:
        raise ArenaError("a league needs at least one [[stage]].")
    for index, stage in enumerate(stages, 1):
        where = f"[[stage]] {index}"
        if stage.is_endless and index < len(stages):
            raise ArenaError(f"{where} never ends, so the next would never begin. Give it 'matches' or 'until'.")
        if stage.starts and stage.has_expired(stage.starts):
            raise ArenaError(f"{where}: 'until' should come after 'starts'.")
        for name in (name for name in stage.examiners if name not in names):
            hint = suggest(name, names) if names else "Add one for it."
            raise ArenaError(f"{where}: the opponent '{name}' is not the name of an [[entrant]]. {hint}")


def _check_placement(values: dict[str, Any]) -> None:
    """In TOML a key belongs to the table above it, which is easily missed when a line is added."""
    name = values.get("scenario")
    settings = set(find_scenario(name).model_fields) if isinstance(name, str) else set()
    tables = {"settings": settings, "clock": set(TimeControl.model_fields), "limits": set(Limits.model_fields)}
    for table, keys in tables.items():
        if strays := values.keys() & keys:
            raise ArenaError(f"'{min(strays)}' belongs under [{table}].")
        if isinstance(values.get(table), dict) and (strays := values[table].keys() & _TopLevel.model_fields):
            raise ArenaError(f"[{table}]: '{min(strays)}' belongs at the top of the file, above every table.")
