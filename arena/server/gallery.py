"""The live feed's calls. Spectators share one reading of each game, and each has only its place in it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from grpc import StatusCode

from arena.league.live import LiveMatch
from arena.replay.reader import RecordedGame
from arena.scenarios import Scenario
from arena.server.accounts import Places
from arena.server.call import Call
from arena.server.commentary import Commentary, encode_match, encode_opening, encode_ruling
from arena.server.office import Office, RefusalError
from arena.server.queries import Queries
from arena.v1 import query_pb2

Value = TypeVar("Value")

POLL_SECONDS = 1  # which is about how much play a draft gains at a time
SLOW_SECONDS = 1  # a spectator that keeps a message waiting for longer is skipped to the present
STREAMS_PER_ENTRANT, STREAMS = 8, 256


class _Reading(Generic[Value]):
    """What `read` gives on the thread, at most once a poll however many ask."""

    def __init__(self, thread: Executor, read: Callable[[], Value]) -> None:
        self._thread, self._read, self._expiry = thread, read, 0.0
        self._latest: asyncio.Future[Value] | None = None

    async def get(self) -> Value:
        if self._latest is None or (self._latest.done() and time.monotonic() >= self._expiry):
            self._expiry = time.monotonic() + POLL_SECONDS
            self._latest = asyncio.wrap_future(self._thread.submit(self._read))
        return await asyncio.shield(self._latest)

    async def expire(self) -> None:
        await asyncio.sleep(self._expiry - time.monotonic())


class Gallery:
    def __init__(self, office: Office, scenario: Scenario, queries: Queries) -> None:
        self._office, self._scenario, self._queries, self._places = office, scenario, queries, Places()
        self._thread = ThreadPoolExecutor(1, "gallery")  # its own, so that no result waits behind a spectator
        self._listing = _Reading(self._thread, lambda: _encode_listing(office.broadcasts.matches()))
        self._games: WeakValueDictionary[tuple[LiveMatch, int], _Reading[RecordedGame | None]] = WeakValueDictionary()
        self.methods = {"ListLiveMatches": self._list_live_matches, "WatchGame": self._watch_game}

    async def _list_live_matches(self, call: Call) -> None:
        with self._queries.attending(call):
            await call.opening(query_pb2.ListLiveMatchesRequest)
            self._check_sport()
            await call.write(await self._listing.get())

    async def _watch_game(self, call: Call) -> None:
        with self._queries.attending(call, "live streams", STREAMS_PER_ENTRANT):
            request = await call.opening(query_pb2.WatchGameRequest)
            self._check_sport()
            with self._places.take("live streams in this league", STREAMS):
                await self._show(call, await self._find(request.match, request.game), request.game)

    def _check_sport(self) -> None:
        if not self._scenario.is_fully_observed:
            reason = "this league shows no match live, since a spectator would see more than a seat is told"
            raise RefusalError(StatusCode.PERMISSION_DENIED, reason)

    async def _find(self, number: int, game: int) -> LiveMatch:
        match = await asyncio.wrap_future(self._thread.submit(self._office.broadcasts.match, number))
        if match is None:
            raise RefusalError(StatusCode.NOT_FOUND, f"no match {number} is in play")
        if game >= match.games:
            raise RefusalError(StatusCode.NOT_FOUND, f"only games 0 to {match.games - 1} can be watched live")
        return match

    async def _show(self, call: Call, match: LiveMatch, number: int) -> None:
        reading = self._games.setdefault((match, number), _Reading(self._thread, partial(match.game, number)))

        async def latest() -> RecordedGame:
            while (game := await reading.get()) is None and not match.is_abandoned:
                call.check()
                await reading.expire()
            call.check()
            if game is None:
                raise RefusalError(StatusCode.ABORTED, f"match {match.number} was called off, or has begun again")
            return game

        await call.write(encode_opening(match, self._scenario, await latest()))
        commentary, is_slow = Commentary(match.replay), False
        while True:
            game = await latest()
            if message := commentary.next_frames(game, skip=is_slow):
                began = call.now()  # which leaves out the server's own delays
                await call.write(message)
                is_slow = call.now() - began > SLOW_SECONDS
            elif game.ending:
                return await call.write(encode_ruling(game))
            else:
                await reading.expire()


def _encode_listing(matches: list[LiveMatch]) -> bytes:
    return query_pb2.ListLiveMatchesResponse(matches=map(encode_match, matches)).SerializeToString()
