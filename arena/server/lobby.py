"""Who is online, and the stream on which each is told where to play."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import grpc

from arena.errors import ArenaError
from arena.outcome import Entrant
from arena.scenarios import Scenario
from arena.server.streams import Outbox, read_opening
from arena.v1 import lobby_pb2, lobby_pb2_grpc
from arena.v1.lobby_pb2 import JoinRequest, JoinResponse


class _Visit(NamedTuple):
    entrant: Entrant
    outbox: Outbox[JoinResponse]


class Lobby(lobby_pb2_grpc.LobbyServiceServicer):
    """`authenticate` gives a token's owner, or None. `admit` enters a version, or raises ArenaError with the reason
    why not. `changed` is called whenever someone comes or goes.
    """

    def __init__(
        self,
        league: str,
        scenario: Scenario,
        authenticate: Callable[[str], Awaitable[str | None]],
        admit: Callable[[Entrant], Awaitable[None]],
        changed: Callable[[], None],
    ) -> None:
        self._league = league
        self._scenario = scenario.to_message(scenario.public_settings)
        self._authenticate, self._admit, self._changed = authenticate, admit, changed
        self._visits: dict[str, _Visit] = {}
        self._assignments: dict[Entrant, JoinResponse] = {}

    @property
    def online(self) -> set[Entrant]:
        return {visit.entrant for visit in self._visits.values()}

    @contextmanager
    def assigned(self, entrant: Entrant, match: int, ticket: str) -> Iterator[None]:
        """Tell the entrant of its seat, and tell it again if it rejoins while the match lasts."""
        message = self._assignments[entrant] = JoinResponse(assignment=lobby_pb2.Assignment(match=match, ticket=ticket))
        if entrant in self.online:
            self._visits[entrant.name].outbox.send(message)
        try:
            yield
        finally:
            del self._assignments[entrant]

    def say_goodbye(self, reason: str) -> None:
        for visit in self._visits.values():
            visit.outbox.send(JoinResponse(goodbye=lobby_pb2.Goodbye(reason=reason)))
            visit.outbox.close()

    def close(self) -> None:
        for visit in self._visits.values():
            visit.outbox.close(grpc.StatusCode.UNAVAILABLE, "the server has stopped")

    async def Join(  # noqa: N802
        self, _: AsyncIterator[JoinRequest], context: grpc.aio.ServicerContext[JoinRequest, JoinResponse]
    ) -> None:
        header = str(dict(tuple(context.invocation_metadata() or ())).get("authorization", ""))
        name = await self._authenticate(header.removeprefix("Bearer "))
        if name is None:
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "this league does not know the token")
        hello = await read_opening(context, "hello")
        visit = _Visit(Entrant(name, hello.version), Outbox())
        try:
            await self._admit(visit.entrant)
        except ArenaError as error:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))

        if name in self._visits:
            self._visits[name].outbox.close(grpc.StatusCode.ABORTED, f"{name} has joined again from elsewhere")
        self._visits[name] = visit
        welcome = lobby_pb2.Welcome(league=self._league, entrant=name, scenario=self._scenario)
        visit.outbox.send(JoinResponse(welcome=welcome))
        if visit.entrant in self._assignments:
            visit.outbox.send(self._assignments[visit.entrant])
        self._changed()
        try:
            await visit.outbox.serve(context, receive=lambda request: None)
        finally:
            if self._visits.get(name) is visit:
                del self._visits[name]
                self._changed()
