"""What both ends of a connection must agree on: gRPC's options, and which addresses are safe."""

import ipaddress

from arena.errors import ArenaError

MATCH_SERVICE = "arena.v1.MatchService"

_KEEPALIVE_MS = 20_000
_BOTH_ENDS = (
    ("grpc.keepalive_time_ms", _KEEPALIVE_MS),
    ("grpc.keepalive_timeout_ms", _KEEPALIVE_MS),
    ("grpc.http2.ping_timeout_ms", _KEEPALIVE_MS),
    ("grpc.http2.max_pings_without_data", 0),  # the lobby's stream can be quiet for hours
)
SERVER_OPTIONS = (
    *_BOTH_ENDS,
    ("grpc.http2.min_ping_interval_without_data_ms", _KEEPALIVE_MS // 4),
    ("grpc.so_reuseport", 0),  # or a second server would share the port in silence
)
CLIENT_OPTIONS = (
    *_BOTH_ENDS,
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),  # absence is paid from the bank
    ("grpc.use_local_subchannel_pool", 1),  # agents in one process each get a connection
)


def check_address(address: str, *, plaintext: bool) -> bool:
    """Whether HOST:PORT is on loopback. Raises ArenaError if it is not and `plaintext` was not chosen."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise ArenaError(f"'{address}' is not an address. Write it as HOST:PORT, such as 127.0.0.1:50051.")
    try:
        loopback = ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        loopback = host.lower() == "localhost"
    if not loopback and not plaintext:
        raise ArenaError(
            f"{address} is not a loopback address, and tokens would cross the network unencrypted. "
            "Use an SSH tunnel, or pass --plaintext on a network that you trust."
        )
    return loopback
