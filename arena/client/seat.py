"""Playing one seat of one match."""

import asyncio
import logging
import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import grpc

from arena.client.blocking import run_blocking
from arena.client.link import Access, Credentials, Link, dial
from arena.client.patience import GONE_SECONDS, LASTING_SECONDS, Patience, is_cut
from arena.client.report import Gauge, MatchReport
from arena.client.strand import Strand
from arena.client.text import plain
from arena.player import Agent, Player
from arena.v1 import match_pb2
from arena.v1.lobby_pb2 import Assignment
from arena.v1.match_pb2 import PlayRequest
from arena.wire import messages, ticks
from arena.wire.channels import MATCH_SERVICE

log = logging.getLogger(__name__)


def play_seat(address: str, ticket: str, agent: Agent, **credentials: Unpack[Credentials]) -> MatchReport | None:
    """Play the seat that `ticket` is for, resuming if the connection breaks. It needs no token.

    Returns None if the match was voided, or if nothing has listened at the address for as long as the bank.
    """
    access = Access.of(address, needs_token=False, **credentials)

    async def play() -> MatchReport | None:
        async with dial(access, Patience(LASTING_SECONDS, GONE_SECONDS)) as link:
            return await Seat(Assignment(ticket=ticket), agent, LASTING_SECONDS).play(link)

    return run_blocking(play())


class Seat:
    """On gRPC's asyncio API, which hands each tick between fewer threads than the blocking one does.

    With `turns` the policy has a thread of its own, so that building it holds up no other match, and it is called
    only while it holds that lock.
    """

    def __init__(
        self, assignment: Assignment, agent: Agent, patience: float, turns: asyncio.Lock | None = None
    ) -> None:
        self._assignment, self._agent, self._turns = assignment, agent, turns
        self._label = f"Match {assignment.match}" if assignment.match else "The match"
        # A league's match is given up along with its lobby. Any other has only its bank to go by.
        self._patience = Patience(patience, math.inf if assignment.match else GONE_SECONDS)
        self._strand: Strand | None = None
        self._player: Player | None = None
        self._answered, self._answer = 0, PlayRequest()  # kept so that the policy sees each tick once

    async def play(self, link: Link) -> MatchReport | None:
        """Over `link`, unless the match is hosted elsewhere."""
        self._strand = Strand() if self._turns else None
        try:
            if not self._assignment.address:
                return await self._play_over(link.channel)
            async with dial(replace(link.access, address=self._assignment.address), self._patience) as other:
                return await self._play_over(other.channel)
        finally:
            if self._strand:
                self._strand.close()

    async def _play_over(self, channel: grpc.aio.Channel) -> MatchReport | None:
        method: Any = channel.stream_stream(f"/{MATCH_SERVICE}/Play", PlayRequest.SerializeToString)
        while True:
            call = method()
            try:
                return await self._play_until_cut(call)
            except grpc.RpcError as error:
                if not await self._patience.retry(error):
                    log.warning("%s ended without a result: %s", self._label, _explain(error))
                    return None
            finally:
                call.cancel()

    async def _play_until_cut(self, call: Any) -> MatchReport | None:
        request: PlayRequest | None = PlayRequest(claim=match_pb2.Claim(ticket=self._assignment.ticket))
        while isinstance(data := await exchange(call, request), bytes):
            if ticks.is_tick(data):
                request = await self._answer_to(data)
                continue
            response, request = messages.decode_response(data), None
            if response.HasField("briefing"):
                await self._prepare(response.briefing)
                request = PlayRequest(ready=match_pb2.Ready())
            elif response.HasField("result"):
                await call.code()  # nothing may be left for gRPC to tell a loop that has closed
                return MatchReport.of(self._assignment.match, response.result)
        return None

    async def _prepare(self, briefing: match_pb2.Briefing) -> None:
        self._patience.restore()
        self._patience.gone_seconds = max(self._patience.gone_seconds, briefing.time_control.bank_seconds)
        if self._player:
            log.info("%s: resumed", self._label)
            return
        build = partial(Player, self._agent, messages.decode_briefing(briefing))
        self._player = await self._strand.call(build) if self._strand else build()
        self._gauge = Gauge(self._label, briefing.time_control)

    async def _answer_to(self, data: bytes) -> PlayRequest:
        if self._player is None:
            raise messages.ProtocolError("a Tick before any Briefing")
        tick, observation = ticks.decode_tick(data, self._player.info.spec)
        if tick.sequence != self._answered:
            self._gauge.watch(tick, len(observation))
            if self._strand and self._turns:
                async with self._turns:
                    reply = await self._strand.call(partial(self._player.act, observation))
            else:
                reply = self._player.act(observation)
            self._answered, self._answer = tick.sequence, messages.encode_reply(reply, tick.sequence)
        return self._answer


async def exchange(call: Any, request: object) -> Any:
    """Send the request, if there is one, and return the next response or EOF.

    The read starts at once: after a write to a stream that has ended, a Result that came first could not be read.
    """
    response = asyncio.create_task(call.read())
    if request:
        await send(call, request)
    return await response


async def send(call: Any, request: object) -> None:
    with suppress(grpc.RpcError, asyncio.InvalidStateError):  # the read says why
        await call.write(request)


def _explain(error: grpc.RpcError) -> str:
    if error.code() == grpc.StatusCode.NOT_FOUND:
        return "the server no longer knows it. After a restart, an unfinished match counts for nothing."
    return "no connection" if is_cut(error) else plain(error.details())
