"""One match over gRPC: a referee, and two seats with their streams and clocks."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import grpc
from zlib_ng import zlib_ng  # five times as quick as zlib, which any client can read it with

from arena.match.clock import Clock, TimeControl
from arena.match.referee import Referee
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import Fault, Forfeit
from arena.player import Reply
from arena.server.streams import Outbox
from arena.v1 import match_pb2
from arena.v1.match_pb2 import PlayRequest, PlayResponse
from arena.wire import messages, ticks

_CLOCK_CHECK_SECONDS = 0.05


@dataclass
class _Seat:
    clock: Clock
    briefing: bytes
    ticket: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)
    outbox: Outbox[bytes] | None = None
    listening: bool = False  # its present stream has said Ready
    tick: bytes | None = None
    due: bool = True  # it owes its first Ready, or the answer to `tick`
    reply: Reply | None = None


class Table:
    """The referee plays a tick as soon as both seats have answered it, faulted or run out of time."""

    def __init__(
        self, terms: Terms, referee: Referee, controls: Sequence[TimeControl], now: Callable[[], float]
    ) -> None:
        self._referee, self._now = referee, now
        self._seats = [
            _Seat(Clock(control, now()), messages.encode_briefing(terms.info(seat), control.model_dump()))
            for seat, control in enumerate(controls)
        ]
        self.tickets = tuple(seat.ticket for seat in self._seats)
        self._sequence = 0
        self._began = time.perf_counter()
        self._over: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def play(self) -> MatchResult:
        """Returns once the replay is on disk. An exception is the server's fault, and voids the match."""
        while not self._over.done():
            await asyncio.wait([self._over], timeout=_CLOCK_CHECK_SECONDS)
            for seat in self._seats:
                self._check_clock(seat)
        self._over.result()
        return await asyncio.to_thread(self._referee.conclude, lambda: time.perf_counter() - self._began)

    def announce(self, result: MatchResult) -> None:
        for index, seat in enumerate(self._seats):
            if seat.outbox:
                losses = result.losses(index)
                report = match_pb2.Result(
                    opponent=result.entrants[1 - index].name,
                    wins=result.wins[index],
                    draws=result.draws,
                    losses=sum(losses.values()),
                    losses_by_ending=losses,
                    fault=str(result.faults[index] or ""),
                )
                seat.outbox.send(PlayResponse(result=report).SerializeToString())
                seat.outbox.close()

    def close(self) -> None:
        """Void the match for any seat that has not been told a result."""
        self._over.cancel()
        for seat in self._seats:
            if seat.outbox:
                seat.outbox.close(grpc.StatusCode.ABORTED, "the server has stopped the match")

    def forfeit(self, index: int, fault: Fault) -> None:
        """For a host that knows, sooner than the clock can, that a seat will not answer."""
        self._settle(self._seats[index], fault)

    def void(self, error: Exception) -> None:
        """End the match through a fault of the server's. `play` raises the error."""
        if not self._over.done():
            self._over.set_exception(error)

    async def serve(self, index: int, context: grpc.aio.ServicerContext[PlayRequest, bytes]) -> None:
        """Give the seat to this stream, and take it from any other."""
        seat, outbox = self._seats[index], Outbox[bytes]()
        if seat.outbox:
            seat.outbox.close(grpc.StatusCode.ABORTED, "another stream has claimed this seat")
        seat.outbox, seat.listening = outbox, False
        outbox.send(seat.briefing)
        try:
            await outbox.serve(context, lambda request: self._receive(seat, request))
        finally:
            if seat.outbox is outbox:
                seat.outbox, seat.listening = None, False

    def _receive(self, seat: _Seat, request: PlayRequest | None) -> None:
        self._check_clock(seat)
        request = request or PlayRequest()  # one that cannot be read has no payload
        match request.WhichOneof("payload"):
            case "actions" if seat.listening and seat.due:
                self._settle(seat, messages.decode_actions(request.actions, self._sequence, self._referee.reply_shape))
            case "ready" if seat.outbox and not seat.listening:
                seat.listening = True
                if seat.tick is None:
                    self._settle(seat, None)
                elif seat.due:
                    seat.outbox.send(seat.tick)
            case "resignation":
                self._settle(seat, messages.decode_resignation(request.resignation))
            case kind:
                sent = f"{kind} out of turn" if kind else "a message that is not part of the protocol"
                self._settle(seat, Fault(Forfeit.MALFORMED_ACTION, f"sent {sent}"))

    def _check_clock(self, seat: _Seat) -> None:
        if not seat.clock.expired(self._now()):
            return
        control = seat.clock.control
        if seat.tick is None:
            fault = Fault(Forfeit.NO_SHOW, f"not ready within {control.ready_seconds:g} s")
        else:
            allowance = f"{control.tick_seconds:g} s a tick and a bank of {control.bank_seconds:g} s"
            reason = Forfeit.TIMEOUT if seat.outbox else Forfeit.DISCONNECTED
            fault = Fault(reason, f"no answer to tick {self._sequence} within {allowance}")
        self._settle(seat, fault)

    def _settle(self, seat: _Seat, reply: Reply | None) -> None:
        if self._over.done() or isinstance(seat.reply, Fault):
            return
        seat.clock.stop(self._now())
        seat.reply, seat.due = reply, False
        if not (self._seats[0].due or self._seats[1].due):
            try:
                self._advance()
            except Exception as error:  # it does not belong to whichever seat's stream brought us here
                self.void(error)

    def _advance(self) -> None:
        replies = [seat.reply for seat in self._seats]
        if not self._sequence:
            self._began = time.perf_counter()
        if any(reply is not None for reply in replies):
            self._referee.play(replies)
        if self._referee.finished:
            self._over.set_result(None)
            return
        self._sequence += 1
        for index, seat in enumerate(self._seats):
            observation = self._referee.observe(index)
            images = [zlib_ng.compress(each.data, 1, ticks.RAW_DEFLATE) for each in observation.images.values()]
            seat.tick = ticks.encode_tick(observation, images, self._sequence, seat.clock.bank, seat.clock.latency)
            seat.reply, seat.due = None, True
            if seat.outbox and seat.listening:
                seat.outbox.send(seat.tick)
        now = self._now()
        for seat in self._seats:
            seat.clock.start(now)
