"""A match's header, waves and frames as replay records."""

from collections.abc import Sequence
from math import prod

import numpy as np

from arena.outcome import EVENT, Entrant
from arena.replay.series import Series
from arena.scenarios import Scenario
from arena.scenarios.wave import Frame, Wave
from arena.v1 import replay_pb2
from arena.v1.replay_pb2 import ReplayRecord
from arena.wire import encode_scenario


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
    """Call `start`, `chunk` for each stretch of frames in turn, and `end`. The wave may meanwhile be played on."""

    def __init__(self, wave: Wave) -> None:
        self._wave, self._tick = wave, 0
        self._actions = Series(len(wave.seeds), 2 * prod(wave.spec.action_shape))
        self._poses = Series(*wave.start_poses.shape)

    def start(self) -> ReplayRecord:
        wave, places = self._wave, np.arange(len(self._wave.seeds))
        poses = self._poses.encode(wave.start_poses, places, places)
        start = replay_pb2.WaveStart(first_game=wave.first_game, seeds=wave.seeds.tolist(), poses=poses)
        return ReplayRecord(wave_start=start)

    def chunk(self, frames: Sequence[Frame]) -> ReplayRecord:
        places = np.concatenate([frame.games for frame in frames], dtype=np.intp) - self._wave.first_game
        ticks = np.bincount(places)
        offsets = np.repeat(np.arange(len(frames)), [len(frame.games) for frame in frames])
        slots = (np.cumsum(ticks) - ticks)[places] + offsets  # each game's ticks together
        actions = np.concatenate([frame.actions for frame in frames], axis=1).swapaxes(0, 1).reshape(len(places), -1)
        checksums = np.empty(len(places), "<u4")
        checksums[slots] = np.concatenate([frame.checksums for frame in frames])
        events = np.frombuffer(b"".join([frame.events.tobytes() for frame in frames]), EVENT)

        record = ReplayRecord()
        chunk = record.chunk
        chunk.first_tick, self._tick = self._tick, self._tick + len(frames)
        chunk.games.extend((self._wave.first_game + np.flatnonzero(ticks)).tolist())
        chunk.ticks.extend(ticks[ticks > 0].tolist())
        chunk.actions = self._actions.encode(actions, places, slots)
        chunk.poses = self._poses.encode(np.concatenate([frame.poses for frame in frames]), places, slots)
        chunk.checksums = checksums.tobytes()
        chunk.events = events.take(np.argsort(events["game"], kind="stable")).tobytes()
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
