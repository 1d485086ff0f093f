"""What each ticket is good for: a seat while its match lasts, and then the result."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

import grpc

from arena.server.accounts import Account, Allowance
from arena.server.call import Call
from arena.server.office import RefusalError
from arena.server.table import Table
from arena.v1.match_pb2 import PlayRequest

KEPT_RESULTS = 10_000  # tickets
_STREAMS_PER_MATCH = 4  # those of a dead connection linger until it is noticed


@dataclass(slots=True)
class _Ticket:
    table: Table | None  # None once the table has closed
    seat: int
    holder: Account | None = None  # None for the server's own workers
    report: bytes = b""
    claims: Allowance = field(default_factory=lambda: Allowance(per_second=5, burst=20))


class Tickets:
    """Serves MatchService."""

    def __init__(self, matches_at_once: int = 1) -> None:
        self._streams_per_holder = _STREAMS_PER_MATCH * (matches_at_once + 1)  # and one match of practice
        self._tickets: dict[str, _Ticket] = {}
        self._finished: deque[str] = deque()

    @contextmanager
    def honouring(self, table: Table) -> Iterator[None]:
        self._tickets |= {secret: _Ticket(table, seat) for seat, secret in enumerate(table.tickets)}
        try:
            yield
        finally:
            for secret in table.tickets:
                self._retire(secret, table)

    def hand_over(self, secret: str, holder: Account) -> None:
        """From now on the ticket is worth something only while the holder's token is."""
        if secret in self._tickets:  # a match can be another server's, or void before it has begun
            self._tickets[secret].holder = holder

    async def play(self, call: Call) -> None:
        request = await call.opening(PlayRequest, "claim")
        ticket = self._tickets.get(request.claim.ticket)
        if ticket is None:
            raise RefusalError(grpc.StatusCode.NOT_FOUND, "the ticket is unknown, or its match is over")
        holder, table = ticket.holder, ticket.table
        with holder.holding(call, "match streams", self._streams_per_holder) if holder else nullcontext():
            ticket.claims.spend()
            if table and not table.reports:
                await table.serve(ticket.seat, call)
            else:
                await call.write(table.reports[ticket.seat] if table else ticket.report)

    def _retire(self, secret: str, table: Table) -> None:
        if not table.reports:
            del self._tickets[secret]
            return
        ticket = self._tickets[secret]
        ticket.table, ticket.report = None, table.reports[ticket.seat]
        self._finished.append(secret)
        if len(self._finished) > KEPT_RESULTS:
            del self._tickets[self._finished.popleft()]
