"""Where a report may be saved."""

import json
import os
from os import PathLike
from pathlib import Path

from arena.errors import ArenaError

FORMATS = (".csv", ".json", ".parquet", ".tex", ".png", ".pdf")
RANKING_FILES = ("ranking.csv", "ranking.parquet", "ranking.tex", "report.json")
FOLDER_FILES = (  # of every kind of report, since a destination is checked before the kind is known
    *RANKING_FILES,
    *(f"{frame}.csv" for frame in ("win_rates", "games", "cycles", "scores", "tasks", "metrics", "weights")),
    *(plot + suffix for plot in ("heatmap", "intervals") for suffix in (".png", ".pdf")),
)


def is_folder(destination: str | PathLike[str]) -> bool:
    """One that exists, ends in a slash or has no suffix."""
    path = Path(destination)
    return not path.suffix or os.fspath(destination).endswith(("/", os.sep)) or path.is_dir()


def check_destination(destination: str | PathLike[str], source: Path | None = None) -> None:
    """Raises ArenaError if a report could not be saved there. Writes nothing.

    A report never replaces its own source, nor files in a folder that holds no earlier report.
    """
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
    taken = [path / name for name in FOLDER_FILES if folder and (path / name).exists()]
    if source is not None and source.exists() and any(each.samefile(source) for each in (nearest, *taken)):
        return "the results were read from that file, and would be lost"
    if taken and not _holds_report(path):
        return f"{taken[0]} is not from an earlier report, and could be replaced. Choose another folder"
    return None if os.access(nearest, os.W_OK) else f"you may not write to {nearest}"


def _holds_report(folder: Path) -> bool:
    """A `report.json` alone is not enough: it may have been saved by name, among somebody's own files."""
    if not all((folder / name).is_file() for name in ("report.json", "ranking.csv")):
        return False
    try:
        content = json.loads((folder / "report.json").read_bytes())
    except ValueError:
        return False
    return isinstance(content, dict) and {"title", "ranking"} <= content.keys()
