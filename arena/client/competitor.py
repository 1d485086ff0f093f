"""An entrant in a lobby: the stream that keeps it online, and the matches that it is playing."""

import asyncio
import logging
import math
from collections import deque
from functools import partial
from typing import Any

import grpc

from arena.client.league import LeagueInfo
from arena.client.link import Link, RefusedError, UnreachableError
from arena.client.patience import GONE_SECONDS
from arena.client.report import MatchReport
from arena.client.seat import Seat, exchange, send
from arena.client.text import plain
from arena.errors import ArenaError
from arena.player import Agent
from arena.v1 import lobby_pb2
from arena.v1.lobby_pb2 import JoinRequest
from arena.v1.lobby_pb2_grpc import LobbyServiceStub

log = logging.getLogger(__name__)

_LAST_RESULT_SECONDS = 10  # for results that Goodbye has overtaken
_REMEMBERED_TICKETS = 256


class Competitor:
    def __init__(
        self, link: Link, league: LeagueInfo, agent: Agent, version: str, matches: int, leave: asyncio.Event
    ) -> None:
        self._link, self._league, self._agent, self._leave = link, league, agent, leave
        self._version, self._matches = version, matches
        is_built = isinstance(agent.func if isinstance(agent, partial) else agent, type)
        self._turns = asyncio.Lock() if matches > 1 and is_built else None
        self._seats: dict[str, asyncio.Task[None]] = {}  # by ticket
        self._played: deque[str] = deque(maxlen=_REMEMBERED_TICKETS)  # an assignment can be repeated after its Result
        self._reports: list[MatchReport] = []
        self._transient = False

    async def run(self) -> list[MatchReport]:
        """Until Goodbye. After a refusal it still finishes the matches that it is allowed to, and then raises."""
        announcer = asyncio.create_task(self._announce_leaving())
        try:
            await self._link.ask(self._visit)
            await self._finish_matches(_LAST_RESULT_SECONDS)
        except RefusedError:
            await self._finish_matches(None)
            raise
        except UnreachableError:
            if not self._leave.is_set():
                raise
        finally:
            tasks = [announcer, *self._seats.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        return self._reports

    async def _finish_matches(self, seconds: float | None) -> None:
        if self._seats:
            await asyncio.wait(self._seats.values(), timeout=seconds)

    async def _visit(self) -> None:
        call = LobbyServiceStub(self._link.channel).Join(metadata=self._link.metadata)
        hello = lobby_pb2.Hello(version=self._version, matches=self._matches, leaving=self._leave.is_set())
        leaver: asyncio.Task[None] | None = None
        try:
            response = await exchange(call, JoinRequest(hello=hello))
            leaver = None if hello.leaving else asyncio.create_task(self._send_leave(call))
            while response is not grpc.aio.EOF:
                self._receive(response)
                if response.HasField("goodbye"):
                    await call.code()  # even if the connection breaks now, there is nothing to go back for
                    return
                response = await call.read()
        finally:
            if leaver:
                leaver.cancel()
            call.cancel()
            self._link.patience.gone_seconds = self._gone_seconds()

    def _gone_seconds(self) -> float:
        """How long to wait for a server whose process has ended."""
        if self._transient:
            return GONE_SECONDS
        if not self._leave.is_set():
            return math.inf
        return self._league.clock.bank_seconds if self._seats else 0  # it may be only a tunnel that is down

    async def _announce_leaving(self) -> None:
        await self._leave.wait()
        log.warning("Leaving once the matches under way are over. A second Ctrl-C stops at once, and forfeits them.")

    async def _send_leave(self, call: Any) -> None:
        await self._leave.wait()
        await send(call, JoinRequest(leave=lobby_pb2.Leave()))

    def _receive(self, response: lobby_pb2.JoinResponse) -> None:
        match response.WhichOneof("payload"):
            case "welcome":
                self._link.confirm()
                self._transient = response.welcome.transient
                log.info("Joined %s as %s, version %s", self._league.league, self._league.entrant, self._version)
                if response.welcome.matches < self._matches:
                    log.warning("This league's limit on matches at once is %d", response.welcome.matches)
            case "assignment":
                ticket = response.assignment.ticket
                if ticket not in self._seats and ticket not in self._played:
                    self._seats[ticket] = asyncio.create_task(self._play(response.assignment))
            case "notice":
                log.warning("From the league: %s", plain(response.notice.text))
            case "goodbye":
                log.info("%s", plain(response.goodbye.reason))

    async def _play(self, assignment: lobby_pb2.Assignment) -> None:
        # A lost host never comes back to say that the match is void, and one that has stalled this long voids it.
        clock = self._league.clock
        patience = clock.ready_seconds + clock.bank_seconds if assignment.address else self._link.patience.seconds
        try:
            report = await Seat(assignment, self._agent, patience, self._turns).play(self._link)
        except ArenaError as error:
            log.error("Match %d: %s", assignment.match, error)
            return
        finally:
            del self._seats[assignment.ticket]
        if report:
            self._played.append(assignment.ticket)
            self._reports.append(report)
            log.log(logging.WARNING if report.fault else logging.INFO, "Match %d %s", report.match, report)
