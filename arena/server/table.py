"""One match over gRPC: a referee, and two seats with their streams and clocks."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import grpc
from zlib_ng import zlib_ng  # five times as quick as zlib, which any client can read it with

from arena.match.clock import Clock, TimeControl
from arena.match.referee import Referee
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import Fault, Forfeit
from arena.player import Reply
from arena.server.call import Call
from arena.spec import Observation
from arena.v1 import match_pb2
from arena.v1.match_pb2 import PlayRequest, PlayResponse
from arena.wire import messages, ticks

_CLOCK_CHECK_SECONDS = 0.05
_BACKLOG = 4  # messages. A seat that reads is never more than a Briefing, a Tick and a Result behind.


def serialize_tick(observation: Observation, sequence: int, bank: float, latency: float) -> bytes:
    images = [zlib_ng.compress(each.data, 1, ticks.RAW_DEFLATE) for each in observation.images.values()]
    return ticks.encode_tick(observation, images, sequence, bank, latency)


@dataclass
class _Seat:
    clock: Clock
    briefing: bytes
    call: Call | None = None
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
        self.tickets = tuple(secrets.token_urlsafe(24) for _ in self._seats)
        self.reports: list[bytes] = []  # each seat's serialized Result, once it is announced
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
        result = await asyncio.to_thread(self._referee.conclude, lambda: time.perf_counter() - self._began)
        return replace(result, latencies=(self._seats[0].clock.mean_latency, self._seats[1].clock.mean_latency))

    def announce(self, result: MatchResult) -> None:
        self.reports = [self._report(result, index) for index in range(2)]
        for seat, report in zip(self._seats, self.reports, strict=True):
            if call := seat.call:
                call.send(report)
                call.close()

    def close(self) -> None:
        """Void the match for any seat that has not been told a result."""
        self._over.cancel()
        for seat in self._seats:
            if seat.call:
                seat.call.cut(grpc.StatusCode.ABORTED, "the server has stopped the match")

    def forfeit(self, index: int, fault: Fault) -> None:
        """For a host that knows, sooner than the clock can, that a seat will not answer."""
        self._settle(self._seats[index], fault)

    def void(self, error: Exception) -> None:
        """End the match through a fault of the server's. `play` raises the error."""
        if not self._over.done():
            self._over.set_exception(error)

    async def serve(self, index: int, call: Call) -> None:
        """Give the seat to this stream, and take it from any other."""
        seat = self._seats[index]
        if seat.call:
            seat.call.cut(grpc.StatusCode.ABORTED, "another stream has claimed this seat")

        def vacate() -> None:
            seat.call, seat.listening = None, False

        seat.call, seat.listening, call.on_close = call, False, vacate
        call.send(seat.briefing)
        await call.converse(PlayRequest, lambda request: self._receive(seat, request), _BACKLOG)

    def _report(self, result: MatchResult, index: int) -> bytes:
        losses, clock = result.losses(index), self._seats[index].clock
        report = match_pb2.Result(
            opponent=result.entrants[1 - index].name,
            wins=result.wins[index],
            draws=result.draws,
            losses=sum(losses.values()),
            losses_by_ending=losses,
            fault=str(result.faults[index] or ""),
            mean_latency_seconds=clock.mean_latency,
            worst_latency_seconds=clock.worst_latency,
            bank_seconds=clock.bank,
        )
        return PlayResponse(result=report).SerializeToString()

    def _receive(self, seat: _Seat, request: PlayRequest) -> None:
        self._check_clock(seat)
        match request.WhichOneof("payload"):
            case "actions" if seat.listening and seat.due:
                self._settle(seat, messages.decode_actions(request.actions, self._sequence, self._referee.reply_shape))
            case "ready" if seat.call and not seat.listening:
                seat.listening = True
                if seat.tick is None:
                    self._settle(seat, None)
                elif seat.due:
                    seat.call.send(seat.tick)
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
            reason = Forfeit.TIMEOUT if seat.call else Forfeit.DISCONNECTED
            fault = Fault(reason, f"no answer to tick {self._sequence} within {allowance}")
        self._settle(seat, fault)

    def _settle(self, seat: _Seat, reply: Reply | None) -> None:
        if self._over.done() or isinstance(seat.reply, Fault):
            if seat.call:
                seat.call.stop_reading()  # nothing that it says can matter now, and it may be a flood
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
            seat.tick = serialize_tick(
                self._referee.observe(index), self._sequence, seat.clock.bank, seat.clock.latency
            )
            seat.reply, seat.due = None, True
            if seat.call and seat.listening:
                seat.call.send(seat.tick)
        now = self._now()
        for seat in self._seats:
            seat.clock.start(now)
