"""Bad clients, for a league that the benchmark itself has started on loopback."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress

import grpc

from arena.admin.entrants import Invitation
from arena.v1.match_pb2 import Claim, PlayRequest
from arena.wire.channels import LOBBY_SERVICE, MATCH_SERVICE, QUERY_SERVICE, is_loopback, split_address

_IDLE_CONNECTIONS = 3000
_SILENT_STREAMS = 1000  # these share one connection, and the floods another
_FLOOD_RATE = 100  # calls a second of each kind. They come from this machine, whose cores the league needs.


def besiege(invitation: Invitation, seconds: float) -> None:
    assert is_loopback(invitation.address)
    with suppress(TimeoutError):
        asyncio.run(asyncio.wait_for(_besiege(invitation), seconds))


async def _besiege(invitation: Invitation) -> None:
    host, port = split_address(invitation.address)
    trust = grpc.ssl_channel_credentials(ssl.get_server_certificate((host, port)).encode())
    options = [("grpc.ssl_target_name_override", "localhost"), ("grpc.enable_http_proxy", 0)]
    token = [("authorization", f"Bearer {invitation.token}")]

    def channel() -> grpc.aio.Channel:
        return grpc.aio.secure_channel(invitation.address, trust, [*options, ("grpc.use_local_subchannel_pool", 1)])

    async def idle() -> None:
        reader, writer = await asyncio.open_connection(host, port)
        try:
            await reader.read()
        finally:
            writer.close()

    async def silent() -> None:
        await quiet.stream_stream(f"/{MATCH_SERVICE}/Play")().code()

    def calling(method: str, request: bytes, metadata: list[tuple[str, str]]) -> Callable[[], Awaitable[object]]:
        call: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = loud.unary_unary(f"/{method}")
        return lambda: call(request, metadata=tuple(metadata))

    async with channel() as quiet, channel() as loud:
        floods = (
            calling(f"{LOBBY_SERVICE}/Describe", b"", []),
            calling(f"{MATCH_SERVICE}/Play", PlayRequest(claim=Claim(ticket="made up")).SerializeToString(), []),
            calling(f"{QUERY_SERVICE}/GetStandings", b"", token),
        )
        await asyncio.gather(
            *(_repeat(idle, 1) for _ in range(_IDLE_CONNECTIONS)),
            *(_repeat(silent, 1) for _ in range(_SILENT_STREAMS)),
            *(_repeat(flood, 1) for flood in floods for _ in range(_FLOOD_RATE)),
            _repeat(calling(f"{MATCH_SERVICE}/Play", bytes(8 << 20), []), 1),
        )


async def _repeat(act: Callable[[], Awaitable[object]], pause: float) -> None:
    while True:
        with suppress(grpc.RpcError, OSError):
            await act()
        await asyncio.sleep(pause)
