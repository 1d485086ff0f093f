"""Teams: the names behind the entrants, with how each plays, its token and its standing with the organizer."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from arena.errors import ArenaError, suggest
from arena.league.file import Entry
from arena.league.log import folded
from arena.league.presence import Attendee
from arena.league.store import Store

MAX_TEAMS = 2000


class Kind(StrEnum):
    AGENT = "agent"
    COMMAND = "command"
    REMOTE = "remote"
    MODEL = "model"  # a competitor's file, which the league plays for it


class Status(StrEnum):
    ENTERED = "entered"
    UNLISTED = "unlisted"  # taken out of the league file, and back in if it is put back
    REMOVED = "removed"
    DISQUALIFIED = "disqualified"


@dataclass(frozen=True)
class Team:
    name: str
    kind: Kind
    listed: bool  # in the league file
    status: Status
    model: str  # a path within the league's folder
    details: Mapping[str, str]  # its row of the roster
    presence: Attendee

    @property
    def is_entered(self) -> bool:
        return self.status == Status.ENTERED

    @property
    def is_outsider(self) -> bool:
        return self.kind in (Kind.REMOTE, Kind.MODEL)


def new_token() -> str:
    return secrets.token_hex(24)


def token_hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()  # tokens are random and long, so a slow hash would add nothing


class Teams:
    """The store's teams. It keeps their entrants' rows and their tokens in step with them."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> dict[str, Team]:
        """In the order that they were entered."""
        return {
            name: Team(name, Kind(kind), bool(listed), Status(status), model, json.loads(details), Attendee.of(*rest))
            for name, kind, listed, status, model, details, *rest in self._store.query(
                "SELECT * FROM teams ORDER BY rowid"
            )
        }

    def find(self, name: str) -> Team:
        """Whatever the case. Raises ArenaError for a name that no team has."""
        teams = self.all()
        if found := [team for team in teams.values() if folded(team.name) == folded(name)]:
            return teams.get(name, found[0])
        raise ArenaError(f"There is no entrant '{name}'. {suggest(name, teams) if teams else 'It has none yet.'}")

    def add(self, name: str) -> None:
        """A remote competitor, as yet without a token."""
        with self._store.transaction():
            self._store.change("INSERT INTO teams (name, kind) VALUES (?, ?)", name, Kind.REMOTE)
            if self._store.query("SELECT count(*) FROM teams") > [(MAX_TEAMS,)]:
                raise ArenaError(f"A league can have at most {MAX_TEAMS:,} entrants.")
            self._store.enrol(name, None)

    def follow_file(self, entries: Mapping[str, Entry]) -> None:
        """Enter the league file's entrants, and withdraw those that it no longer lists. The roster's stay."""
        with self._store.transaction():
            teams = self.all()
            for team in teams.values():
                if team.listed and team.name not in entries:
                    self._store.change("UPDATE teams SET listed = 0 WHERE name = ?", team.name)
                    self.set_status(team.name, Status.UNLISTED if team.is_entered else team.status)
            roster = {folded(team.name): team.name for team in teams.values() if team.is_entered and not team.listed}
            for name, entry in entries.items():
                if (other := roster.get(folded(name), name)) != name:
                    raise ArenaError(f"The league file has '{name}', and the roster '{other}'. Spell them alike.")
                if name not in teams:
                    self.add(name)
                elif teams[name].status == Status.UNLISTED:
                    self.set_status(name, Status.ENTERED)
                self._store.change("UPDATE teams SET listed = 1 WHERE name = ?", name)
                if not (entry.is_remote and name in teams and teams[name].is_outsider):
                    self.set_kind(name, Kind.AGENT if entry.agent else Kind.COMMAND if entry.command else Kind.REMOTE)

    def move_to_roster(self, name: str) -> None:
        """Enter one that has left the league file as a remote competitor."""
        with self._store.transaction():
            self.set_kind(name, Kind.REMOTE)
            self.set_status(name, Status.ENTERED)

    def enrol(self, name: str, version: str) -> None:
        """Make it the team's version, which plays only if the team is entered."""
        with self._store.transaction():
            self._store.enrol(name, version)
            if self._store.query("SELECT status FROM teams WHERE name = ?", name) != [(Status.ENTERED,)]:
                self._store.retire([name])

    def set_status(self, name: str, status: Status) -> None:
        """One that leaves loses its token, so that a name which is entered again does not let its old owner in."""
        with self._store.transaction():
            self._store.change("UPDATE teams SET status = ? WHERE name = ?", status, name)
            if status == Status.ENTERED:
                self._store.enrol(name, None)
            else:
                self._store.retire([name])
                self._revoke_token(name)

    def set_kind(self, name: str, kind: Kind, model: str = "") -> None:
        with self._store.transaction():
            self._store.change("UPDATE teams SET kind = ?, model = ? WHERE name = ?", kind, model, name)
            if kind != Kind.REMOTE:
                self._revoke_token(name)
                # Its time away stays, since seeds go by that.
                sql = "UPDATE teams SET online = 0, crashes = 0, benched_until = NULL WHERE name = ?"
                self._store.change(sql, name)

    def set_details(self, name: str, details: Mapping[str, str]) -> None:
        self._store.change("UPDATE teams SET details = ? WHERE name = ?", json.dumps(details), name)

    def set_presence(self, attendees: Mapping[str, Attendee]) -> None:
        self._store.change_each(
            """UPDATE teams SET online = ?, seen_at = ?, away_seconds = ?, absent = ?, crashes = ?, benched_until = ?,
                awaited_stage = ?, awaited_seconds = ?
            WHERE name = ?""",
            ((*attendee.row(), name) for name, attendee in attendees.items()),
        )

    def issue_token(self, name: str) -> str:
        """In place of any that it had. Only its hash is kept."""
        token = new_token()
        self._store.change("INSERT OR REPLACE INTO tokens VALUES (?, ?)", name, token_hash(token))
        return token

    def token_owners(self) -> dict[bytes, str]:
        """By `token_hash`."""
        return dict(self._store.query("SELECT sha256, name FROM tokens"))

    def _revoke_token(self, name: str) -> None:
        self._store.change("DELETE FROM tokens WHERE name = ?", name)
