"""A league's folder: what lies where, and who may run in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from arena.errors import ArenaError
from arena.league.file import League
from arena.league.store import Identity, Store
from arena.replay.container import SUFFIX
from arena.replay.draft import DRAFT_SUFFIX

REPLAYS = "replays"
TOKENS = "tokens"
MODELS = "models"
BACKUP_MARK = "BACKUP.txt"
EXCERPT = f"-excerpt{SUFFIX}"  # ends the name of a replay of a match's first games
EVALUATION = "evaluation"  # the format of an evaluation's one stage

_FIXED_ONCE_PLAYED = ("top", "seeding", "tie_breaks", "opponents")
LOCK = ".lock"
_LOCK_WAIT_SECONDS = 0.3  # since `is_running` holds it for a moment


def default_folder(league_file: Path) -> Path:
    return league_file.parent / "runs" / league_file.stem


def folder_of(path: Path) -> Path:
    """A league file stands for its default folder."""
    if path.suffix == ".toml" and not path.exists():
        raise ArenaError(f"There is no league file {path}.")
    return default_folder(path) if path.suffix == ".toml" and path.is_file() else path


def replay_name(match: int, *, whole: bool = True) -> str:
    return f"{REPLAYS}/{match:06}{SUFFIX if whole else EXCERPT}"


def make_folder(folder: Path) -> None:
    """Unless it is there. Raises ArenaError for a backup, in which new results would be lost to the next one."""
    if (folder / BACKUP_MARK).exists():
        raise ArenaError(f"{folder} is a backup. To go on from it, first run: arena restore {folder} NEW_FOLDER")
    try:
        (folder / REPLAYS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"Cannot make the league's folder {folder}: {error.strerror}.") from error


@contextmanager
def open_to_run(folder: Path, league: League) -> Iterator[Store]:
    """Create or resume the folder, and keep other servers out of it. Refuses a league whose results would not mix."""
    make_folder(folder)
    with exclusive(folder, "a league is running there already"), ExitStack() as stack:
        for draft in (folder / REPLAYS).glob(f"*{DRAFT_SUFFIX}"):  # first, or they would pass for matches in play
            draft.unlink()
        store = stack.enter_context(Store(folder, writable=True))
        sport, formats = league.scenario, [stage.format for stage in league.stages]
        stages = [stage.model_dump(mode="json") for stage in league.stages if stage.format != EVALUATION]
        identity = Identity(
            league.name,
            sport.name,
            sport.rules_version,
            sport.model_dump(),
            formats,
            stages,
            league.rank_by,
            league.text,
        )
        _check_comparable(store, league, identity, folder)
        store.set_identity(identity)
        yield store


def is_running(folder: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{(folder / LOCK).resolve().as_uri()}?mode=ro", timeout=0, uri=True)) as lock:
            lock.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


@contextmanager
def exclusive(folder: Path, if_taken: str) -> Iterator[None]:
    """SQLite's lock works on every system, and goes with the process that held it."""
    try:
        lock = sqlite3.connect(folder / LOCK, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise ArenaError(f"Cannot use {folder}: {if_taken if busy else error}.") from error
    with closing(lock):
        yield


def _check_comparable(store: Store, league: League, identity: Identity, folder: Path) -> None:
    stored, played_stages = store.identity(), store.played_stages()
    if stored is None or not played_stages:
        return
    # A setting that is newer than the store had its default then.
    old_settings = {key: field.default for key, field in type(league.scenario).model_fields.items()} | stored.settings
    formats = dict(enumerate(identity.formats))
    for what, old, new in (
        ("'name'", stored.name, identity.name),
        ("'scenario'", stored.scenario, identity.scenario),
        ("the rules' version", stored.rules_version, identity.rules_version),
        *((f"the setting '{key}'", old_settings[key], value) for key, value in identity.settings.items()),
        *((f"[[stage]] {stage + 1}", stored.formats[stage], formats.get(stage)) for stage in played_stages),
        *(
            (f"'{key}' in [[stage]] {stage + 1}", old_table[key], new_table.get(key))
            for stage, (old_table, new_table) in enumerate(zip(stored.stages, identity.stages, strict=False))
            for key in _FIXED_ONCE_PLAYED
            if stage in played_stages and key in old_table
        ),
    ):
        if old != new:
            change = f"was {old!r} and is now {new!r}"
            raise ArenaError(
                f"{folder} holds the results of another league: {what} {change if len(change) < 200 else 'differs'}. "
                "Change it back, or run in another folder with --out."
            )
