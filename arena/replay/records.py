"""A replay's records as arrays, each checked for its place in the file and its shape. No sport's code is needed."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.outcome import EVENT, NEITHER, Events, Outcomes, outcome_dtype
from arena.replay.container import ReplayError, decode_series, read_records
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


class Chunk(NamedTuple):
    """Game `games[i]` has the `ticks[i]` rows from `starts[i]` on."""

    first_tick: int
    games: NDArray[np.int64]
    ticks: NDArray[np.int64]
    starts: NDArray[np.int64]
    actions: NDArray[np.int16]  # [rows, seats, *action_shape]
    poses: NDArray[np.int16]
    checksums: NDArray[np.uint32]
    events: Events


class WaveEnd(NamedTuple):
    first_game: int
    outcomes: Outcomes


def read_header(path: Path) -> ReplayHeader:
    for record in read_records(path):
        if record.WhichOneof("payload") != "header" or len(record.header.entrants) != 2:
            raise ReplayError(path, "the file does not begin with a valid header")
        return record.header
    raise ReplayError(path, "the file is cut short before its header")


def read_body(path: Path, *, chunks: bool = True) -> Iterator[WaveStart | Chunk | WaveEnd | ReplayFooter]:
    """All that follows the header. Without `chunks`, they are passed over undecoded."""
    header, records = read_header(path), read_records(path)
    next(records)
    pose_size = sum(prod(field.shape) for field in header.poses)
    previous, wave = "header", range(0)
    for record in records:
        kind = record.WhichOneof("payload") or "nameless"
        if kind not in _FOLLOWERS[previous]:
            raise ReplayError(path, f"a {kind} record cannot follow a {previous} record")
        previous = kind
        try:
            if kind == "wave_start":
                start = record.wave_start
                wave = range(wave.stop, wave.stop + len(start.seeds))
                _expect(start.first_game == wave.start and len(wave) > 0, f"it should start at game {wave.start}")
                poses = decode_series(start.poses, len(wave), pose_size)
                yield WaveStart(wave.start, np.array(start.seeds, np.uint64), poses)
            elif kind == "wave_end":
                yield WaveEnd(wave.start, _outcomes(record.wave_end, header, wave))
            elif kind == "footer":
                _expect(wave.stop == header.games, f"it comes after {wave.stop} of {header.games} games")
                yield record.footer
            elif chunks:
                yield _chunk(record.chunk, header, pose_size)
        except ValueError as error:
            raise ReplayError(path, f"a {kind} record is malformed: {error}") from None
    if previous != "footer":
        raise ReplayError(path, "the file is cut short: it has no footer")


def _chunk(message: replay_pb2.Chunk, header: ReplayHeader, pose_size: int) -> Chunk:
    games, ticks = np.array(message.games, np.int64), np.array(message.ticks, np.int64)
    _expect(0 < len(games) == len(ticks) and (np.diff(games) > 0).all() and ticks.all(), "its list of games is wrong")
    rows, shape = int(ticks.sum()), (2, header.scenario.spec.drones, len(header.scenario.spec.controls))
    events = np.frombuffer(message.events, EVENT)
    _expect(np.isin(events["kind"], range(len(header.event_kinds))).all(), "an event is of no known kind")
    return Chunk(
        message.first_tick,
        games,
        ticks,
        starts=np.cumsum(ticks) - ticks,
        actions=decode_series(message.actions, rows, prod(shape)).reshape(rows, *shape),
        poses=decode_series(message.poses, rows, pose_size),
        checksums=np.frombuffer(message.checksums, "<u4").reshape(rows),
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
