"""Reading from a league: its settings, standings, matches and replays. Each function raises ArenaError if refused."""

import logging
import os
from bisect import bisect_right
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, Unpack

import grpc
from google.protobuf.message import Message

from arena.client.blocking import run_blocking
from arena.client.league import LeagueInfo, describe
from arena.client.link import Access, Credentials, Link, RefusedError, dial
from arena.client.patience import FIRST_CONTACT_SECONDS, Patience
from arena.client.text import plain
from arena.errors import ArenaError
from arena.v1 import query_pb2
from arena.v1.query_pb2_grpc import QueryServiceStub

log = logging.getLogger(__name__)

Value = TypeVar("Value")

_PAGE = 1000


def fetch_settings(address: str, **credentials: Unpack[Credentials]) -> LeagueInfo:
    return _over_link(address, credentials, describe)


def fetch_standings(address: str, **credentials: Unpack[Credentials]) -> list[dict[str, Any]]:
    """Best first, with the fields of query.proto's Standing. A figure is None where the games cannot give it."""

    async def fetch(link: Link) -> list[dict[str, Any]]:
        method = QueryServiceStub(link.channel).GetStandings
        response = await link.ask(lambda: link.call(method, query_pb2.GetStandingsRequest()))
        return list(map(as_values, response.rows))

    return _over_link(address, credentials, fetch)


def fetch_matches(
    address: str, *, entrant: str | None = None, after: int = 0, **credentials: Unpack[Credentials]
) -> list[dict[str, Any]]:
    """Finished matches with a number above `after`, in order, with the fields of query.proto's MatchRecord."""

    async def fetch(link: Link) -> list[dict[str, Any]]:
        return [as_values(record) async for record in _records(link, entrant, after, None)]

    return _over_link(address, credentials, fetch)


def fetch_live(address: str, **credentials: Unpack[Credentials]) -> list[dict[str, Any]]:
    """The matches in play, in order, with the fields of query.proto's LiveMatch."""

    async def fetch(link: Link) -> list[dict[str, Any]]:
        method = QueryServiceStub(link.channel).ListLiveMatches
        response = await link.ask(lambda: link.call(method, query_pb2.ListLiveMatchesRequest()))
        return list(map(as_values, response.matches))

    return _over_link(address, credentials, fetch)


def fetch_replays(
    address: str,
    out: str | PathLike[str],
    numbers: Iterable[int] | None = None,
    *,
    entrant: str | None = None,
    **credentials: Unpack[Credentials],
) -> list[Path]:
    """Download into the folder `out` the replays of these matches, or of this entrant's, or else of all.

    Returns their files. One that is there already is not downloaded again, and none is ever there in part. A match
    that is unfinished, or whose replay is no longer kept, is left out.
    """
    wanted = None if numbers is None else sorted(set(numbers))

    async def fetch(link: Link) -> list[Path]:
        files = []
        async for record in _records(link, entrant, 0, wanted):
            file = Path(out) / f"{record.number:06d}.replay"
            if file.exists() or (record.has_replay and await _save(link, record.number, file)):
                files.append(file)
        return files

    return _over_link(address, credentials, fetch)


def _over_link(address: str, credentials: Credentials, fetch: Callable[[Link], Awaitable[Value]]) -> Value:
    access = Access.of(address, **credentials)

    async def run() -> Value:
        async with dial(access, Patience(FIRST_CONTACT_SECONDS), bulk=True) as link:
            return await fetch(link)

    return run_blocking(run())


async def _records(
    link: Link, entrant: str | None, after: int, wanted: list[int] | None
) -> AsyncIterator[query_pb2.MatchRecord]:
    """`wanted` is in order. The gaps in it are skipped, and not paged through."""
    method, chosen, limit = QueryServiceStub(link.channel).ListMatches, set(wanted or ()), _PAGE
    while True:
        if wanted is not None:
            position = bisect_right(wanted, after)
            if position == len(wanted):
                return
            after, limit = wanted[position] - 1, min(_PAGE, len(wanted) - position)
        request = query_pb2.ListMatchesRequest(after=after, limit=limit, entrant=entrant)
        page = (await link.ask(partial(link.call, method, request))).matches
        if not page:
            return
        for record in page:
            if wanted is None or record.number in chosen:
                yield record
        after = page[-1].number


async def _save(link: Link, number: int, file: Path) -> bool:
    """False if the replay has been pruned since it was listed."""
    method, request = QueryServiceStub(link.channel).DownloadReplay, query_pb2.DownloadReplayRequest(match=number)
    draft = file.with_name(f"{file.name}.{os.getpid()}.partial")

    async def download() -> None:
        with draft.open("wb") as output:
            async for piece in link.call(method, request, None):
                output.write(piece.data)
            output.flush()
            os.fsync(output.fileno())

    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            await link.ask(download)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ArenaError(f"Cannot write {file}: {error.strerror}.") from None
    except RefusedError as refusal:
        if refusal.code != grpc.StatusCode.NOT_FOUND:
            raise
        return False
    log.info("Downloaded %s", file)
    return True


def as_values(message: Message) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.message_type:
            values[field.name] = list(map(as_values, value))
        elif not isinstance(value, str | bytes) and isinstance(value, Sequence):
            values[field.name] = list(value)
        elif field.has_presence and not message.HasField(field.name):
            values[field.name] = None
        else:
            values[field.name] = plain(value) if isinstance(value, str) else value
    return values
