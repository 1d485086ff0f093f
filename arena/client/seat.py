"""Playing one seat of one match."""

import asyncio
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import grpc

from arena.client.channel import Patience, channel_options
from arena.player import Agent, Player, preserved_randomness
from arena.v1 import match_pb2
from arena.v1.match_pb2 import PlayRequest, PlayResponse
from arena.wire import messages, ticks
from arena.wire.channels import MATCH_SERVICE

log = logging.getLogger(__name__)

_Call: TypeAlias = "grpc.aio.StreamStreamCall[PlayRequest, bytes]"


@dataclass(frozen=True)
class MatchReport:
    """A match from one seat's side. Counts are of games."""

    opponent: str
    wins: int
    draws: int
    losses: int
    losses_by_ending: Mapping[str, int]
    fault: str  # why this seat forfeited the match; empty if it did not

    def __str__(self) -> str:
        endings = ", ".join(f"{count} {ending}" for ending, count in self.losses_by_ending.items())
        score = f"against {self.opponent}: won {self.wins}, drew {self.draws}, lost {self.losses}"
        return score + (f" ({endings})" if endings else "") + (f". Forfeited by {self.fault}" if self.fault else "")


def play_seat(address: str, ticket: str, agent: Agent, *, plaintext: bool = False) -> MatchReport | None:
    """Play the seat that `ticket` is for, resuming if the connection breaks.

    Returns None if the match ended or was voided without this seat hearing its result.
    """
    seat = _Seat(address, channel_options(address, plaintext=plaintext), ticket, agent)

    def play() -> MatchReport | None:
        with preserved_randomness(), asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(seat.play())

    if not _loop_is_running():
        return play()
    with ThreadPoolExecutor(1) as thread:  # as in a notebook, whose own thread can run no second loop
        return thread.submit(play).result()


class _Seat:
    """On gRPC's asyncio API, which hands each tick between fewer threads than the blocking one does."""

    def __init__(self, address: str, options: list[tuple[str, int]], ticket: str, agent: Agent) -> None:
        self._address, self._options, self._ticket, self._agent = address, options, ticket, agent
        self._player: Player | None = None
        self._answered, self._answer = 0, PlayRequest()  # kept so that the policy sees each tick once
        self._patience = Patience(seconds=5)

    async def play(self) -> MatchReport | None:
        async with grpc.aio.insecure_channel(self._address, self._options) as channel:
            method: Any = channel.stream_stream(f"/{MATCH_SERVICE}/Play", PlayRequest.SerializeToString)
            while True:
                try:
                    return await self._play_until_cut(method())
                except grpc.RpcError as error:
                    if not self._patience.retry(error):
                        lost = error.code() == grpc.StatusCode.UNAVAILABLE
                        log.warning("Left a match without its result: %s", "no connection" if lost else error.details())
                        return None

    async def _play_until_cut(self, call: _Call) -> MatchReport | None:
        request: PlayRequest | None = PlayRequest(claim=match_pb2.Claim(ticket=self._ticket))
        while isinstance(data := await _exchange(call, request), bytes):
            if ticks.is_tick(data):
                request = self._answer_to(data)
                continue
            response, request = PlayResponse.FromString(data), None
            if response.HasField("briefing"):
                self._prepare(response.briefing)
                request = PlayRequest(ready=match_pb2.Ready())
            elif response.HasField("result"):
                await call.code()  # nothing may be left for gRPC to tell a loop that has closed
                return _report(response.result)
        return None

    def _prepare(self, briefing: match_pb2.Briefing) -> None:
        self._patience = Patience(briefing.time_control.tick_seconds + briefing.time_control.bank_seconds)
        self._player = self._player or Player(self._agent, messages.decode_briefing(briefing))

    def _answer_to(self, data: bytes) -> PlayRequest:
        assert self._player is not None
        tick, observation = ticks.decode_tick(data, self._player.info.spec)
        if tick.sequence != self._answered:
            self._answer = messages.encode_reply(self._player.act(observation), tick.sequence)
            self._answered = tick.sequence
        return self._answer


async def _exchange(call: _Call, request: PlayRequest | None) -> object:
    """Send the request, and return the next response or EOF.

    The read starts at once: after a write to a stream that has ended, a Result that came first could not be read.
    """
    response = asyncio.create_task(call.read())
    if request:
        with suppress(grpc.RpcError, asyncio.InvalidStateError):  # the read says why
            await call.write(request)
    return await response


def _loop_is_running() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


def _report(result: match_pb2.Result) -> MatchReport:
    losses = dict(sorted(result.losses_by_ending.items(), key=lambda item: (-item[1], item[0])))
    return MatchReport(result.opponent, result.wins, result.draws, result.losses, losses, result.fault)
