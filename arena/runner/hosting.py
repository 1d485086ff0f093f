"""Where a league listens, with what encryption, and what its competitors are told to dial."""

import socket
from dataclasses import dataclass
from pathlib import Path

from arena.errors import ArenaError
from arena.league.certificate import Certificate, own_certificate, read_certificate
from arena.league.endpoint import Endpoint
from arena.wire.channels import ANY_LOOPBACK_PORT, is_loopback

DEFAULT_ADDRESS = "127.0.0.1:50051"
_EVERY_INTERFACE = ("0.0.0.0", "[::]")


@dataclass(frozen=True)
class Hosting:
    """Making one raises ArenaError for options that are mistyped or contradict each other."""

    listen: str | None = None
    address: str | None = None
    plaintext: bool = False
    tls: bool = False
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        for address in filter(None, (self.listen, self.address)):
            is_loopback(address)
        if bool(self.certificate) != bool(self.key):
            raise ArenaError(
                "--certificate and --key go together. Give both, or neither for one that the league makes."
            )
        if self.plaintext and (self.tls or self.certificate):
            raise ArenaError("--plaintext goes with neither --tls nor --certificate.")
        if self.certificate and self.key:
            read_certificate(self.certificate, self.key)

    def choose_listen(self, last: Endpoint | None, *, expects_competitors: bool) -> str:
        """Never beyond loopback unless told so on this run."""
        if self.listen or not expects_competitors:
            return self.listen or ANY_LOOPBACK_PORT
        return last.listen if last and last.listen and is_loopback(last.listen) else DEFAULT_ADDRESS

    def choose_certificate(self, listen: str, folder: Path) -> Certificate | None:
        if self.certificate and self.key:
            return read_certificate(self.certificate, self.key)
        return own_certificate(folder) if self.tls or not (self.plaintext or is_loopback(listen)) else None

    def endpoint(self, listen: str, certificate: Certificate | None, last: Endpoint | None) -> Endpoint:
        """Of a server that listens there. One without TLS that is dialled under another name is behind a TLS proxy."""
        direct = _direct_address(listen)
        remembered = last and (last.listen == listen or (not last.listen and not is_loopback(listen)))
        address = self.address or (last.address if last and remembered else direct)
        plaintext = not certificate and address == direct and not is_loopback(address)
        return Endpoint(listen, address, (certificate and certificate.pin) or "", plaintext)

    def is_behind_proxy(self, endpoint: Endpoint) -> bool:
        has_tls = self.certificate or endpoint.pin
        return endpoint.address != _direct_address(endpoint.listen) and (is_loopback(endpoint.listen) or not has_tls)


def _direct_address(listen: str) -> str:
    host, _, port = listen.rpartition(":")
    return f"{socket.gethostname()}:{port}" if host in _EVERY_INTERFACE else listen
