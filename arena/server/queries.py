"""The read-only service: standings, lists of matches and replays."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import grpc

from arena.league.log import MatchRecord
from arena.report.standings import Row
from arena.server.accounts import Account, Accounts
from arena.server.call import Call
from arena.server.office import Office, RefusalError
from arena.v1 import query_pb2

MAX_PAGE = 1000  # matches
_MATCHES_PER_REQUEST = 100  # a long page counts as several requests
_OPEN_QUERIES, _OPEN_DOWNLOADS = 8, 2  # per entrant
_PIECE_BYTES = 128 << 10
_MAX_NUMBER = 2**63 - 1  # that a store can look up
_STANDING_FIELDS = [each.name for each in query_pb2.Standing.DESCRIPTOR.fields]
_COUNTS = ("wins", "draws", "losses")  # which a row may hold as floats


class Queries:
    def __init__(self, office: Office, accounts: Accounts, withheld_settings: Sequence[str]) -> None:
        self._office, self._accounts, self._withheld = office, accounts, withheld_settings
        self.methods = {
            "GetStandings": self._get_standings,
            "ListMatches": self._list_matches,
            "DownloadReplay": self._download_replay,
        }

    @contextmanager
    def attending(self, call: Call, kind: str = "queries", limit: int = _OPEN_QUERIES) -> Iterator[Account]:
        _, account = self._accounts.caller(call)
        account.query_allowance.spend()
        with account.holding(call, kind, limit):
            yield account

    async def _get_standings(self, call: Call) -> None:
        with self.attending(call):
            await call.opening(query_pb2.GetStandingsRequest)
            table = await self._office.standings()
            rows = map(_encode_row, table.rows)
            response = query_pb2.GetStandingsResponse(league=table.league, matches=table.matches, rows=rows)
            await call.write(response.SerializeToString())

    async def _list_matches(self, call: Call) -> None:
        with self.attending(call) as account:
            request = await call.opening(query_pb2.ListMatchesRequest)
            limit = min(request.limit or MAX_PAGE, MAX_PAGE)
            account.query_allowance.spend(limit // _MATCHES_PER_REQUEST)
            records = await self._office.matches(min(request.after, _MAX_NUMBER), limit, request.entrant or None)
            await call.write(query_pb2.ListMatchesResponse(matches=map(_encode_record, records)).SerializeToString())

    async def _download_replay(self, call: Call) -> None:
        with self.attending(call, "downloads", _OPEN_DOWNLOADS):
            request = await call.opening(query_pb2.DownloadReplayRequest)
            if self._withheld:
                reason = f"a replay would show what this league withholds: {', '.join(self._withheld)}"
                raise RefusalError(grpc.StatusCode.PERMISSION_DENIED, reason)
            path = await self._office.replay(min(request.match, _MAX_NUMBER))
            with await asyncio.to_thread(_open_replay, path) as file:
                while data := await asyncio.to_thread(file.read, _PIECE_BYTES):
                    await call.write(query_pb2.DownloadReplayResponse(data=data).SerializeToString())


def _open_replay(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise RefusalError(grpc.StatusCode.NOT_FOUND, "that match's replay is no longer kept") from None


def _encode_row(row: Row) -> query_pb2.Standing:
    values = {name: getattr(row, name) for name in _STANDING_FIELDS}
    values.update({name: round(values[name] or 0) for name in _COUNTS})
    return query_pb2.Standing(**values)


def _encode_record(record: MatchRecord) -> query_pb2.MatchRecord:
    seats = zip(record.entrants, record.wins, record.forfeits, record.faults, strict=True)
    return query_pb2.MatchRecord(
        number=record.number,
        stage=record.stage,
        reason=record.reason,
        seats=[
            query_pb2.SeatRecord(entrant=name, version=version, wins=wins, forfeits=forfeits, fault=fault)
            for (name, version), wins, forfeits, fault in seats
        ],
        games=record.games,
        draws=record.draws,
        recorded_at=record.recorded_at,
        void=record.void,
        has_replay=record.has_replay,
    )
