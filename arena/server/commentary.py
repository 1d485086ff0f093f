"""A game so far, as the messages that a spectator is sent."""

import numpy as np
from numpy.typing import NDArray

from arena.league.live import LiveMatch
from arena.outcome import Events
from arena.replay.reader import RecordedGame, Replay
from arena.scenarios import Scenario
from arena.v1 import query_pb2
from arena.v1.query_pb2 import WatchGameResponse

MESSAGE_BYTES = 32 << 10  # of poses, unless one frame has more


class Commentary:
    """How much of a game one spectator has been sent."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self._frames, self._events = replay, 0, 0

    def next_frames(self, game: RecordedGame, *, skip: bool) -> bytes | None:
        """None if it has had them all. With `skip`, all but the newest frame are dropped."""
        played = min(map(len, game.poses.values()), default=0)
        if self._frames >= played:
            return None
        first = played - 1 if skip else self._frames
        frame_bytes = sum(poses[0].nbytes for poses in game.poses.values())
        self._frames = min(played, first + max(1, MESSAGE_BYTES // frame_bytes))
        events = game.events[self._events :]
        if self._frames < played:
            events = events[: np.searchsorted(events["time"], (self._frames - 1) * self._replay.spec.tick_seconds)]
        self._events += len(events)
        poses = [_encode_tensor(name, values[first : self._frames]) for name, values in game.poses.items()]
        frames = query_pb2.Frames(first=first, poses=poses, events=self._encode_events(events))
        return WatchGameResponse(frames=frames).SerializeToString()

    def _encode_events(self, events: Events) -> list[query_pb2.GameEvent]:
        return [
            query_pb2.GameEvent(
                kind=self._replay.event_kinds[event["kind"]],
                **{name: event[name].tolist() for name in ("time", "seat", "drone", "detail", "position", "speed")},
            )
            for event in events
        ]


def encode_match(match: LiveMatch) -> query_pb2.LiveMatch:
    seats = [query_pb2.LiveSeat(entrant=name, version=version) for name, version in match.replay.entrants]
    return query_pb2.LiveMatch(number=match.number, seats=seats, games=match.replay.games, live_games=match.games)


def encode_opening(match: LiveMatch, scenario: Scenario, game: RecordedGame) -> bytes:
    opening = query_pb2.GameOpening(
        match=encode_match(match),
        scenario=scenario.to_message(scenario.public_settings),
        side=game.side,
        scenery=[_encode_tensor(name, values) for name, values in game.scenery.items()],
    )
    return WatchGameResponse(opening=opening).SerializeToString()


def encode_ruling(game: RecordedGame) -> bytes:
    return WatchGameResponse(ruling=query_pb2.Ruling(winner=game.winner, ending=game.ending)).SerializeToString()


def _encode_tensor(name: str, values: NDArray[np.float32]) -> query_pb2.NamedTensor:
    return query_pb2.NamedTensor(name=name, shape=values.shape, values=values.astype("<f4").tobytes())
