"""One listening port, with its own limits on connections and on calls that have yet to open."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeAlias

import grpc

from arena.errors import ArenaError
from arena.league.certificate import Certificate
from arena.server.call import Call, WaitingRoom
from arena.server.office import RefusalError
from arena.wire.channels import OPENING_SECONDS, SERVER_OPTIONS, Options

log = logging.getLogger(__name__)

Method: TypeAlias = Callable[[Call], Awaitable[None]]
Services: TypeAlias = Mapping[str, Mapping[str, Method]]  # by the service's name, and then the method's

IDLE_SECONDS = 10
_FAREWELL_SECONDS = 2  # for last messages to get out
_MAX_DETAILS = 500  # characters. A refusal may quote its caller, and a status has to fit in a header.
_UNCOMPRESSED_ONLY = 1


def limits(connections: int, streams_per_connection: int, request_bytes: int) -> Options:
    return (
        ("grpc.max_allowed_incoming_connections", connections),
        ("grpc.max_concurrent_streams", streams_per_connection),
        ("grpc.max_receive_message_length", request_bytes),
        ("grpc.compression_enabled_algorithms_bitset", _UNCOMPRESSED_ONLY),  # a small message could unpack to any size
        ("grpc.server_handshake_timeout_ms", 1000 * OPENING_SECONDS),
        ("grpc.max_connection_idle_ms", 1000 * IDLE_SECONDS),
    )


@asynccontextmanager
async def listening(
    address: str,
    certificate: Certificate | None,
    options: Options,
    services: Services,
    now: Callable[[], float],
    refusals: Counter[str],
) -> AsyncIterator[str]:
    """Serves while the block lasts. Gives the address, with the port that was taken if it asked for 0."""
    # No `maximum_concurrent_rpcs`: strangers could use it up. Each kind of call has a bound of its own.
    server, room = grpc.aio.server(options=(*SERVER_OPTIONS, *options)), WaitingRoom(now)
    for name, methods in services.items():
        handlers = {key: _handler(method, room, refusals) for key, method in methods.items()}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])
    try:
        if certificate:
            port = server.add_secure_port(address, grpc.ssl_server_credentials([(certificate.key, certificate.chain)]))
        else:
            port = server.add_insecure_port(address)
    except RuntimeError:
        raise ArenaError(f"Cannot listen on {address}. The port is in use, or the host is not this one.") from None
    await server.start()
    sweeper = asyncio.create_task(room.run())
    try:
        yield f"{address.rpartition(':')[0]}:{port}"
    finally:
        sweeper.cancel()
        await server.stop(_FAREWELL_SECONDS)


def _handler(method: Method, room: WaitingRoom, refusals: Counter[str]) -> Any:
    """Every method is served as a stream of bytes each way, which is the same on the wire. As a unary method, gRPC
    would wait for its request with no time limit, and before we had seen its token.
    """

    async def handle(_: object, context: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        call = Call(context, room)
        try:
            with suppress(grpc.aio.InternalError):  # how a write learns that the peer has gone
                await method(call)
        except RefusalError as refusal:
            refusals[refusal.code.name] += 1
            context.set_code(refusal.code)
            context.set_details(str(refusal)[:_MAX_DETAILS])
        except grpc.aio.BaseError:
            raise
        except Exception:  # gRPC would send the caller its text
            log.exception("A call failed")
            context.set_code(grpc.StatusCode.UNKNOWN)
            context.set_details("the server failed, and its log says why")
        finally:
            call.close()

    return grpc.stream_stream_rpc_method_handler(handle)
