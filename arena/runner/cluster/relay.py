"""Brings a replay from the node that writes it, as it grows, so that spectators can follow the match."""

import asyncio
import os
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from arena.match.result import MatchResult
from arena.replay.draft import Draft, draft_of

_POLL_SECONDS = 0.25
_PIECE_BYTES = 4 << 20


class Piece(NamedTuple):
    data: bytes
    is_first: bool  # of an attempt, which replaces any earlier one


Report = Piece | MatchResult | Exception  # any number of the first, and then one of the others


async def send(match: asyncio.Future[MatchResult], replay: Path | None) -> AsyncIterator[Report]:
    """On the node, which keeps no copy."""
    with closing(_Follower()) as follower:
        while not (await asyncio.wait([match], timeout=_POLL_SECONDS))[0]:
            for piece in follower.news(draft_of(replay)) if replay else ():
                yield piece
        if isinstance(error := match.exception(), Exception):
            yield error
            return
        if replay:
            for piece in follower.news(replay):
                yield piece
            replay.unlink()
        yield match.result()


async def receive(reports: AsyncIterable[Report], replay: Path | None) -> MatchResult:
    """Returns once the replay is safe on this machine's disk, and otherwise leaves nothing of it."""
    draft: Draft | None = None
    with ExitStack() as attempt:
        async for report in reports:
            if isinstance(report, Exception):
                raise report
            if isinstance(report, MatchResult):
                if draft:
                    await asyncio.to_thread(draft.publish)
                return report
            if replay and report.is_first:
                attempt.close()
                draft = attempt.enter_context(closing(Draft(replay)))
            assert draft is not None
            await asyncio.to_thread(draft.append, report.data)
    raise AssertionError("the reports ended with no result")


class _Follower:
    """It holds the file open, so that it knows it under a new name, and no later file can be taken for it."""

    def __init__(self) -> None:
        self._file: BinaryIO | None = None

    def news(self, path: Path) -> Iterator[Piece]:
        with suppress(FileNotFoundError):
            if not (self._file and os.path.samestat(os.fstat(self._file.fileno()), path.stat())):
                self.close()
                self._file = path.open("rb")
        while self._file and (data := self._file.read(_PIECE_BYTES)):
            yield Piece(data, is_first=self._file.tell() == len(data))

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None
