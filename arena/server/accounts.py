"""Who is calling, and how much of the server each entrant may use."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import grpc

from arena.server.call import Call
from arena.server.office import RefusalError


class Allowance:
    """A token bucket: `burst` at once, and `per_second` in the long run."""

    __slots__ = ("_burst", "_checked", "_left", "_per_second")

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second, self._burst, self._left, self._checked = per_second, burst, burst, time.monotonic()

    def spend(self, cost: float = 1) -> None:
        """Raises RefusalError if that is more than is left."""
        now = time.monotonic()
        self._left, self._checked = min(self._burst, self._left + (now - self._checked) * self._per_second), now
        if cost > self._left:
            raise RefusalError(grpc.StatusCode.RESOURCE_EXHAUSTED, "too many requests: wait a second")
        self._left -= cost


class Places:
    """Counts open calls by kind. gRPC cannot drop a call whose peer does not read, so this is what bounds them."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()

    @contextmanager
    def take(self, kind: str, limit: int) -> Iterator[None]:
        if self._taken[kind] >= limit:
            raise RefusalError(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{limit} {kind} are open already")
        self._taken[kind] += 1
        try:
            yield
        finally:
            self._taken[kind] -= 1


class Account:
    """An entrant's calls under one token. Whoever held an earlier token has used up nothing of this."""

    def __init__(self) -> None:
        self.lobby_allowance = Allowance(per_second=10, burst=40)
        self.query_allowance = Allowance(per_second=20, burst=60)
        self._places = Places()
        self._calls: set[Call] = set()
        self._expulsion: str | None = None

    def check(self) -> None:
        if self._expulsion is not None:
            raise RefusalError(grpc.StatusCode.UNAUTHENTICATED, self._expulsion)

    @contextmanager
    def holding(self, call: Call, kind: str, limit: int) -> Iterator[None]:
        """For the length of the block, the call is one of the `limit` of its kind, and is cut by an expulsion."""
        self.check()
        with self._places.take(kind, limit):
            self._calls.add(call)
            try:
                yield
            finally:
                self._calls.remove(call)

    def expel(self, reason: str) -> None:
        self._expulsion = reason
        for call in self._calls:
            call.cut(grpc.StatusCode.UNAUTHENTICATED, reason)


class Accounts:
    def __init__(self, authenticate: Callable[[str], str | None]) -> None:
        self._authenticate = authenticate
        self._accounts: defaultdict[str, Account] = defaultdict(Account)

    def __getitem__(self, name: str) -> Account:
        return self._accounts[name]

    def caller(self, call: Call) -> tuple[str, Account]:
        """The name and account of the token's owner. Raises RefusalError if there is none."""
        header = str(dict(tuple(call.context.invocation_metadata() or ())).get("authorization", ""))
        if not header:
            raise RefusalError(grpc.StatusCode.UNAUTHENTICATED, "send the metadata 'authorization: Bearer TOKEN'")
        name = self._authenticate(header.removeprefix("Bearer "))
        if name is None:
            raise RefusalError(grpc.StatusCode.UNAUTHENTICATED, "this league does not know the token")
        return name, self._accounts[name]

    def expel(self, name: str, reason: str) -> None:
        """The name's next account is a fresh one."""
        if account := self._accounts.pop(name, None):
            account.expel(reason)
