"""A replay's records as arrays, each checked for its place in the file and its shape. No sport's code is needed."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.outcome import EVENT, NEITHER, Events, Outcomes, outcome_dtype
from arena.replay.container import ReplayError, read_records
from arena.replay.header import read_header
from arena.replay.limits import MAX_RECORD_BYTES
from arena.replay.series import Series
from arena.scenarios.wave import MAX_WAVE_GAMES
from arena.v1 import replay_pb2
from arena.v1.replay_pb2 import ReplayFooter, ReplayHeader

_FOLLOWERS = {
    "header": ("wave_start",),
    "wave_start": ("chunk", "wave_end"),
    "chunk": ("chunk", "wave_end"),
    "wave_end": ("wave_start", "footer"),
    "footer": (),
}


class WaveStart(NamedTuple):
    first_game: int
    seeds: NDArray[np.uint64]
    poses: NDArray[np.int16]
    scenery: NDArray[np.float32]


class Chunk(NamedTuple):
    """A row for each tick of each game, tick after tick."""

    first_tick: int
    rows_by_tick: list[int]
    games: NDArray[np.int64]  # ids
    actions: NDArray[np.int16]  # [seats, rows, *action_shape]
    poses: NDArray[np.int16]
    checksums: NDArray[np.uint32]
    events: Events


class WaveEnd(NamedTuple):
    first_game: int
    outcomes: Outcomes


def read_body(path: Path, *, chunks: bool = True) -> Iterator[WaveStart | Chunk | WaveEnd | ReplayFooter]:
    """All that follows the header. Without `chunks`, they are passed over undecoded."""
    header, records = read_header(path), read_records(path)
    next(records)
    previous, games = "header", 0
    for record in records:
        kind = record.WhichOneof("payload") or "nameless"
        if kind not in _FOLLOWERS[previous]:
            raise ReplayError(path, f"a {kind} record cannot follow a {previous} record")
        previous = kind
        try:
            if kind == "wave_start":
                _expect(record.wave_start.first_game == games, f"it should start at game {games}")
                wave = _WaveDecoder(header, record.wave_start)
                games = wave.games.stop
                _expect(games <= header.games, f"it goes beyond the match's {header.games} games")
                yield wave.start
            elif kind == "wave_end":
                yield WaveEnd(wave.games.start, _outcomes(record.wave_end, header, wave.games))
            elif kind == "footer":
                _expect(games == header.games, f"it comes after {games} of {header.games} games")
                yield record.footer
            elif chunks:
                yield wave.chunk(record.chunk)
        except ValueError as error:
            raise ReplayError(path, f"a {kind} record is malformed: {error}") from None
    if previous != "footer":
        raise ReplayError(path, "the file is cut short: it has no footer")


class _WaveDecoder:
    def __init__(self, header: ReplayHeader, start: replay_pb2.WaveStart) -> None:
        count, spec = len(start.seeds), header.scenario.spec
        self.games = range(start.first_game, start.first_game + count)
        self._action_shape, self._event_kinds = (spec.drones, len(spec.controls)), len(header.event_kinds)
        action_size, pose_size = prod(self._action_shape), sum(prod(field.shape) for field in header.poses)
        tick_bytes = 2 * count * (2 * action_size + pose_size)
        _expect(0 < count <= MAX_WAVE_GAMES and tick_bytes <= MAX_RECORD_BYTES, "its size is out of range")
        self._actions = [Series(count, action_size) for _ in range(2)]
        self._poses = Series(count, pose_size)
        poses = self._poses.decode(start.poses, np.arange(count))
        scenery = np.frombuffer(start.scenery, "<f4").reshape(count, sum(prod(each.shape) for each in header.scenery))
        self.start = WaveStart(start.first_game, np.array(start.seeds, np.uint64), poses, scenery)

    def chunk(self, message: replay_pb2.Chunk) -> Chunk:
        places, events = np.frombuffer(message.games, "<u2").astype(np.intp), np.frombuffer(message.events, EVENT)
        _expect(sum(message.rows_by_tick) == len(places) and all(message.rows_by_tick), "its rows do not add up")
        _expect(0 < 4 * len(places) == len(message.checksums), "it should have rows, and a checksum for each")
        _expect(((events["kind"] >= 0) & (events["kind"] < self._event_kinds)).all(), "an event is of no known kind")
        actions = [seat.decode(data, places) for seat, data in zip(self._actions, message.actions, strict=True)]
        return Chunk(
            message.first_tick,
            list(message.rows_by_tick),
            games=self.games.start + places,
            actions=np.stack(actions).reshape(2, len(places), *self._action_shape),
            poses=self._poses.decode(message.poses, places),
            checksums=np.frombuffer(message.checksums, "<u4"),
            events=events,
        )


def _outcomes(message: replay_pb2.WaveEnd, header: ReplayHeader, wave: range) -> Outcomes:
    _expect(len(message.winners) == len(message.endings) == len(message.ticks) == len(wave), "games are missing")
    known = max(message.winners) <= NEITHER and max(message.endings) < min(len(header.endings), 256)
    _expect(known, "a result is of no known kind")
    metrics = np.frombuffer(message.metrics, "<f4").reshape(len(wave), 2, len(header.metrics))
    outcomes = np.zeros(len(wave), outcome_dtype(len(header.metrics)))
    outcomes["side"], outcomes["metrics"] = np.array(wave) % 2, metrics
    outcomes["winner"], outcomes["ending"], outcomes["ticks"] = message.winners, message.endings, message.ticks
    return outcomes


def _expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)
