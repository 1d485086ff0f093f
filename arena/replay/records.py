"""A replay's records as arrays, each checked for its place in the file and its shape. No sport's code is needed."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.outcome import EVENT, NEITHER, Events, Outcomes, outcome_dtype
from arena.replay.container import ReplayError, read_records
from arena.replay.header import read_header
from arena.replay.limits import MAX_RECORD_BYTES
from arena.replay.series import Series
from arena.scenarios.wave import MAX_WAVE_GAMES
from arena.v1 import replay_pb2
from arena.v1.replay_pb2 import ReplayFooter, ReplayHeader, ReplayRecord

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


Part: TypeAlias = WaveStart | Chunk | WaveEnd | ReplayFooter


def read_body(path: Path, *, chunks: bool = True) -> Iterator[Part]:
    """All that follows the header. Without `chunks`, they are passed over undecoded."""
    decoder, records = BodyDecoder(path, read_header(path), chunks=chunks), read_records(path)
    next(records)
    part = None
    for record in records:
        if (part := decoder.decode(record)) is not None:
            yield part
    if not isinstance(part, ReplayFooter):
        raise ReplayError(path, "the file is cut short: it has no footer")


class BodyDecoder:
    """Give it each record that follows the header, in turn. It raises ReplayError."""

    def __init__(self, path: Path, header: ReplayHeader, *, chunks: bool = True) -> None:
        self._path, self._header, self._chunks = path, header, chunks
        self._previous, self._games = "header", 0

    def decode(self, record: ReplayRecord) -> Part | None:
        """None for a chunk that is passed over."""
        kind = record.WhichOneof("payload") or "nameless"
        if kind not in _FOLLOWERS[self._previous]:
            raise ReplayError(self._path, f"a {kind} record cannot follow a {self._previous} record")
        self._previous = kind
        try:
            return self._decode(kind, record)
        except ValueError as error:
            raise ReplayError(self._path, f"a {kind} record is malformed: {error}") from None

    def _decode(self, kind: str, record: ReplayRecord) -> Part | None:
        header = self._header
        if kind == "wave_start":
            _expect(record.wave_start.first_game == self._games, f"it should start at game {self._games}")
            self._wave = _WaveDecoder(header, record.wave_start)
            self._games = self._wave.games.stop
            _expect(self._games <= header.games, f"it goes beyond the match's {header.games} games")
            return self._wave.start
        if kind == "wave_end":
            return WaveEnd(self._wave.games.start, _outcomes(record.wave_end, header, self._wave.games))
        if kind == "footer":
            _expect(self._games == header.games, f"it comes after {self._games} of {header.games} games")
            return record.footer
        return self._wave.chunk(record.chunk) if self._chunks else None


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
