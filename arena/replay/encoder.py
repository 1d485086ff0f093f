"""A match's header, waves and frames as replay records."""

from collections.abc import Sequence
from math import prod

import numpy as np

from arena.outcome import Entrant
from arena.replay.series import SeriesEncoder
from arena.scenarios import Scenario
from arena.scenarios.wave import Frame, Wave
from arena.v1 import replay_pb2
from arena.v1.replay_pb2 import ReplayRecord
from arena.wire.messages import encode_scenario

_CHUNK_BYTES = 2**17  # before compression: small enough to stay in the processor's cache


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


class WaveEncoder:
    """Call `start`, then `add` for each frame and `chunk` whenever `is_full`, then `chunk` for the rest, and `end`."""

    def __init__(self, wave: Wave) -> None:
        (games, pose_size), action_size = wave.start_poses.shape, prod(wave.spec.action_shape)
        self._wave = wave
        self._full: int = _CHUNK_BYTES // (2 * (2 * action_size + pose_size))
        self._actions = [SeriesEncoder(games, action_size, self._full + games) for _ in range(2)]
        self._poses = SeriesEncoder(games, pose_size, self._full + games)
        self._games, self._places = wave.live, np.arange(games, dtype="<u2")  # of the last frame's rows
        self._row_by_place = np.arange(games)
        self._ticks: list[tuple[bytes, bytes, bytes]] = []  # places, checksums and events
        self._first_tick = self.rows = 0

    @property
    def is_full(self) -> bool:
        return self.rows > self._full

    def start(self) -> ReplayRecord:
        wave = self._wave
        self._poses.add(wave.start_poses, None)
        start = replay_pb2.WaveStart(first_game=wave.first_game, seeds=wave.seeds.tolist(), poses=self._poses.take())
        return ReplayRecord(wave_start=start)

    def add(self, frame: Frame) -> None:
        old_rows = None
        if frame.games is not self._games:
            self._games, places = frame.games, frame.games - self._wave.first_game
            old_rows, self._places = self._row_by_place[places], places.astype("<u2")
            self._row_by_place[places] = np.arange(len(places))
        self._actions[0].add(frame.actions[0], old_rows)
        self._actions[1].add(frame.actions[1], old_rows)
        self._poses.add(frame.poses, old_rows)
        self._ticks.append((self._places.tobytes(), frame.checksums.tobytes(), frame.events.tobytes()))
        self.rows += len(frame.games)

    def chunk(self) -> ReplayRecord:
        record, (places, checksums, events) = ReplayRecord(), zip(*self._ticks, strict=True)
        chunk = record.chunk  # filled in place: a message handed to a constructor is copied
        chunk.first_tick = self._first_tick
        chunk.rows_by_tick.extend(len(each) // self._places.itemsize for each in places)
        chunk.games, chunk.checksums, chunk.events = b"".join(places), b"".join(checksums), b"".join(events)
        chunk.actions.extend(seat.take() for seat in self._actions)
        chunk.poses = self._poses.take()
        self._first_tick, self._ticks, self.rows = self._first_tick + len(self._ticks), [], 0
        return record

    def end(self) -> ReplayRecord:
        outcomes = self._wave.outcomes
        end = replay_pb2.WaveEnd(
            winners=outcomes["winner"].tolist(),
            endings=outcomes["ending"].tolist(),
            ticks=outcomes["ticks"].tolist(),
            metrics=outcomes["metrics"].tobytes(),
        )
        return ReplayRecord(wave_end=end)
