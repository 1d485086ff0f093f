"""Looking at a recorded match. Nothing is simulated, so a replay stays readable after its rules have changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.outcome import ACTION_SCALE, DRAW, EVENT, Entrant, Events
from arena.replay.container import ReplayError
from arena.replay.header import read_header, read_settings
from arena.replay.records import Chunk, WaveEnd, WaveStart, read_body
from arena.scenarios.scenario import PoseField, unpack
from arena.wire.messages import decode_fields, decode_spec


@dataclass(frozen=True)
class RecordedGame:
    seed: int
    side: int  # the seat that had the first side, such as the serve
    winner: int | None  # a seat; None for a draw, or if both seats forfeited
    ending: str
    actions: NDArray[np.float32]  # [ticks, seats, *action_shape], as applied
    poses: dict[str, NDArray[np.float32]]  # each [ticks + 1, *shape], from the start on, in seat 0's frame
    scenery: dict[str, NDArray[np.float32]]  # what stands still throughout, such as a race's gates
    events: Events  # `kind` indexes the replay's `event_kinds`
    metrics: tuple[dict[str, float], ...]  # by seat


class Replay:
    """A replay file's header. Games are read from the file when asked for."""

    def __init__(self, path: Path) -> None:
        self.header = header = read_header(path)
        self.path = path
        self.scenario = header.scenario.name
        self.rules_version = header.scenario.rules_version
        self.spec = decode_spec(header.scenario.spec)
        self.entrants = tuple(Entrant(each.name, each.version) for each in header.entrants)
        self.games = header.games
        self.event_kinds = tuple(header.event_kinds)
        self.pose_steps = {each.name: each.step for each in header.poses}  # each pose is a multiple of its step
        self._poses = [PoseField(each.name, tuple(each.shape), each.step) for each in header.poses]
        self._scenery = decode_fields(header.scenery)
        self.settings = read_settings(path, header)

    def game(self, game: int) -> RecordedGame:
        """The game with this id, from 0 to `games` − 1. It takes a pass over the file: for many, iterate instead."""
        if not 0 <= game < self.games:
            raise ArenaError(f"{self.path} has games 0 to {self.games - 1}, and no game {game}.")
        return next(self.read(range(game, game + 1)))

    def __iter__(self) -> Iterator[RecordedGame]:
        """Every game in the order of their ids, with one wave in memory at a time."""
        return self.read(range(self.games))

    def unpack_poses(self, rows: NDArray[np.int16]) -> dict[str, NDArray[np.float32]]:
        return unpack(self._poses, rows)

    def unpack_scenery(self, row: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
        return {name: values[0] for name, values in unpack(self._scenery, row[None]).items()}

    def name_result(self, winner: int, ending: int) -> tuple[int | None, str]:
        """A stored winner and ending as a RecordedGame has them."""
        if winner < 0 or not 0 <= ending < len(self.header.endings):
            raise ReplayError(self.path, "a result is of no known kind")
        return int(winner) if winner < DRAW else None, self.header.endings[ending]

    def read(self, wanted: range) -> Iterator[RecordedGame]:
        """Those with these ids, which must be consecutive, in one pass over the file."""

        def among(games: NDArray[np.integer]) -> NDArray[np.bool_]:
            return (games >= wanted.start) & (games < wanted.stop)

        for record in read_body(self.path):
            match record:
                case WaveStart():
                    start, ids, events = record, [np.empty(0, int)], [np.empty(0, EVENT)]
                    actions, poses = [np.empty((0, 2, *self.spec.action_shape), np.int16)], [record.poses[:0]]
                case Chunk():
                    rows = among(record.games)
                    ids.append(record.games[rows])
                    actions.append(record.actions.swapaxes(0, 1)[rows])
                    poses.append(record.poses[rows])
                    events.append(record.events[among(record.events["game"])])
                case WaveEnd(first, outcomes):
                    games = range(max(first, wanted.start), min(first + len(outcomes), wanted.stop))
                    event_ids = [each["game"] for each in events]
                    parts = (
                        _by_game(actions, ids, games),
                        _by_game(poses, ids, games),
                        _by_game(events, event_ids, games),
                    )
                    for game, *recording in zip(games, *parts, strict=True):
                        yield self._assemble(start, game - first, outcomes[game - first], *recording)

    def _assemble(
        self,
        start: WaveStart,
        place: int,
        outcome: np.void,
        actions: NDArray[np.int16],
        poses: NDArray[np.int16],
        events: Events,
    ) -> RecordedGame:
        winner, ending = self.name_result(outcome["winner"], outcome["ending"])
        return RecordedGame(
            seed=int(start.seeds[place]),
            side=int(outcome["side"]),
            winner=winner,
            ending=ending,
            actions=actions * np.float32(1 / ACTION_SCALE),
            poses=self.unpack_poses(np.concatenate([start.poses[place, None], poses])),
            scenery=self.unpack_scenery(start.scenery[place]),
            events=events,
            metrics=tuple(dict(zip(self.header.metrics, seat, strict=True)) for seat in outcome["metrics"].tolist()),
        )


def _by_game(pieces: list[NDArray[Any]], ids: list[NDArray[Any]], games: range) -> list[NDArray[Any]]:
    """The pieces' rows, which have these game ids, as one array for each of `games`."""
    keys = np.concatenate(ids)
    order = np.argsort(keys, kind="stable")
    return np.split(np.concatenate(pieces)[order], np.searchsorted(keys[order], games))[1:]


def read_replay(path: str | PathLike[str]) -> Replay:
    """Raises ArenaError, now or when a game is read, if the part of the file that is needed is missing or damaged."""
    return Replay(Path(path))
