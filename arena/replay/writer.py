"""Records a match as it is played. Coding, compression and the disk are left to a thread of the writer's own."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from arena.errors import ArenaError
from arena.outcome import EVENT, Entrant
from arena.replay.container import MAGIC, SIGNATURE, encode_series, pack
from arena.scenarios import Scenario
from arena.scenarios.wave import Frame, Wave
from arena.v1 import replay_pb2
from arena.v1.replay_pb2 import ReplayRecord
from arena.wire import encode_scenario

DRAFT_SUFFIX = ".draft"
_CHUNK_BYTES = 4 * 2**20  # before compression
_MAX_WAITING = 4  # records; beyond that the match waits for the disk


def replay_header(scenario: Scenario, entrants: Sequence[Entrant], games: int) -> replay_pb2.ReplayHeader:
    return replay_pb2.ReplayHeader(
        scenario=encode_scenario(scenario.name, scenario.rules_version, scenario.model_dump(), scenario.spec),
        entrants=[replay_pb2.Entrant(name=name, version=version) for name, version in entrants],
        games=games,
        poses=[replay_pb2.PoseField(**vars(each)) for each in scenario.poses],
        event_kinds=scenario.events,
        endings=scenario.endings,
        metrics=scenario.metrics,
    )


def draft_of(replay: Path) -> Path:
    """Where a replay is written until it is whole. A writer that is killed leaves it behind."""
    return replay.with_name(replay.name + DRAFT_SUFFIX)


class ReplayWriter:
    """The file appears at `path` only in `finish`, whole and flushed to the disk. Always call `close`."""

    def __init__(self, path: Path, header: replay_pb2.ReplayHeader) -> None:
        self._path = path
        self._draft = draft_of(path)
        try:
            _refuse_to_overwrite(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._draft.open("wb")
        except OSError as error:
            raise self._failure(error) from None
        self._thread = ThreadPoolExecutor(1, "replay")
        self._waiting: deque[Future[object]] = deque()
        self._frames: list[Frame] = []
        self._frame_bytes = self._first_tick = 0
        self._later(lambda: self._file.write(SIGNATURE + pack(ReplayRecord(header=header))))

    def begin(self, wave: Wave) -> None:
        self._first_tick = 0
        poses = encode_series(wave.start_poses)
        start = replay_pb2.WaveStart(first_game=wave.first_game, seeds=wave.seeds.tolist(), poses=poses)
        self._write(lambda: ReplayRecord(wave_start=start))

    def add(self, frame: Frame) -> None:
        """The frame's arrays must not change afterwards."""
        self._frames.append(frame)
        self._frame_bytes += frame.actions.nbytes + frame.poses.nbytes
        if self._frame_bytes >= _CHUNK_BYTES:
            self._flush()

    def end(self, wave: Wave) -> None:
        self._flush()
        end = replay_pb2.WaveEnd(
            winners=wave.outcomes["winner"].tolist(),
            endings=wave.outcomes["ending"].tolist(),
            ticks=wave.outcomes["ticks"].tolist(),
            metrics=wave.outcomes["metrics"].tobytes(),
        )
        self._write(lambda: ReplayRecord(wave_end=end))

    def finish(self, digest: str) -> None:
        """Blocks until the file is safe."""
        self._write(lambda: ReplayRecord(footer=replay_pb2.ReplayFooter(digest=digest)))
        self._settle(0)  # nothing is published if an earlier write failed
        self._later(self._publish)
        self._settle(0)

    def close(self) -> None:
        """Leaves nothing behind of a replay that was not finished."""
        self._thread.shutdown(cancel_futures=True)
        with suppress(OSError):  # a full disk, which has been reported already
            self._file.close()
        self._draft.unlink(missing_ok=True)

    def _flush(self) -> None:
        frames, first_tick = self._frames, self._first_tick
        if frames:
            self._frames, self._frame_bytes, self._first_tick = [], 0, first_tick + len(frames)
            self._write(lambda: _chunk(frames, first_tick))

    def _write(self, make: Callable[[], ReplayRecord]) -> None:
        self._later(lambda: self._file.write(pack(make())))

    def _later(self, work: Callable[[], object]) -> None:
        self._waiting.append(self._thread.submit(work))
        self._settle(_MAX_WAITING)

    def _settle(self, allowed: int) -> None:
        while len(self._waiting) > allowed:
            try:
                self._waiting.popleft().result()
            except OSError as error:
                raise self._failure(error) from None

    def _publish(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()
        self._draft.replace(self._path)
        if os.name == "posix":  # where the new name itself must be flushed
            folder = os.open(self._path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _failure(self, error: OSError) -> ArenaError:
        return ArenaError(f"Cannot write the replay {self._path}: {error.strerror}.")


def _refuse_to_overwrite(path: Path) -> None:
    with suppress(FileNotFoundError), path.open("rb") as existing:
        if existing.read(len(MAGIC)) not in (MAGIC, b""):
            raise ArenaError(f"{path} exists and is not a replay. Choose another name for the replay.")


def _chunk(frames: list[Frame], first_tick: int) -> ReplayRecord:
    """Turns ticks of many games into each game's run of ticks, along which values change slowly."""
    ids = np.concatenate([frame.games for frame in frames])
    lowest = ids.min()
    order = np.argsort((ids - lowest).astype(np.uint16), kind="stable")  # 16 bits get a radix sort
    ticks = np.bincount(ids - lowest)
    actions = np.concatenate([frame.actions for frame in frames], axis=1).take(order, axis=1)
    events = np.frombuffer(b"".join([frame.events.tobytes() for frame in frames]), EVENT)

    record = ReplayRecord()
    chunk = record.chunk
    chunk.first_tick = first_tick
    chunk.games.extend((lowest + np.flatnonzero(ticks)).tolist())
    chunk.ticks.extend(ticks[ticks > 0].tolist())
    chunk.actions = encode_series(actions.swapaxes(0, 1).reshape(len(ids), -1))
    chunk.poses = encode_series(np.concatenate([frame.poses for frame in frames]).take(order, axis=0))
    chunk.checksums = np.concatenate([frame.checksums for frame in frames])[order].tobytes()
    chunk.events = events[np.argsort(events["game"], kind="stable")].tobytes()
    return record
