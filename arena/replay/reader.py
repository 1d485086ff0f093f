"""Looking at a recorded match. Nothing is simulated, so a replay stays readable after its rules have changed."""

import json
from dataclasses import dataclass
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.outcome import ACTION_SCALE, DRAW, EVENT, Entrant, Events
from arena.replay.container import ReplayError
from arena.replay.records import Chunk, WaveEnd, WaveStart, read_body, read_header
from arena.wire.messages import decode_spec


@dataclass(frozen=True)
class RecordedGame:
    seed: int
    side: int  # the seat that had the first side, such as the serve
    winner: int | None  # a seat; None for a draw, or if both seats forfeited
    ending: str
    actions: NDArray[np.float32]  # [ticks, seats, *action_shape], as applied
    poses: dict[str, NDArray[np.float32]]  # each [ticks + 1, *shape], from the start on, in seat 0's frame
    events: Events  # `kind` indexes the replay's `event_kinds`
    metrics: tuple[dict[str, float], ...]  # by seat


class Replay:
    """A replay file's header. Games are read from the file when asked for."""

    def __init__(self, path: Path) -> None:
        self._header = header = read_header(path)
        self.path = path
        self.scenario = header.scenario.name
        self.rules_version = header.scenario.rules_version
        self.spec = decode_spec(header.scenario.spec)
        self.entrants = tuple(Entrant(each.name, each.version) for each in header.entrants)
        self.games = header.games
        self.event_kinds = tuple(header.event_kinds)
        try:
            self.settings: dict[str, Any] = dict(json.loads(header.scenario.settings_json))
        except (ValueError, TypeError):
            raise ReplayError(path, "its settings are not a JSON object") from None

    def game(self, game: int) -> RecordedGame:
        """The game with this id, from 0 to `games` − 1."""
        actions = [np.empty((0, 2, *self.spec.action_shape), np.int16)]
        poses, events = [], []
        for record in read_body(self.path):
            match record:
                case WaveStart(first, seeds) if first <= game < first + len(seeds):
                    seed, poses = int(seeds[game - first]), [record.poses[game - first, None]]
                case Chunk():
                    rows = np.flatnonzero(record.games == game)
                    actions.append(record.actions[:, rows].swapaxes(0, 1))
                    poses.append(record.poses[rows])
                    events.append(record.events[record.events["game"] == game].tobytes())
                case WaveEnd(first, outcomes) if first <= game < first + len(outcomes):
                    outcome = outcomes[game - first]
                    return RecordedGame(
                        seed=seed,
                        side=int(outcome["side"]),
                        winner=int(outcome["winner"]) if outcome["winner"] < DRAW else None,
                        ending=self._header.endings[outcome["ending"]],
                        actions=np.concatenate(actions) * np.float32(1 / ACTION_SCALE),
                        poses=self._named(np.concatenate(poses)),
                        events=np.frombuffer(b"".join(events), EVENT),
                        metrics=tuple(
                            dict(zip(self._header.metrics, seat, strict=True)) for seat in outcome["metrics"].tolist()
                        ),
                    )
        raise ArenaError(f"{self.path} has games 0 to {self.games - 1}, and no game {game}.")

    def _named(self, poses: NDArray[np.int16]) -> dict[str, NDArray[np.float32]]:
        fields = self._header.poses
        parts = np.split(poses, np.cumsum([prod(field.shape) for field in fields])[:-1], axis=1)
        return {
            field.name: part.reshape(-1, *field.shape) * np.float32(field.step)
            for field, part in zip(fields, parts, strict=True)
        }


def read_replay(path: str | PathLike[str]) -> Replay:
    """Raises ArenaError, now or when a game is read, if the file is not a whole replay."""
    return Replay(Path(path))
