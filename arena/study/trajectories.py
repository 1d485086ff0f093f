"""Matches as one Parquet table of observations, actions and rewards, for imitation learning."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from arena.errors import ArenaError, suggest
from arena.outcome import ABSENT, DRAW
from arena.replay.container import ReplayError
from arena.replay.playback import layout, playable_scenario, seats_of
from arena.replay.reader import Replay
from arena.scenarios import Scenario
from arena.study.draft import drafted
from arena.study.episodes import Episodes, play_episodes
from arena.study.parquet import RowGroups, has_metadata, to_column
from arena.study.sources import Source, find_sources
from arena.study.tape import Tape, read_tapes

METADATA_KEY = b"arena"
_PART_BYTES = 64 * 2**20  # of the games that are played at once, and so held until their last is over
_IMAGE_SHRINKAGE = 16  # about the least that a PNG file saves


@dataclass(frozen=True)
class Exported:
    replays: int
    episodes: int
    rows: int


class _Plan(NamedTuple):
    """What is exported of one replay."""

    path: Path
    match: int | None
    names: tuple[str, ...]  # this and the next by seat
    versions: tuple[str, ...]
    settings: int  # indexes the distinct settings


def export_trajectories(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    out: str | PathLike[str],
    *,
    entrant: str | None = None,
    won: bool = False,
) -> Exported:
    """Write a row for each tick that each seat played, with the columns that docs/replays.md lists.

    `paths` are replay files, folders of them, or the folders of leagues and evaluations, whose void matches are left
    out. `entrant` keeps only the seats of that name, and `won` only the winner's seat of each game.

    Raises ArenaError, and writes nothing, if a replay is damaged or of other rules, if the replays' specs differ, or
    if no row is left.
    """
    given = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
    with drafted(Path(out), ".parquet", lambda path: has_metadata(path, METADATA_KEY)) as file:
        plans, settings = _plan(find_sources(given), entrant)
        metadata = _metadata(playable_scenario(Replay(plans[0].path)), settings)
        episodes = rows = 0
        with RowGroups(file, {METADATA_KEY: json.dumps(metadata).encode()}) as groups:
            for plan in plans:
                for table, count in _tables(plan, entrant, won, episodes):
                    groups.add(table)
                    episodes, rows = episodes + count, rows + len(table)
        if not rows:
            who = "the seats" if entrant is None else f"'{entrant}'"
            raise ArenaError(f"There is nothing to export: {who} {'won no game in play' if won else 'played no tick'}.")
    return Exported(len(plans), episodes, rows)


def _plan(sources: Iterable[Source], entrant: str | None) -> tuple[list[_Plan], list[dict[str, Any]]]:
    """Reads only headers, so that replays which do not go together are refused before the work begins."""
    plans: list[_Plan] = []
    settings: dict[str, int] = {}
    everyone: set[str] = set()
    first: Replay | None = None
    for replay, match, entrants in sources:
        names, versions = zip(*entrants, strict=True)
        everyone.update(names)
        if entrant is None or entrant in names:
            first = first or replay
            _check_alike(first, replay)
            place = settings.setdefault(json.dumps(replay.settings), len(settings))
            plans.append(_Plan(replay.path, match, names, versions, place))
    if not everyone:
        raise ArenaError("There is nothing to export: no match that counts has a replay.")
    if not plans:
        hint = suggest(str(entrant), sorted(name for name in everyone - {ABSENT.name} if name.isprintable()))
        raise ArenaError(f"No entrant of these matches is called '{entrant}'. {hint}")
    return plans, [json.loads(each) for each in settings]


def _check_alike(first: Replay, replay: Replay) -> None:
    if (first.scenario, first.rules_version) != (replay.scenario, replay.rules_version):
        this, that = (f"{each.scenario} under version {each.rules_version} of the rules" for each in (replay, first))
        raise ReplayError(replay.path, f"it is {this}, and {first.path} is {that}. Export them apart")
    if layout(first.spec) != layout(replay.spec):
        changed = [key for key, value in replay.settings.items() if first.settings.get(key) != value]
        cause = f" (they differ in {', '.join(changed)})" if changed else ""
        raise ReplayError(replay.path, f"its spec is not that of {first.path}{cause}. Export them apart")


def _metadata(scenario: Scenario, settings: list[dict[str, Any]]) -> dict[str, Any]:
    spec = asdict(scenario.spec)
    for field in spec["fields"]:
        field["start"] = scenario.spec.columns[field["name"]].start
    return {"scenario": scenario.name, "rules_version": scenario.rules_version, "spec": spec, "settings": settings}


def _tables(plan: _Plan, entrant: str | None, won: bool, first_episode: int) -> Iterator[tuple[pa.Table, int]]:
    """Each with its number of episodes."""
    replay = Replay(plan.path)
    scenario = playable_scenario(replay)
    seats = np.array([seat in seats_of(replay, scenario) and entrant in (None, plan.names[seat]) for seat in (0, 1)])
    spec = scenario.spec
    row_bytes = 4 * spec.state_size + sum(each.size for each in spec.images) // _IMAGE_SHRINKAGE + 64
    for wave in read_tapes(replay, scenario):
        for tape in wave.split(max(1, _PART_BYTES // (row_bytes * max(1, int(seats.sum()))))):
            wanted = seats & ((tape.outcomes["winner"][:, None] == (0, 1)) | (not won))
            if episodes := play_episodes(replay, scenario, tape, wanted):
                yield _table(plan, scenario, tape, episodes, first_episode), len(episodes.games)
                first_episode += len(episodes.games)


def _table(plan: _Plan, scenario: Scenario, tape: Tape, episodes: Episodes, first_episode: int) -> pa.Table:
    seats, steps, count = episodes.seats, episodes.steps, len(episodes.steps["tick"])
    outcomes = tape.outcomes[episodes.games - tape.games.start]

    def each_row(by_episode: NDArray[np.integer], dtype: type = np.int32) -> pa.Array:
        return pa.array(by_episode.astype(dtype).repeat(episodes.lengths))

    def words(choices: Iterable[str], by_episode: NDArray[np.integer]) -> pa.Array:
        return pa.DictionaryArray.from_arrays(each_row(by_episode), pa.array(choices, pa.string()))

    results = np.where(outcomes["winner"] == DRAW, 1, 2 * (outcomes["winner"] == seats))
    columns = {
        "episode": each_row(first_episode + np.arange(len(seats)), np.int64),
        "file": words([str(plan.path).encode(errors="replace").decode()], np.zeros_like(seats)),
        "match": pa.repeat(pa.scalar(plan.match, pa.int32()), count),
        "settings": pa.repeat(pa.scalar(plan.settings, pa.int32()), count),
        "game": each_row(episodes.games),
        "seat": each_row(seats, np.int8),
        "entrant": words(plan.names, seats),
        "version": words(plan.versions, seats),
        "opponent": words(plan.names, 1 - seats),
        "tick": pa.array(steps["tick"], pa.int32()),
        **{name: to_column(steps[name]) for name in ("observation", "action", "reward", "drone_rewards")},
        **{name: to_column(steps[name]) for name in ("terminated", "truncated")},
        "outcome": words(("loss", "draw", "win"), results),
        "ending": words(scenario.endings, outcomes["ending"]),
    }
    images = {f"image_{name}": pa.array(files, pa.large_binary()) for name, files in episodes.images.items()}
    return pa.table(columns | images)
