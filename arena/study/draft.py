"""Writing an export, which appears whole or not at all."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from arena.errors import ArenaError


@contextmanager
def drafted(path: Path, suffix: str, is_export: Callable[[Path], bool]) -> Iterator[BinaryIO]:
    """A file that takes the name `path` if the block succeeds. It replaces nothing but an earlier export."""
    if path.suffix.lower() != suffix:
        raise ArenaError(f"Cannot write {path}: its name should end in {suffix}.")
    draft = path.with_name(f".{secrets.token_hex(6)}.draft")
    try:
        if path.exists() and not (path.is_file() and (not path.stat().st_size or is_export(path))):
            raise ArenaError(f"{path} exists and is not an earlier export. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
