"""A match's header, waves and frames as replay records."""

from collections.abc import Sequence
from math import prod

import numpy as np

from arena.outcome import Entrant
from arena.replay.series import Series
from arena.scenarios import Scenario
from arena.scenarios.wave import Frame, Wave
from arena.v1 import replay_pb2
from arena.v1.replay_pb2 import ReplayRecord
from arena.wire.messages import encode_fields


def replay_header(scenario: Scenario, entrants: Sequence[Entrant], games: int) -> replay_pb2.ReplayHeader:
    return replay_pb2.ReplayHeader(
        scenario=scenario.to_message(scenario.model_dump()),
        entrants=[replay_pb2.Entrant(name=name, version=version) for name, version in entrants],
        games=games,
        poses=[replay_pb2.PoseField(**vars(each)) for each in scenario.poses],
        event_kinds=scenario.events,
        endings=scenario.endings,
        metrics=scenario.metrics,
        scenery=encode_fields(scenario.scenery),
    )


class WaveEncoder:
    """Call `start`, `chunk` for each stretch of frames in turn, and `end`. The wave may meanwhile be played on.

    It records the wave's first `games`, and the frames must hold no others.
    """

    def __init__(self, wave: Wave, games: int) -> None:
        self._wave, self._games, self._tick = wave, games, 0
        self._actions = [Series(games, prod(wave.spec.action_shape)) for _ in range(2)]
        self._poses = Series(games, wave.start_poses.shape[1])

    def start(self) -> ReplayRecord:
        wave, games = self._wave, self._games
        poses, scenery = self._poses.encode([wave.start_poses[:games]], np.arange(games)), wave.scenery[:games]
        start = replay_pb2.WaveStart(
            first_game=wave.first_game, seeds=wave.seeds[:games].tolist(), poses=poses, scenery=scenery.tobytes()
        )
        return ReplayRecord(wave_start=start)

    def chunk(self, frames: Sequence[Frame]) -> ReplayRecord:
        games, actions, poses, checksums, events = zip(*frames, strict=True)
        places = np.concatenate(games, dtype=np.intp) - self._wave.first_game
        record = ReplayRecord()
        chunk = record.chunk  # filled in place: a message handed to a constructor is copied
        chunk.first_tick, self._tick = self._tick, self._tick + len(frames)
        chunk.rows_by_tick.extend(map(len, games))
        chunk.games, chunk.checksums = places.astype("<u2").tobytes(), b"".join(checksums)
        by_seat = np.concatenate(actions, axis=1).reshape(2, len(places), -1)
        for series, rows in zip(self._actions, by_seat, strict=True):
            chunk.actions.append(series.encode([rows], places))
        chunk.poses = self._poses.encode(poses, places)
        chunk.events = b"".join([tick.tobytes() for tick in events if len(tick)])
        return record

    def end(self) -> ReplayRecord:
        outcomes = self._wave.outcomes[: self._games]
        end = replay_pb2.WaveEnd(
            winners=outcomes["winner"].tolist(),
            endings=outcomes["ending"].tolist(),
            ticks=outcomes["ticks"].tolist(),
            metrics=outcomes["metrics"].tobytes(),
        )
        return ReplayRecord(wave_end=end)
