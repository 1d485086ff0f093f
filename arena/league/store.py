"""The league's log, in SQLite. A result is one transaction, and is on the disk when `record` returns."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.errors import ArenaError
from arena.league.log import Enrolment, LoggedMatch, Pairing
from arena.match.result import MatchResult
from arena.outcome import DRAW, NEITHER, Entrant

FILE_NAME = "league.sqlite"
SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"DrAr")
_MATCH_COLUMNS = (
    "number, stage, entrant0, entrant1, reason, games, wins0, wins1, draws, forfeits0, forfeits1, digest, replay"
)

GameRow = tuple[int, int, str, int, bytes]  # side, winner, ending, ticks, metrics


class Identity(NamedTuple):
    """What must not change if a league's results are to stay comparable, and its name."""

    name: str
    scenario: str
    rules_version: int
    settings: dict[str, Any]
    formats: list[str]  # by stage


class Store:
    """Any thread may use it, and any process may read it while a league runs. Failures are ArenaErrors."""

    def __init__(self, folder: Path, *, writable: bool = False) -> None:
        self._path, self._writable, self._lock = folder / FILE_NAME, writable, threading.RLock()
        if not writable and not self._path.is_file():
            raise ArenaError(f"{folder} is not a league's folder: it has no {FILE_NAME}. `arena run` makes one.")
        with self._explained():
            uri = f"{self._path.resolve().as_uri()}?mode={'rwc' if writable else 'rw'}"
            self._db = sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None, timeout=30)
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._writable:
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

    def identity(self) -> Identity | None:
        rows = self._query("SELECT name, scenario, rules_version, settings, formats FROM league")
        for name, scenario, rules_version, settings, formats in rows:
            return Identity(name, scenario, rules_version, json.loads(settings), json.loads(formats))
        return None

    def set_identity(self, identity: Identity) -> None:
        """Cancels the bookings of any stage that no longer has its format."""
        old, formats = self.identity(), dict(enumerate(identity.formats))
        changed = [(stage,) for stage, format in enumerate(old.formats if old else ()) if formats.get(stage) != format]
        row = *identity[:3], json.dumps(identity.settings), json.dumps(identity.formats)
        with self.transaction():
            self._db.execute("DELETE FROM league")
            self._db.execute("INSERT INTO league VALUES (?, ?, ?, ?, ?)", row)
            self._db.executemany("DELETE FROM bookings WHERE stage = ?", changed)

    def entrants(self) -> list[Enrolment]:
        rows = self._query("SELECT id, name, version, retired FROM entrants ORDER BY id")
        return [Enrolment(number, Entrant(name, version), bool(retired)) for number, name, version, retired in rows]

    def enrol(self, name: str, version: str | None) -> None:
        """Make this the name's one active version. None stands for its latest, or for one that is yet to join."""
        with self.transaction():
            if version is None:
                latest = self._query("SELECT version FROM entrants WHERE name = ? ORDER BY retired, id DESC", name)
                version = latest[0][0] if latest else ""
            self._db.execute("UPDATE entrants SET version = ? WHERE name = ? AND version = ''", (version, name))
            self._db.execute(
                "INSERT OR IGNORE INTO entrants (id, name, version) SELECT count(*), ?, ? FROM entrants",
                (name, version),
            )
            self._db.execute("UPDATE entrants SET retired = version != ? WHERE name = ?", (version, name))

    def rename(self, entrant: int, name: str) -> None:
        with self.transaction():
            self._db.execute("UPDATE entrants SET name = ? WHERE id = ?", (name, entrant))

    def retire_all_but(self, names: Collection[str]) -> None:
        """Their tokens go too, so that a name which is entered again later does not let its old owner in."""
        gone = {(each.entrant.name,) for each in self.entrants() if each.entrant.name not in names}
        with self.transaction():
            self._db.executemany("UPDATE entrants SET retired = 1 WHERE name = ?", gone)
            self._db.executemany("DELETE FROM tokens WHERE name = ?", gone)

    def set_token(self, name: str, token: str) -> None:
        with self.transaction():
            self._db.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?)", (name, _hashed(token)))

    def token_holders(self) -> set[str]:
        return {name for (name,) in self._query("SELECT name FROM tokens")}

    def token_owner(self, token: str) -> str | None:
        rows = self._query("SELECT name FROM tokens WHERE sha256 = ?", _hashed(token))
        return rows[0][0] if rows else None

    def book(self, pairing: Pairing) -> None:
        with self.transaction():
            self._db.execute("INSERT INTO bookings VALUES (?, ?, ?, ?, ?)", _pairing_row(pairing))

    def cancel(self, pairing: Pairing) -> None:
        with self.transaction():
            self._db.execute("DELETE FROM bookings WHERE number = ?", (pairing.number,))

    def bookings(self) -> list[Pairing]:
        return [_pairing(*row) for row in self._query("SELECT * FROM bookings ORDER BY number")]

    def record(self, pairing: Pairing, result: MatchResult, replay: str) -> LoggedMatch:
        """In place of its booking. A match number can be recorded only once."""
        match = (
            *_pairing_row(pairing),
            *(result.games, *result.wins, result.draws, *result.forfeits, result.digest, replay),
        )
        notes = (
            *(fault and str(fault) for fault in result.faults),
            json.dumps([*result.scenario.metrics]),
            result.seconds,
        )
        games = ((pairing.number, game, *row) for game, row in enumerate(game_rows(result)))
        with self.transaction():
            columns = f"{_MATCH_COLUMNS}, fault0, fault1, metric_names, seconds"
            self._db.execute(f"INSERT INTO matches ({columns}) VALUES ({', '.join('?' * 17)})", match + notes)
            self._db.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?)", games)
            self.cancel(pairing)
        return replace(_logged_match(match), pairing=pairing)

    def matches(self) -> list[LoggedMatch]:
        return [_logged_match(row) for row in self._query(f"SELECT {_MATCH_COLUMNS} FROM matches ORDER BY number")]

    def match_totals(self) -> list[tuple[float, ...]]:
        """For each match in order: both entrants, games, both wins, draws, both forfeits and whether each seat had a
        fault; then for each seat the games that counted in which it had the first side, and its half points in those.
        """
        return self._query(
            f"""SELECT entrant0, entrant1, games, wins0, wins1, draws, forfeits0, forfeits1,
                fault0 IS NOT NULL, fault1 IS NOT NULL, count(side) - total(side), total(side),
                total((1 - side) * (2 * (winner = 0) + (winner = {DRAW}))),
                total(side * (2 * (winner = 1) + (winner = {DRAW})))
            FROM matches LEFT JOIN games ON match = number AND winner != {NEITHER} GROUP BY number ORDER BY number"""
        )

    def played_first(self, entrant: int) -> list[int]:
        """The matches with this entrant in seat 0, in the order of play. A cancelled number may be used later."""
        rows = self._query("SELECT number FROM matches WHERE entrant0 = ? ORDER BY recorded_at, number", entrant)
        return [number for (number,) in rows]

    def games(self, match: int) -> list[GameRow]:
        return self._query(
            "SELECT side, winner, ending, ticks, metrics FROM games WHERE match = ? ORDER BY game", match
        )

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock, self._explained():
            return self._db.execute(sql, parameters).fetchall()

    def _prepare(self) -> None:
        if self._writable and not self._query("SELECT 1 FROM sqlite_master"):
            schema = (resources.files(__package__) / "schema.sql").read_text("utf-8")
            stamps = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
            self._db.executescript(f"BEGIN; {schema} {stamps} COMMIT;")
        if self._query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise ArenaError(f"{self._path} is not a league's store.")
        [(version,)] = self._query("PRAGMA user_version")
        if version != SCHEMA_VERSION:
            raise ArenaError(f"{self._path} has schema version {version}, and this release reads {SCHEMA_VERSION}.")
        writing = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
        self._db.executescript(writing if self._writable else "PRAGMA query_only = ON")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ArenaError(f"Cannot use {self._path}: {error}.") from None


def game_rows(result: MatchResult) -> list[GameRow]:
    endings = result.scenario.endings
    return [
        (side, winner, endings[ending], ticks, metrics.tobytes())
        for side, winner, ending, ticks, metrics in result.outcomes.tolist()
    ]


def _pairing_row(pairing: Pairing) -> tuple[Any, ...]:
    return pairing.number, pairing.stage, *pairing.seats, pairing.reason


def _pairing(number: int, stage: int, first: int, second: int, reason: str) -> Pairing:
    return Pairing(number, stage, (first, second), reason)


def _logged_match(row: tuple[Any, ...]) -> LoggedMatch:
    *pairing, games, wins0, wins1, draws, forfeits0, forfeits1, digest, replay = row
    return LoggedMatch(_pairing(*pairing), games, (wins0, wins1), draws, (forfeits0, forfeits1), digest, replay)


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()  # tokens are random and long, so a slow hash would add nothing
