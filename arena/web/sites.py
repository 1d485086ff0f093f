"""Choosing the site for a path."""

from pathlib import Path

from arena.errors import ArenaError
from arena.league.database import FILE_NAME
from arena.league.folder import folder_of
from arena.league.store import Store
from arena.outcome import ABSENT
from arena.web.documents import Site
from arena.web.league import LeagueSite
from arena.web.replay import ReplaySite


def open_site(path: Path, *, reveal: bool, frozen: bool = False, replays: int | None = None) -> Site:
    """Of a league's folder or file, an evaluation's folder, or a replay. Raises ArenaError for anything else."""
    if not path.exists():
        raise ArenaError(f"There is nothing at {path}. Name a league's folder, an evaluation's, or a replay.")
    if (folder := folder_of(path)).is_file():
        return ReplaySite(path)
    if _is_of_tasks(folder):
        raise ArenaError(f"{path} holds agents' runs on tasks, which have no site. Name one of the replays in it.")
    return LeagueSite(folder, reveal=reveal, frozen=frozen, replays=replays)


def _is_of_tasks(folder: Path) -> bool:
    if not (folder / FILE_NAME).exists():
        return any(folder.glob(f"tasks/*/{FILE_NAME}"))
    with Store(folder) as store:
        return any(each.entrant == ABSENT for each in store.entrants())
