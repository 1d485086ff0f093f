"""A replay's file while it is being written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.replay.container import MAGIC

DRAFT_SUFFIX = ".draft"
_SYNC_BYTES = 2 * 2**20  # as the match goes, so that `publish` has little left to wait for


def draft_of(replay: Path) -> Path:
    """Where a replay is written until it is whole. A writer that is killed leaves it behind."""
    return replay.with_name(replay.name + DRAFT_SUFFIX)


class Draft:
    """The file appears at `path` only in `publish`, whole and flushed to the disk. Always call `close`."""

    def __init__(self, path: Path) -> None:
        self._path, self._unsynced = path, 0
        with self._explained():
            _refuse_to_overwrite(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = draft_of(path).open("wb")

    def append(self, data: bytes) -> None:
        """Spectators can read it at once."""
        with self._explained():
            self._unsynced += self._file.write(data)
            self._file.flush()
            if self._unsynced > _SYNC_BYTES:
                self._sync()

    def publish(self) -> None:
        with self._explained():
            self._sync()
            self._file.close()
            draft_of(self._path).replace(self._path)
            if os.name == "posix":  # where the new name itself must be flushed
                folder = os.open(self._path.parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)

    def close(self) -> None:
        """Leaves nothing behind of a replay that was not published."""
        with suppress(OSError):  # a full disk, which has been reported already
            self._file.close()
        draft_of(self._path).unlink(missing_ok=True)

    def _sync(self) -> None:
        os.fsync(self._file.fileno())
        self._unsynced = 0

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ArenaError(f"Cannot write the replay {self._path}: {error.strerror}.") from None


def _refuse_to_overwrite(path: Path) -> None:
    with suppress(FileNotFoundError), path.open("rb") as existing:
        if existing.read(len(MAGIC)) not in (MAGIC, b""):
            raise ArenaError(f"{path} exists and is not a replay. Choose another name for the replay.")
