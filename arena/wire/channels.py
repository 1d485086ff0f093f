"""What both ends of a connection must agree on: gRPC's options, addresses and pins."""

import hashlib
import ipaddress
import os

from arena.errors import ArenaError

# gRPC's core writes to standard error of idle connections and failed handshakes, so any stranger could fill a log.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

MATCH_SERVICE = "arena.v1.MatchService"
LOBBY_SERVICE = "arena.v1.LobbyService"
QUERY_SERVICE = "arena.v1.QueryService"

ANY_LOOPBACK_PORT = "127.0.0.1:0"
MAX_MESSAGE_BYTES = 4 << 20
OPENING_SECONDS = 5  # for a handshake, and for a call's first message
LATE_OPENING = f"the first message did not come within {OPENING_SECONDS} s"  # a stalled link can cause it
STOPWATCH_KEY = "arena-stopwatch"  # in a Probe's trailing metadata

Options = tuple[tuple[str, int | str], ...]


def keepalive(every_seconds: int, answer_seconds: int) -> Options:
    return (
        ("grpc.keepalive_time_ms", 1000 * every_seconds),
        ("grpc.keepalive_timeout_ms", 1000 * answer_seconds),
        ("grpc.http2.ping_timeout_ms", 1000 * answer_seconds),
        ("grpc.http2.max_pings_without_data", 0),  # the lobby's stream can be quiet for hours
    )


CLIENT_PING_SECONDS = 5
SERVER_OPTIONS: Options = (
    *keepalive(10, 20),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000 * CLIENT_PING_SECONDS // 5),  # a link can bunch them up
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.so_reuseport", 0),  # or a second server would share the port in silence
)
CLIENT_OPTIONS: Options = (
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),  # absence is paid from the bank
    ("grpc.min_reconnect_backoff_ms", 1000 * OPENING_SECONDS),  # despite its name, how long one attempt may take
    ("grpc.use_local_subchannel_pool", 1),  # agents in one process each get a connection
)


def split_address(address: str) -> tuple[str, int]:
    """The host, without an IPv6 address's brackets, and the port. Raises ArenaError unless it is HOST:PORT."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not (port.isascii() and port.isdecimal() and len(port) <= 5) or int(port) > 65535:
        raise ArenaError(f"'{address}' is not an address. Write it as HOST:PORT, such as 127.0.0.1:50051.")
    return host.strip("[]"), int(port)


def is_loopback(address: str) -> bool:
    """Raises ArenaError for a mistyped address."""
    host, _ = split_address(address)
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def pin_of(certificate_der: bytes) -> str:
    return f"sha256:{hashlib.sha256(certificate_der).hexdigest()}"
