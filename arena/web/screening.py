"""A finished match's replay, as the documents that the viewer asks for."""

import threading
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from arena.replay.reader import read_replay
from arena.web.documents import Document, MissingError, json_bytes
from arena.web.tape import sheet, tape

_KEPT_TAPES = 32
_READ_AHEAD = 4  # games. Nearly all the cost is the pass over the file, and a visitor goes on to the next.


class Screening:
    """Raises ArenaError, now or later, if the file is gone or damaged."""

    def __init__(self, path: Path) -> None:
        self.replay, self._lock = read_replay(path), threading.Lock()
        self._tapes: dict[int, bytes] = {}

    def sheet(self) -> Document:
        return Document(json_bytes(sheet(self.replay)), siblings=self._every_tape)

    def game(self, game: int) -> Document:
        if game >= self.replay.games:
            raise MissingError(f"The replay has no game {game}.")
        with self._lock:  # a crowd that asks at once has it read once
            if game not in self._tapes:
                if len(self._tapes) >= _KEPT_TAPES:
                    self._tapes.clear()
                wanted = range(game, min(game + _READ_AHEAD, self.replay.games))
                self._tapes.update(islice(self._tapes_of(wanted), len(wanted)))  # and reads no further
            return Document(self._tapes[game])

    def _every_tape(self) -> Iterator[tuple[str, bytes]]:
        return ((f"{number}.json", content) for number, content in self._tapes_of(range(self.replay.games)))

    def _tapes_of(self, wanted: range) -> Iterator[tuple[int, bytes]]:
        for number, game in enumerate(self.replay.read(wanted), wanted.start):
            yield number, json_bytes(tape(self.replay, game))
