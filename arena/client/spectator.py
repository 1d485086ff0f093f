"""Watching a game as it is played."""

from collections.abc import AsyncGenerator, Generator, Iterable
from dataclasses import dataclass, replace
from typing import Any, Unpack

import grpc
import numpy as np
from numpy.typing import NDArray

from arena.client.blocking import iterate_blocking
from arena.client.fetch import as_values
from arena.client.link import Access, Credentials, dial
from arena.client.patience import FIRST_CONTACT_SECONDS, Patience
from arena.client.text import plain
from arena.errors import ArenaError
from arena.outcome import Entrant
from arena.spec import MatchInfo
from arena.v1 import query_pb2
from arena.v1.query_pb2_grpc import QueryServiceStub
from arena.wire.messages import ProtocolError, decode_match

# gRPC would take in megabytes unasked, and a slow reader would fall ever further behind with no frame dropped.
_SHORT_BUFFER = ("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 64 << 10)


@dataclass(frozen=True)
class GameUpdate:
    """What is new in a game. The last update has the `ending`, and no frames."""

    match: MatchInfo  # with the seed 0
    entrants: tuple[Entrant, ...]  # by seat
    side: int  # the seat that has the first side, such as the serve
    scenery: dict[str, NDArray[np.float32]]
    first: int  # the first of these frames, of which frame n is after n ticks. A jump means that some were dropped.
    poses: dict[str, NDArray[np.float32]]  # each [frames, *shape], in seat 0's frame
    events: list[dict[str, Any]]  # with the fields of query.proto's GameEvent; none is ever dropped
    ending: str = ""
    winner: int | None = None  # a seat; None until the end, for a draw, or if both seats forfeited


def watch(
    address: str, match: int, game: int = 0, **credentials: Unpack[Credentials]
) -> Generator[GameUpdate, None, None]:
    """A game of a match that `fetch_live` lists, from its start to its ruling, as fast as it is played.

    Iterating raises ArenaError if the league refuses, or if the match or the connection breaks off.
    """
    if not (0 <= match < 2**64 and 0 <= game < 2**32):
        raise ArenaError(f"There is no game {game} of a match {match}.")
    request = query_pb2.WatchGameRequest(match=match, game=game)
    return iterate_blocking(_updates(Access.of(address, **credentials), request))


async def _updates(access: Access, request: query_pb2.WatchGameRequest) -> AsyncGenerator[GameUpdate, None]:
    async with dial(access, Patience(FIRST_CONTACT_SECONDS), bulk=True, options=_SHORT_BUFFER) as link:

        async def begin() -> tuple[Any, Any]:
            call = link.call(QueryServiceStub(link.channel).WatchGame, request, None)
            return call, await call.read()

        call, response = await link.ask(begin)
        update = _decode_opening(_expect(response, "opening"))
        try:
            while (response := await call.read()) is not grpc.aio.EOF and response.HasField("frames"):
                update = _with_frames(update, response.frames)
                yield update
        except grpc.RpcError as error:
            raise ArenaError(f"The game broke off: {plain(error.details())}") from None
        yield _with_ruling(update, _expect(response, "ruling"))


def _expect(response: Any, payload: str) -> Any:
    if response is grpc.aio.EOF or not response.HasField(payload):
        raise ProtocolError(f"a game without its {payload}")
    return getattr(response, payload)


def _decode_opening(opening: query_pb2.GameOpening) -> GameUpdate:
    match = decode_match(opening.scenario, opening.match.games, 0)
    entrants = tuple(Entrant(plain(seat.entrant), plain(seat.version)) for seat in opening.match.seats)
    return GameUpdate(match, entrants, opening.side, _decode_tensors(opening.scenery), 0, {}, [])


def _with_frames(last: GameUpdate, frames: query_pb2.Frames) -> GameUpdate:
    events = list(map(as_values, frames.events))
    return replace(last, first=frames.first, poses=_decode_tensors(frames.poses), events=events)


def _with_ruling(last: GameUpdate, ruling: query_pb2.Ruling) -> GameUpdate:
    first = last.first + min(map(len, last.poses.values()), default=0)
    poses = {name: values[:0] for name, values in last.poses.items()}
    return replace(last, first=first, poses=poses, events=[], **as_values(ruling))


def _decode_tensors(tensors: Iterable[query_pb2.NamedTensor]) -> dict[str, NDArray[np.float32]]:
    try:
        return {each.name: np.frombuffer(each.values, "<f4").reshape(tuple(each.shape)) for each in tensors}
    except ValueError:
        raise ProtocolError("a tensor that does not fit its shape") from None
