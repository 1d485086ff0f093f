"""A league's folder: the store, the replays and the tokens to hand out."""

import hashlib
import os
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.errors import ArenaError
from arena.league.file import League
from arena.league.store import Identity, Store
from arena.replay.container import SUFFIX
from arena.replay.writer import DRAFT_SUFFIX

REPLAYS = "replays"
TOKENS = "tokens"
EXCERPT = f"-excerpt{SUFFIX}"  # ends the name of a replay of a match's first games
EVALUATION = "evaluation"  # the format of an evaluation's one stage


def replay_name(match: int, *, whole: bool = True) -> str:
    return f"{REPLAYS}/{match:06}{SUFFIX if whole else EXCERPT}"


def new_token() -> str:
    return secrets.token_hex(24)


@contextmanager
def open_to_run(folder: Path, league: League) -> Iterator[Store]:
    """Create or resume the folder, and keep other servers out of it. Refuses a league whose results would not mix."""
    try:
        (folder / REPLAYS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"Cannot make the league's folder {folder}: {error.strerror}.") from None
    with _exclusive(folder), Store(folder, writable=True) as store:
        sport, formats = league.scenario, [stage.format for stage in league.stages]
        identity = Identity(league.name, sport.name, sport.rules_version, sport.model_dump(), formats)
        _check_comparable(store, league, identity, folder)
        store.set_identity(identity)
        for draft in (folder / REPLAYS).glob(f"*{DRAFT_SUFFIX}"):
            draft.unlink()
        yield store


def issue_tokens(folder: Path, store: Store, league: League) -> list[Path]:
    """Write a token for each remote competitor that has none. The files are for handing out, and may then go."""
    written, holders = [], store.token_holders()
    for name, entry in league.entries.items():
        if entry.is_remote and name not in holders:
            token, path = new_token(), folder / TOKENS / _token_file(name)
            try:
                path.parent.mkdir(mode=0o700, exist_ok=True)
                with open(path, "w", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
                    file.write(token + "\n")
            except OSError as error:
                raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
            store.set_token(name, token)
            written.append(path)
    return written


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and goes with the process that held it."""
    try:
        lock = sqlite3.connect(folder / ".lock", timeout=0, isolation_level=None)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise ArenaError(f"Cannot run in {folder}: {'a league is running there already' if busy else error}.") from None
    with closing(lock):
        yield


def _token_file(name: str) -> str:
    """The name itself where that is safe in a path, and otherwise its letters and a hash."""
    slug = re.sub(r"[^\w-]+", "-", name).strip("-")[:40]
    return f"{slug}.token" if slug == name else f"{slug}-{hashlib.sha256(name.encode()).hexdigest()[:8]}.token"


def _check_comparable(store: Store, league: League, identity: Identity, folder: Path) -> None:
    stored, played_stages = store.identity(), sorted({match.pairing.stage for match in store.matches()})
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
    ):
        if old != new:
            change = f"was {old!r} and is now {new!r}"
            raise ArenaError(
                f"{folder} holds the results of another league: {what} {change if len(change) < 200 else 'differs'}. "
                "Change it back, or run in another folder with --out."
            )
