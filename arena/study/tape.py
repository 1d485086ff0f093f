"""The records of games that start together. A game's course is its own, so any run of them can be played apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.outcome import Outcomes
from arena.replay.playback import Playback, Witness, mismatches_explained, records_to_play
from arena.replay.reader import Replay
from arena.replay.records import Chunk, WaveEnd, WaveStart
from arena.scenarios import Scenario


@dataclass(frozen=True)
class Tape:
    start: WaveStart
    chunks: list[Chunk]
    outcomes: Outcomes

    @property
    def games(self) -> range:
        return range(self.start.first_game, self.start.first_game + len(self.outcomes))

    def play(self, replay: Replay, scenario: Scenario, witness: Witness) -> None:
        """Raises ArenaError at the first checksum, pose, event or result that is not as recorded."""
        with mismatches_explained(replay):
            playback = Playback(replay, scenario, self.start, self.outcomes, witness)
            for chunk in self.chunks:
                playback.follow(chunk)
            playback.finish()

    def split(self, game_ticks: int) -> Iterator["Tape"]:
        """Into parts of at most this many ticks of all their games, and one game more."""
        lengths = np.zeros(len(self.outcomes), np.int64)
        for chunk in self.chunks:  # the outcomes' own counts are not yet known to be true
            lengths += np.bincount(chunk.games - self.start.first_game, minlength=len(lengths))
        _, firsts = np.unique((lengths.cumsum() - lengths) // game_ticks, return_index=True)
        for first, stop in zip(firsts, [*firsts[1:], len(lengths)], strict=True):
            yield self.cut(self.games[first:stop])

    def cut(self, games: range) -> "Tape":
        """Just these of its games."""
        if games == self.games:
            return self
        places, start = slice(games.start - self.games.start, games.stop - self.games.start), self.start
        start = WaveStart(games.start, start.seeds[places], start.poses[places], start.scenery[places])
        return Tape(start, [part for chunk in self.chunks for part in _cut(chunk, games)], self.outcomes[places])


def read_tapes(replay: Replay, scenario: Scenario, game: int | None = None) -> Iterator[Tape]:
    """One for each wave in turn, or only one of this game."""
    only = None if game is None else range(game, game + 1)
    for record in records_to_play(replay, scenario):
        match record:
            case WaveStart():
                start, chunks = record, list[Chunk]()
            case Chunk():
                chunks += _cut(record, only) if only else [record]
            case WaveEnd():
                tape = Tape(start, chunks, record.outcomes)
                if not only:
                    yield tape
                elif game in tape.games:
                    yield tape.cut(only)
                    return


def _cut(chunk: Chunk, games: range) -> list[Chunk]:
    """The chunk's rows of these games, or nothing if it has none."""

    def among(ids: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.flatnonzero((ids >= games.start) & (ids < games.stop))

    rows = among(chunk.games)
    if not len(rows):
        return []
    counts = np.bincount(np.cumsum(chunk.rows_by_tick).searchsorted(rows, side="right"))
    part = chunk._replace(
        rows_by_tick=counts[counts > 0].tolist(),
        games=chunk.games[rows],
        actions=chunk.actions.take(rows, axis=1),
        poses=chunk.poses.take(rows, axis=0),
        checksums=chunk.checksums[rows],
        events=chunk.events.take(among(chunk.events["game"])),
    )
    return [part]
