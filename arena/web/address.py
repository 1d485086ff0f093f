"""Where a site listens."""

import socket

from arena.errors import ArenaError
from arena.wire.channels import split_address


def listener(site: str | None) -> socket.socket:
    """At HOST:PORT, or else a free port on loopback. Raises ArenaError."""
    host, port = split_address(site or "127.0.0.1:0")
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ArenaError(f"Cannot serve the site on {site}: {error.strerror}.") from None
    # Connections inherit it. Without it a body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listening


def url_of(listening: socket.socket) -> str:
    host, port, *_ = listening.getsockname()
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"
