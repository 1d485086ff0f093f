"""A finished match's replay, as the documents that the viewer asks for."""

import threading
from collections.abc import Iterator
from pathlib import Path

from arena.replay.reader import read_replay
from arena.web.documents import Document, MissingError, json_bytes
from arena.web.tape import sheet, tape

_KEPT_TAPES = 32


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
                self._tapes[game] = json_bytes(tape(self.replay, self.replay.game(game)))
            return Document(self._tapes[game])

    def _every_tape(self) -> Iterator[tuple[str, bytes]]:
        for number, game in enumerate(self.replay):
            yield f"{number}.json", json_bytes(tape(self.replay, game))
