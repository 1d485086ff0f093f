"""The SQLite file under a league's store: opening it, upgrading it, and transactions."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from importlib import resources
from pathlib import Path
from typing import Any, Self

from arena.errors import ArenaError

FILE_NAME = "league.sqlite"
SCHEMA_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"DrAr")


def timestamp(moment: datetime | None = None) -> str:
    """As the store writes times, which then sort as text. By default, now."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Database:
    """Any thread may use it, and any process may read or amend it while a league runs. Failures are ArenaErrors.

    `brief` is for a writer that makes one change, and so leaves the journal's mode to the server.
    """

    def __init__(self, folder: Path, *, writable: bool = False, brief: bool = False) -> None:
        self.folder, self._path, self._lock = folder, folder / FILE_NAME, threading.RLock()
        self._writable, self._serving = writable, writable and not brief
        if not writable:
            require_league(folder)
        with self._explained():
            self._db = _connect(f"{self._path.resolve().as_uri()}?mode={'rwc' if writable else 'rw'}")
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._serving:
                # Back to one file, which opens on read-only media. A reader may prevent that, and no harm is done.
                with suppress(sqlite3.OperationalError):
                    self._db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is read inside sees one moment, and all that is written is kept or none of it. May be nested."""
        with self._lock, self._explained():
            if self._db.in_transaction:
                yield
                return
            with self._db:
                self._db.execute("BEGIN IMMEDIATE" if self._writable else "BEGIN")
                yield

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock, self._explained():
            return self._db.execute(sql, parameters).fetchall()

    def stream(self, sql: str, *parameters: object) -> Iterator[Any]:
        """For more rows than should be in memory at once. Use it inside a transaction."""
        return self._db.execute(sql, parameters)

    def change(self, sql: str, *parameters: object) -> None:
        self.change_each(sql, [parameters])

    def change_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(sql, rows)

    def copy_to(self, path: Path) -> None:
        """As it stands at one moment, in a single file. A running league is not held up."""
        with self._lock, self._explained(path), closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    def _prepare(self) -> None:
        if self._version() < SCHEMA_VERSION:
            if not self._writable:  # reading changes no file, so an older one is upgraded in memory
                with closing(self._db) as stored:
                    self._db = _connect(":memory:")
                    stored.backup(self._db)
            self._upgrade()
        writing = "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;" + "PRAGMA journal_mode = WAL" * self._serving
        self._db.executescript(writing if self._writable else "PRAGMA query_only = ON")

    def _version(self) -> int:
        """0 for a file that is yet to be made into a store."""
        [(is_empty, application, version)] = self.query(
            "SELECT NOT EXISTS (SELECT 1 FROM sqlite_master), * FROM pragma_application_id, pragma_user_version"
        )
        if application != _APPLICATION_ID and not (is_empty and self._writable):
            raise ArenaError(f"{self._path} is not a league's store.")
        if version > SCHEMA_VERSION:
            raise ArenaError(f"{self._path} has schema version {version}, and this release reads {SCHEMA_VERSION}.")
        return int(version)

    def _upgrade(self) -> None:
        with self.transaction():  # in which the version is read again, since another process may have been first
            for version in range(self._version() + 1, SCHEMA_VERSION + 1):
                script = (resources.files(__package__) / "schema" / f"{version}.sql").read_text("utf-8")
                for statement in _statements(script):
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            self._db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    @contextmanager
    def _explained(self, path: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ArenaError(f"Cannot use {path or self._path}: {error}.") from error


def require_league(folder: Path) -> None:
    if not (folder / FILE_NAME).is_file():
        raise ArenaError(f"{folder} is not a league's folder: it has no {FILE_NAME}. `arena run` makes one.")


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None, timeout=30)


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction first."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
