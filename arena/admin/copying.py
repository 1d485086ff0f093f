"""Copying a file so that a crash leaves all of it or none."""

import os
import shutil
from pathlib import Path

from arena.errors import ArenaError
from arena.replay.draft import draft_of


def copy_file(source: Path, target: Path) -> None:
    """With its permissions. Raises FileNotFoundError if the source has gone, and otherwise ArenaError."""
    draft = draft_of(target)
    try:
        with source.open("rb") as original:
            target.parent.mkdir(parents=True, exist_ok=True)
            mode = os.fstat(original.fileno()).st_mode & 0o666 | 0o600
            with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, mode)) as copy:
                shutil.copyfileobj(original, copy)
                copy.flush()
                os.fsync(copy.fileno())
        draft.replace(target)
    except FileNotFoundError:
        raise
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise ArenaError(f"Cannot copy {source} to {target}: {error.strerror}.") from None
