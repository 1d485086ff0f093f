"""The organizer's rulings. Each is kept in the journal with its reason, and none deletes anything."""

from collections.abc import Iterable
from pathlib import Path

from arena.admin.access import Place, amending, one_line
from arena.admin.entrants import Invitation, invite
from arena.errors import ArenaError
from arena.league.folder import folder_of
from arena.league.journal import Action, Journal, Note
from arena.league.log import MatchRecord
from arena.league.store import Store
from arena.league.teams import Kind, Status, Teams


def void(league: Place, numbers: Iterable[int], reason: str) -> list[int]:
    """Strike matches out of the standings, and return those that were not void already.

    A stage that is still open plays again whatever it then lacks.
    """
    reason, struck = one_line(reason), []
    with amending(league) as store:
        for number in numbers:
            if (match := store.match(number)) is None:
                raise ArenaError(f"Match {number} has not been played. `arena matches` lists those that have.")
            if not match.void:
                store.void(number)
                Journal(store).order(Action.VOID, number, reason)
                struck.append(number)
    return struck


def disqualify(league: Place, name: str, reason: str) -> None:
    """As removing it, but its matches count toward nobody's figures. Swiss points and knockout results stand."""
    with amending(league) as store:
        team = Teams(store).find(name)
        if team.status == Status.DISQUALIFIED:
            raise ArenaError(f"'{team.name}' is disqualified already.")
        Teams(store).set_status(team.name, Status.DISQUALIFIED)
        Journal(store).order(Action.DISQUALIFY, team.name, one_line(reason))


def reinstate(league: Place, name: str, reason: str) -> Invitation | None:
    """Undo a removal or a disqualification. A remote competitor needs the new token that this returns."""
    with amending(league) as store:
        team = Teams(store).find(name)
        if team.status not in (Status.REMOVED, Status.DISQUALIFIED):
            raise ArenaError(f"'{team.name}' has been neither removed nor disqualified.")
        # One that has left the league file meanwhile gets its results back, and has nothing to play with.
        Teams(store).set_status(team.name, Status.ENTERED if team.listed or team.is_outsider else Status.UNLISTED)
        Journal(store).order(Action.REINSTATE, team.name, one_line(reason))
        return invite(store, team.name) if team.kind == Kind.REMOTE else None


def pause(league: Place, reason: str) -> None:
    """Matches in play are finished. No other starts, and nobody's time away counts, even across a restart."""
    with amending(league) as store:
        if note := Journal(store).pause():
            raise ArenaError(f"The league has been paused since {note.at}: {note.reason}")
        Journal(store).order(Action.PAUSE, reason=one_line(reason))


def resume(league: Place, reason: str = "") -> None:
    with amending(league) as store:
        if not Journal(store).pause():
            raise ArenaError("The league is not paused. To start its server, use `arena run`.")
        Journal(store).order(Action.RESUME, reason=one_line(reason, required=False))


def journal(league: Place) -> list[Note]:
    """Every ruling, change of entrants or of version, bench and absence, the oldest first."""
    with Store(folder_of(Path(league))) as store:
        return Journal(store).notes()


def matches(league: Place, entrant: str | None = None) -> list[MatchRecord]:
    with Store(folder_of(Path(league))) as store:
        return store.records(name=entrant and Teams(store).find(entrant).name)
