"""Where a report may be saved."""

import os
from os import PathLike
from pathlib import Path

from arena.errors import ArenaError

FORMATS = (".csv", ".json", ".parquet", ".tex", ".png", ".pdf")


def is_folder(destination: str | PathLike[str]) -> bool:
    """One that exists, ends in a slash or has no suffix."""
    path = Path(destination)
    return not path.suffix or os.fspath(destination).endswith(("/", os.sep)) or path.is_dir()


def check_destination(destination: str | PathLike[str], source: Path | None = None) -> None:
    """Raises ArenaError if a report could not be saved there, or would replace its own source. Writes nothing."""
    path = Path(destination)
    try:
        problem = _problem(path, is_folder(destination), source) if os.fspath(destination) else "the path is empty"
    except OSError as error:
        problem = error.strerror
    if problem:
        raise ArenaError(f"Cannot save to '{destination}': {problem}.")


def _problem(path: Path, folder: bool, source: Path | None) -> str | None:
    if not folder and path.suffix.lower() not in FORMATS:
        return f"end a file's name in one of {' '.join(FORMATS)}, or a folder's in a slash"
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if (folder or nearest != path) and not nearest.is_dir():
        return f"{nearest} is not a folder"
    if source is not None and source.exists() and nearest.samefile(source):
        return "the results were read from that file, and would be lost"
    return None if os.access(nearest, os.W_OK) else f"you may not write to {nearest}"
