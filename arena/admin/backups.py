"""Copying a league as it stands at one moment, and going on from such a copy."""

import shutil
from pathlib import Path
from typing import NamedTuple

from arena.admin.access import Place
from arena.admin.copying import copy_file
from arena.errors import ArenaError
from arena.league.database import FILE_NAME, require_league
from arena.league.folder import BACKUP_MARK, LOCK, MODELS, exclusive, folder_of, replay_name
from arena.league.store import Store

_SNAPSHOT = ".snapshot"
_LEAGUE_FILE = "league.toml"
_OWN_FILES = (MODELS, "tls")  # the tokens are left out, since the store has their hashes


class Copy(NamedTuple):
    matches: int
    replays: int
    missing: list[int]  # matches whose replay should have been there, and was not


def backup(league: Place, destination: Place) -> Copy:
    """Of a league that may be running. Into an earlier backup of it, only what is new is copied."""
    source, target = folder_of(Path(league)), Path(destination)
    require_league(source)
    if source.resolve().is_relative_to(target.resolve()):
        raise ArenaError(f"{target} holds the league itself. Back it up somewhere else.")
    if not (target / BACKUP_MARK).exists():
        _make_empty(target, "Name a new folder, or an earlier backup.")
        (target / BACKUP_MARK).write_text("A league's backup. To go on from it: arena restore THIS_FOLDER NEW_FOLDER\n")
    return _copy(source, target)


def restore(backup: Place, destination: Place) -> Copy:
    """Into a new folder, which then also has the league file as it was last run."""
    source, target = Path(backup), Path(destination)
    with Store(source) as store:
        if (findings := store.query("PRAGMA integrity_check")) != [("ok",)]:
            raise ArenaError(f"The store in {source} is damaged: {findings[0][0]}")
    _make_empty(target, "Restore into a new folder, so that nothing is overwritten.")
    return _copy(source, target)


def _make_empty(folder: Path, advice: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    if any(each.name != LOCK for each in folder.iterdir()):
        raise ArenaError(f"{folder} is not empty. {advice}")


def _copy(source: Path, target: Path) -> Copy:
    """The store goes into place last, so a copy that is cut short leaves the one before it whole."""
    snapshot = target / _SNAPSHOT
    with exclusive(target, "another backup is being written there"):
        shutil.rmtree(snapshot, ignore_errors=True)
        snapshot.mkdir()
        try:
            with Store(source) as live, Store(_snapshot(live, snapshot), writable=True, brief=True) as store:
                _check_loses_nothing(store, target)
                copy = _copy_replays(live, store, target)
                for file in (file for name in _OWN_FILES for file in (source / name).rglob("*") if file.is_file()):
                    _copy_if_new(file, target / file.relative_to(source))
                if (identity := store.identity()) and identity.file:
                    (target / _LEAGUE_FILE).write_text(identity.file, "utf-8")
            (snapshot / FILE_NAME).replace(target / FILE_NAME)
        finally:
            shutil.rmtree(snapshot)
    return copy


def _snapshot(store: Store, folder: Path) -> Path:
    store.copy_to(folder / FILE_NAME)
    return folder


def _check_loses_nothing(store: Store, target: Path) -> None:
    if (target / FILE_NAME).exists():
        with Store(target) as earlier, earlier.transaction():
            for match in earlier.each_match():
                if (same := store.match(match.pairing.number)) is None or same.digest != match.digest:
                    raise ArenaError(f"{target} has results that this league does not. Back it up somewhere else.")


def _copy_replays(live: Store, store: Store, target: Path) -> Copy:
    matches, replays, gone = 0, 0, []
    with store.transaction():
        for match in store.each_match():
            matches += 1
            if match.replay and _copy_if_new(live.folder / match.replay, target / match.replay):
                replays += 1
            elif match.replay:
                gone.append(match.pairing.number)
            elif (target / (name := replay_name(match.pairing.number))).is_file():  # pruned since an earlier backup
                store.set_replay(match.pairing.number, name)
                replays += 1
        store.forget_replays(gone)
    # The league may have pruned some meanwhile, which is no loss.
    return Copy(matches, replays, [number for number in gone if (now := live.match(number)) and now.replay])


def _copy_if_new(source: Path, target: Path) -> bool:
    """Whether the target is there now. These files never change once they are written."""
    try:
        if not target.exists() or target.stat().st_size != source.stat().st_size:
            copy_file(source, target)
    except FileNotFoundError:
        return target.exists()
    return True
