"""Following a replay while it is being written. No file is open between one read and the next."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.outcome import EVENT, RULING, Events
from arena.replay.container import Bookmark, CutShortError, ReplayError, read_records
from arena.replay.draft import draft_of
from arena.replay.reader import RecordedGame, Replay
from arena.replay.records import BodyDecoder, Chunk, WaveEnd, WaveStart
from arena.v1.replay_pb2 import ReplayRecord


class Tail:
    """The first `games` of one attempt at the replay `path`, read from its draft, and from `path` once it is there.

    Making one reads the header alone, and raises ReplayError if there is none yet. It is for one thread at a time.
    """

    def __init__(self, path: Path, games: int) -> None:
        self._draft, self._path, self._bookmark = draft_of(path), path, Bookmark()
        self.replay = Replay(self._draft)
        with closing(read_records(self._draft, self._bookmark)) as records:
            if next(records, None) != ReplayRecord(header=self.replay.header):
                raise ReplayError(self._draft, "it was replaced as it was being read")
        self.games = min(games, self.replay.games)
        self.is_lost = False  # the attempt was given up, or its file is damaged
        self._decoder = BodyDecoder(self._draft, self.replay.header)
        self._begun: list[_GameSoFar] = []

    def is_drafted(self) -> bool:
        """Whether the draft is there, and is still this attempt's. Nothing is decoded."""
        return not self.is_lost and self._bookmark.fits(self._draft)

    def game(self, game: int) -> RecordedGame | None:
        """As of the last `read_on`, without its seed, actions and metrics. None before it begins, or if it is lost."""
        return self._begun[game].recorded() if 0 <= game < len(self._begun) else None

    def read_on(self) -> None:
        """Takes in each whole record that is new, until the games are all over."""
        if self.is_lost or self._has_all():
            return
        try:
            for record in self._new_records():
                self._take(record)
                if self._has_all():
                    return
        except ReplayError:
            self.is_lost, self._begun = True, []

    def _has_all(self) -> bool:
        return len(self._begun) == self.games and all(game.is_over for game in self._begun)

    def _new_records(self) -> Iterator[ReplayRecord]:
        try:
            with suppress(CutShortError):  # the rest of that record is on its way
                yield from read_records(self._draft, self._bookmark)
        except ReplayError:
            yield from read_records(self._path, self._bookmark)

    def _take(self, record: ReplayRecord) -> None:
        match part := self._decoder.decode(record):
            case WaveStart():
                for place in range(min(len(part.seeds), self.games - part.first_game)):
                    self._begun.append(_GameSoFar(self.replay, part, place))
            case Chunk():
                for number, game in enumerate(self._begun):
                    game.extend(part.poses[part.games == number], part.events[part.events["game"] == number])
            case WaveEnd(first, outcomes):  # a forfeit has no ruling, and is known only now
                for game, outcome in zip(self._begun[first:], outcomes, strict=False):
                    game.end(outcome["winner"], outcome["ending"])


class _GameSoFar:
    def __init__(self, replay: Replay, start: WaveStart, place: int) -> None:
        self._replay = replay
        self._unread_poses: list[NDArray[np.int16]] = []
        self._game = RecordedGame(
            seed=0,
            side=(start.first_game + place) % 2,
            winner=None,
            ending="",
            actions=np.empty((0, 2, *replay.spec.action_shape), np.float32),
            poses=replay.unpack_poses(start.poses[place, None]),
            scenery=replay.unpack_scenery(start.scenery[place]),
            events=np.empty(0, EVENT),
            metrics=({}, {}),
        )

    @property
    def is_over(self) -> bool:
        return bool(self._game.ending)

    def extend(self, poses: NDArray[np.int16], events: Events) -> None:
        if len(poses):
            self._unread_poses.append(poses)
        if len(events):
            self._game = replace(self._game, events=np.concatenate([self._game.events, events]))
        for ruling in events[events["kind"] == RULING]:
            self.end(ruling["seat"], ruling["detail"])

    def end(self, winner: int, ending: int) -> None:
        if not self.is_over:
            seat, name = self._replay.name_result(winner, ending)
            self._game = replace(self._game, winner=seat, ending=name)

    def recorded(self) -> RecordedGame:
        """The same object until there is something new."""
        if self._unread_poses:
            old, new = self._game.poses, self._replay.unpack_poses(np.concatenate(self._unread_poses))
            self._game = replace(self._game, poses={name: np.concatenate([old[name], new[name]]) for name in old})
            self._unread_poses = []
        return self._game
