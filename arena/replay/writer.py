"""Records a match as it is played. The disk, and a large match's coding, are left to a thread of the writer's own."""

import hashlib
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from arena.replay.container import SIGNATURE, pack
from arena.replay.draft import Draft
from arena.replay.encoder import WaveEncoder
from arena.scenarios.wave import Frame, Wave
from arena.v1 import replay_pb2
from arena.v1.replay_pb2 import ReplayRecord

_CHUNK_BYTES = 2**17  # before compression: small enough to stay in the processor's cache
_CHUNK_TICKS = 50  # at most, for those who watch the draft. By a clock, replays would differ between hosts.
_FEW_GAMES = 64  # whose short ticks would lose more in sharing the interpreter than the thread saves them
_MAX_WAITING = 64  # records; beyond that the match waits for the disk


class ReplayWriter:
    """The file appears at `path` only in `finish`, whole and flushed to the disk. Always call `close`.

    It holds as many games as the header says. If the match has more, it is a replay of the first, complete in itself.
    """

    def __init__(self, path: Path, header: replay_pb2.ReplayHeader) -> None:
        self._draft, self._games, self._digest = Draft(path), header.games, hashlib.sha256()
        self._thread = ThreadPoolExecutor(1, "replay")
        self._waiting: deque[Future[object]] = deque()
        self._frames: list[Frame] = []
        self._frame_bytes = 0
        self._later(lambda: self._draft.append(SIGNATURE))
        self._write(lambda: ReplayRecord(header=header))

    def begin_wave(self, wave: Wave) -> None:
        self._wave, self._kept = wave, max(0, min(len(wave.seeds), self._games - wave.first_game))
        if self._kept:
            self._encoder = WaveEncoder(wave, self._kept)
            self._write(self._encoder.start)

    @property
    def wants_frames(self) -> bool:
        return self._kept == len(self._wave.seeds) or self._wave.live.min() < self._games

    def add(self, frame: Frame) -> None:
        """The frame's arrays must not change afterwards."""
        frame = frame if self._kept == len(self._wave.seeds) else frame.below(self._games)
        self._frames.append(frame)
        self._frame_bytes += frame.actions.nbytes + frame.poses.nbytes

    def send_off(self, at_least: int = _CHUNK_BYTES) -> None:
        """Call just before each step. The agents are idle and the interpreter is free, so the thread gets on best."""
        if self._frame_bytes < at_least and len(self._frames) < _CHUNK_TICKS:
            return
        is_idle = not self._waiting or self._waiting[-1].done()
        if is_idle and len(self._frames[0].games) <= _FEW_GAMES:
            self._later(partial(self._draft.append, pack(self._encoder.chunk(self._frames))))
        else:
            self._write(partial(self._encoder.chunk, self._frames))
        self._frames, self._frame_bytes = [], 0

    def end_wave(self) -> None:
        if self._kept:
            self.send_off(at_least=1)
            self._write(self._encoder.end)
            self._later(partial(self._digest.update, self._wave.fingerprint(self._kept)))

    def finish(self) -> None:
        """Blocks until the file is safe."""
        self._write(lambda: ReplayRecord(footer=replay_pb2.ReplayFooter(digest=self._digest.hexdigest())))
        self._settle(0)  # nothing is published if an earlier write failed
        self._later(self._draft.publish)
        self._settle(0)

    def close(self) -> None:
        """Leaves nothing behind of a replay that was not finished."""
        self._thread.shutdown(cancel_futures=True)
        self._draft.close()

    def _write(self, make: Callable[[], ReplayRecord]) -> None:
        self._later(lambda: self._draft.append(pack(make())))

    def _later(self, work: Callable[[], object]) -> None:
        self._waiting.append(self._thread.submit(work))
        self._settle(_MAX_WAITING)

    def _settle(self, allowed: int) -> None:
        while len(self._waiting) > allowed:
            self._waiting.popleft().result()
