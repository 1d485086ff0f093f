"""What was done to a league, and why. It is also how a running server hears of the organizer's changes."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from arena.league.database import Database, timestamp


class Action(StrEnum):
    # The organizer's
    ADD = "add"
    MODEL = "model"
    ROTATE = "rotate"
    REMOVE = "remove"
    DISQUALIFY = "disqualify"
    REINSTATE = "reinstate"
    VOID = "void"
    PAUSE = "pause"
    RESUME = "resume"
    # The server's
    VERSION = "version"
    BENCH = "bench"
    ABSENT = "absent"
    RETURN = "return"


_IN_WORDS: dict[str, str] = {
    Action.ADD: "Entered {}",
    Action.MODEL: "Entered a model for {}",
    Action.ROTATE: "Replaced the token of {}",
    Action.REMOVE: "Removed {}",
    Action.DISQUALIFY: "Disqualified {}",
    Action.REINSTATE: "Reinstated {}",
    Action.VOID: "Voided match {}",
    Action.PAUSE: "Paused",
    Action.RESUME: "Resumed",
    Action.VERSION: "{} changed its version",
    Action.BENCH: "Benched {}",
    Action.ABSENT: "{} is absent",
    Action.RETURN: "{} is back",
}


class Note(NamedTuple):
    at: str  # RFC 3339, in UTC
    action: str
    subject: str  # a team's name, a match's number, or empty
    reason: str

    def __str__(self) -> str:
        return _IN_WORDS[self.action].format(self.subject) + (f": {self.reason}" if self.reason else "")


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def order(self, action: Action, subject: object = "", reason: str = "") -> None:
        """For the server to act on. Write it in the transaction that makes the change."""
        self._add(action, str(subject), reason, applied=False)

    def observe(self, action: Action, subject: str, reason: str) -> None:
        self._add(action, subject, reason, applied=True)

    def notes(self) -> list[Note]:
        return [Note(*row) for row in self._database.query("SELECT at, action, subject, reason FROM journal")]

    def orders(self) -> dict[int, Note]:
        """Those that no server has acted on, by id."""
        rows = self._database.query("SELECT id, at, action, subject, reason FROM journal WHERE NOT applied")
        return {number: Note(*note) for number, *note in rows}

    def mark_applied(self, last: int) -> None:
        self._database.change("UPDATE journal SET applied = 1 WHERE NOT applied AND id <= ?", last)

    def pause(self) -> Note | None:
        """The order that the league stands paused by."""
        sql = "SELECT at, action, subject, reason FROM journal WHERE action IN (?, ?) ORDER BY id DESC LIMIT 1"
        notes = [Note(*row) for row in self._database.query(sql, Action.PAUSE, Action.RESUME)]
        return notes[0] if notes and notes[0].action == Action.PAUSE else None

    def version_changes(self, name: str, since: datetime) -> list[datetime]:
        sql = "SELECT at FROM journal WHERE action = ? AND subject = ? AND at > ? ORDER BY id"
        rows = self._database.query(sql, Action.VERSION, name, timestamp(since))
        return [datetime.fromisoformat(at) for (at,) in rows]

    def _add(self, action: Action, subject: str, reason: str, *, applied: bool) -> None:
        self._database.change(
            "INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?)", timestamp(), action, subject, reason, applied
        )
