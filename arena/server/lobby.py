"""Who is online, and the stream on which each is told where to play."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import grpc

from arena.errors import ArenaError
from arena.league.log import check_label
from arena.match.clock import TimeControl
from arena.outcome import Entrant
from arena.scenarios import Scenario
from arena.server.accounts import Account, Accounts
from arena.server.call import Call
from arena.server.desk import Desk
from arena.server.gallery import Gallery
from arena.server.listener import Services
from arena.server.office import Office, RefusalError
from arena.server.queries import Queries
from arena.server.tickets import Tickets
from arena.v1 import lobby_pb2
from arena.v1.lobby_pb2 import JoinRequest, JoinResponse
from arena.wire.channels import LOBBY_SERVICE, QUERY_SERVICE

_OPEN_JOINS = 8  # per entrant, with those that are opening or have been replaced
_BACKLOG = 256  # messages, beyond one assignment for each match at once
_STOPPED = grpc.StatusCode.UNAVAILABLE, "the server has stopped"


@dataclass
class _Visit:
    entrant: Entrant
    call: Call
    leaving: bool = False

    def send(self, response: JoinResponse) -> None:
        self.call.send(response.SerializeToString())

    def say_goodbye(self, reason: str) -> None:
        self.send(JoinResponse(goodbye=lobby_pb2.Goodbye(reason=reason)))
        self.call.close()


class _Assignment(NamedTuple):
    entrant: Entrant
    match: int
    ticket: str
    address: str

    def to_message(self) -> JoinResponse:
        return JoinResponse(assignment=lobby_pb2.Assignment(match=self.match, address=self.address, ticket=self.ticket))


class Lobby:
    """A league's side of a server. No match may have more than `games`, for which the inbound limit is sized.

    `matches_at_once` is the most that one entrant may ask for.
    """

    def __init__(
        self, league: str, scenario: Scenario, games: int, clock: TimeControl, office: Office, *, matches_at_once: int
    ) -> None:
        self._office, self._matches_at_once = office, matches_at_once
        self._accounts = Accounts(office.authenticate)
        self.tickets = Tickets(matches_at_once)
        self.desk = desk = Desk(league, scenario, games, clock, office, self._accounts, self.tickets)
        queries = Queries(office, self._accounts, desk.description.withheld_settings)
        gallery = Gallery(office, scenario, queries)
        self.services: Services = {
            LOBBY_SERVICE: {"Join": self._join, **desk.methods},
            QUERY_SERVICE: {**queries.methods, **gallery.methods},
        }
        self._visits: dict[str, _Visit] = {}
        self._online: dict[Entrant, int] = {}
        self._assignments: defaultdict[str, list[_Assignment]] = defaultdict(list)  # by name
        self._farewell: str | None = None
        self._closed = False

    @property
    def online(self) -> dict[Entrant, int]:
        """How many matches each takes at once. Those who are leaving take none, and are left out."""
        return self._online.copy()

    @contextmanager
    def assigned(self, entrant: Entrant, match: int, ticket: str, address: str = "") -> Iterator[None]:
        """Tell the entrant of its seat, here or at `address`, and again if it rejoins while the block lasts."""
        assignment = _Assignment(entrant, match, ticket, address)
        self._assignments[entrant.name].append(assignment)
        self.tickets.hand_over(ticket, self._accounts[entrant.name])
        if (visit := self._visits.get(entrant.name)) and visit.entrant == entrant:
            visit.send(assignment.to_message())
        try:
            yield
        finally:
            self._assignments[entrant.name].remove(assignment)
            if visit := self._visits.get(entrant.name):
                self._see_off(visit)

    def notify(self, name: str | None, text: str) -> None:
        """Tell one entrant, if it is connected, or with None everybody."""
        for visit in list(self._visits.values()):
            if name in (None, visit.entrant.name):
                visit.send(JoinResponse(notice=lobby_pb2.Notice(text=text)))

    def expel(self, name: str, reason: str) -> None:
        """Cut all of this name's calls, and withdraw its tickets. Call it once its token no longer works."""
        self._accounts.expel(name, reason)

    def say_goodbye(self, reason: str) -> None:
        """To everybody, and to whoever joins from now on."""
        self._farewell = reason
        for visit in list(self._visits.values()):
            visit.say_goodbye(reason)

    def close(self) -> None:
        self._closed = True
        for visit in list(self._visits.values()):
            visit.call.cut(*_STOPPED)

    async def _join(self, call: Call) -> None:
        name, account = self._accounts.caller(call)
        account.lobby_allowance.spend()
        with account.holding(call, "lobby streams", _OPEN_JOINS):
            hello = (await call.opening(JoinRequest, "hello")).hello
            try:
                check_label(hello.version, "A version")
            except ArenaError as error:
                raise RefusalError(grpc.StatusCode.INVALID_ARGUMENT, str(error)) from None
            visit = _Visit(Entrant(name, hello.version), call, hello.leaving)
            if self._farewell is None and not self._closed:
                await self._office.admit(visit.entrant)
                call.check()  # it may have been expelled meanwhile
            if self._farewell is None and self._closed:  # a client comes back at once, while the ports are closing
                raise RefusalError(*_STOPPED)
            self._welcome(visit, min(max(1, hello.matches), self._matches_at_once))
            backlog = _BACKLOG + self._matches_at_once
            await call.converse(JoinRequest, lambda request: self._receive(visit, account, request), backlog)

    def _welcome(self, visit: _Visit, matches: int) -> None:
        name, description = visit.entrant.name, self.desk.description
        welcome = lobby_pb2.Welcome(
            league=description.league,
            entrant=name,
            scenario=description.scenario,
            matches=matches,
            transient=self._office.is_transient(name),
        )
        visit.send(JoinResponse(welcome=welcome))
        if self._farewell is not None:
            visit.say_goodbye(self._farewell)
            return
        if earlier := self._visits.get(name):
            earlier.call.on_close = None  # the office hears of one change, and of no absence
            earlier.call.cut(grpc.StatusCode.ABORTED, f"{name} has joined again from elsewhere")
            self._online.pop(earlier.entrant, None)
        self._visits[name], visit.call.on_close = visit, lambda: self._depart(visit)
        if not visit.leaving:
            self._online[visit.entrant] = matches
        for assignment in self._assignments_of(visit):
            visit.send(assignment.to_message())
        self._office.attendance_changed()
        self._see_off(visit)

    def _receive(self, visit: _Visit, account: Account, request: JoinRequest) -> None:
        if request.HasField("leave") and not visit.leaving:
            visit.leaving = True
            del self._online[visit.entrant]
            self._office.attendance_changed()
            self._see_off(visit)
            return
        try:
            account.lobby_allowance.spend()
        except RefusalError as refusal:
            visit.call.cut(refusal.code, str(refusal))

    def _assignments_of(self, visit: _Visit) -> list[_Assignment]:
        return [each for each in self._assignments[visit.entrant.name] if each.entrant == visit.entrant]

    def _see_off(self, visit: _Visit) -> None:
        if visit.leaving and not self._assignments_of(visit):
            visit.say_goodbye("You have left the league, with no match unfinished.")

    def _depart(self, visit: _Visit) -> None:
        del self._visits[visit.entrant.name]
        self._online.pop(visit.entrant, None)
        self._office.attendance_changed()
