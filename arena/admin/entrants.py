"""Entering remote competitors, and their tokens."""

from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from arena.admin.access import Place, amending, one_line
from arena.admin.roster import read_roster
from arena.errors import ArenaError
from arena.league.certificate import own_certificate
from arena.league.database import timestamp
from arena.league.endpoint import Endpoint, read_endpoint, write_endpoint
from arena.league.folder import TOKENS, folder_of, is_running
from arena.league.journal import Action, Journal
from arena.league.log import by_age, check_label, folded
from arena.league.store import Store
from arena.league.teams import Kind, Status, Team, Teams
from arena.league.tokens import issue_token, token_file, write_secret
from arena.runner.hosting import DEFAULT_ADDRESS
from arena.tables import csv_text
from arena.wire.channels import is_loopback


class Invitation(NamedTuple):
    """All that a team needs. The league keeps only a hash of the token."""

    entrant: str
    token: str
    address: str
    pin: str
    command: str


class Import(NamedTuple):
    invitations: list[Invitation]  # of the teams that are new
    file: Path | None  # has them, with the roster's columns, for a mail merge
    known: list[str]  # were there already. They keep their tokens, and stay out if they were removed.


class EntrantRow(NamedTuple):
    entrant: str
    kind: str  # agent, command, remote or model
    state: str
    version: str  # empty until it first joins
    versions: int
    last_seen: str | None  # connected; RFC 3339, in UTC


def add_entrant(league: Place, name: str, *, address: str | None = None) -> Invitation:
    """`address` is what it is to dial, by default the one that the server last ran with."""
    check_label(name, "A name")
    with amending(league, create=True) as store:
        teams = Teams(store)
        team = next((each for each in teams.all().values() if folded(each.name) == folded(name)), None)
        if team and team.status != Status.UNLISTED:
            remedy = "For a new token, use `arena entrants rotate`." if team.is_entered else "Use `arena reinstate`."
            raise ArenaError(f"'{team.name}' is {team.status} already. {remedy}")
        return _enter(store, name, team, _endpoint(store, address))


def import_roster(league: Place, roster: Place, *, column: str | None = None, address: str | None = None) -> Import:
    """Enter each team of a CSV file, and keep its columns for the standings. `column` is the one with the names."""
    rows = read_roster(Path(roster), column)
    with amending(league, create=True) as store:
        teams, endpoint = Teams(store), _endpoint(store, address)
        existing = {folded(name): team for name, team in teams.all().items()}
        invited: list[tuple[Invitation, Mapping[str, str]]] = []
        known = []
        for name, details in rows.items():
            team = existing.get(folded(name))
            if team and team.status != Status.UNLISTED:
                known.append(team.name)
            else:
                invited.append((_enter(store, name, team, endpoint), details))
            teams.set_details(team.name if team else name, {**(team.details if team else {}), **details})
        return Import([each for each, _ in invited], _write_invitations(store.folder, invited), known)


def rotate_token(league: Place, name: str, *, address: str | None = None, reason: str = "") -> Invitation:
    """The old token stops working, and its matches in play are called off. A team with a model connects again."""
    with amending(league) as store:
        team = Teams(store).find(name)
        if not (team.is_outsider and team.is_entered):
            cause = "the league runs it itself" if team.is_entered else f"it is {team.status}"
            raise ArenaError(f"'{team.name}' has no token: {cause}.")
        Teams(store).set_kind(team.name, Kind.REMOTE)
        Journal(store).order(Action.ROTATE, team.name, one_line(reason, required=False))
        return invite(store, team.name, _endpoint(store, address))


def remove_entrant(league: Place, name: str, *, reason: str = "") -> None:
    """Its results still count. Any match that it is playing is called off."""
    with amending(league) as store:
        team = Teams(store).find(name)
        if not team.is_entered:
            raise ArenaError(f"'{team.name}' is {team.status} already.")
        Teams(store).set_status(team.name, Status.REMOVED)
        Journal(store).order(Action.REMOVE, team.name, one_line(reason, required=False))
    token_file(store.folder, team.name).unlink(missing_ok=True)


def list_entrants(league: Place) -> list[EntrantRow]:
    folder = folder_of(Path(league))
    with Store(folder) as store, store.transaction():
        teams, entrants = Teams(store).all(), store.entrants()
    versions: dict[str, list[str]] = {name: [] for name in teams}
    for each in by_age(entrants):
        if each.entrant.version and each.entrant.name in teams:
            versions[each.entrant.name].append(each.entrant.version)
    running = is_running(folder)
    return [
        EntrantRow(
            *(name, team.kind.value, _state(team, running=running), "".join(versions[name][-1:]), len(versions[name])),
            timestamp(team.presence.seen_at) if team.presence.seen_at else None,
        )
        for name, team in teams.items()
    ]


def invite(store: Store, name: str, endpoint: Endpoint | None = None) -> Invitation:
    endpoint, token = endpoint or _endpoint(store, None), issue_token(store, name)
    return Invitation(name, token, endpoint.address, endpoint.pin, endpoint.connect_command(token))


def enter_team(store: Store, name: str, former: Team | None) -> str:
    """As a remote competitor. `former` had the name in the league file once. Returns the name as it is stored."""
    teams = Teams(store)
    if former:
        name = former.name
        teams.move_to_roster(name)
    else:
        teams.add(name)
    Journal(store).order(Action.ADD, name)
    return name


def _enter(store: Store, name: str, former: Team | None, endpoint: Endpoint) -> Invitation:
    return invite(store, enter_team(store, name, former), endpoint)


def _endpoint(store: Store, address: str | None) -> Endpoint:
    last = read_endpoint(store) or Endpoint(DEFAULT_ADDRESS, DEFAULT_ADDRESS)
    if address is None or address == last.address:
        return last
    if is_loopback(address) or last.pin or not is_loopback(last.address):
        return last._replace(address=address)
    # It has yet to listen beyond loopback. When it does, it takes this address and this certificate.
    planned = Endpoint("", address, own_certificate(store.folder).pin or "")
    write_endpoint(store, planned)
    return planned


def _write_invitations(folder: Path, invited: list[tuple[Invitation, Mapping[str, str]]]) -> Path | None:
    if not invited:
        return None
    path = next(path for number in count(1) if not (path := folder / TOKENS / f"invitations-{number}.csv").exists())
    theirs = [f"roster {each}" if each.casefold() in Invitation._fields else each for each in invited[0][1]]
    rows = ([*invitation, *details.values()] for invitation, details in invited)
    write_secret(path, "\N{BYTE ORDER MARK}" + csv_text([[*Invitation._fields, *theirs], *rows]))  # for Excel
    return path


def _state(team: Team, *, running: bool) -> str:
    presence = team.presence
    if not team.is_entered:
        return team.status.value
    if presence.is_benched(datetime.now(UTC)):
        return "benched"
    if team.kind != Kind.REMOTE:
        return "ready"
    return "online" if presence.online and running else "absent" if presence.absent else "offline"
