"""Tokens on their way to competitors. The files are for handing out, and may then go."""

import hashlib
import os
import re
from pathlib import Path

from arena.errors import ArenaError
from arena.league.folder import TOKENS
from arena.league.store import Store
from arena.league.teams import Kind, Teams


def issue_token(store: Store, name: str) -> str:
    """In place of any that the team had. It is good only once its file is written."""
    with store.transaction():
        token = Teams(store).issue_token(name)
        write_secret(token_file(store.folder, name), token + "\n")
    return token


def issue_missing_tokens(store: Store) -> dict[str, str]:
    """For each remote competitor that has none, by name."""
    teams = Teams(store)
    with store.transaction():
        holders = set(teams.token_owners().values())
        remote = (name for name, team in teams.all().items() if team.kind == Kind.REMOTE and team.is_entered)
        return {name: issue_token(store, name) for name in remote if name not in holders}


def token_file(folder: Path, name: str) -> Path:
    """Named by the team where that is safe in a path, and otherwise by its letters and a hash."""
    slug = re.sub(r"[^\w-]+", "-", name).strip("-")[:40]
    stem = slug if slug == name else f"{slug}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return folder / TOKENS / f"{stem}.token"


def write_secret(path: Path, text: str) -> None:
    """Only its owner can read it."""
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(path, "w", encoding="utf-8", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
            file.write(text)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from error
