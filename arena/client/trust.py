"""Whether a connection is encrypted, and whose certificate it accepts."""

import asyncio
import os
import re
import ssl
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import grpc

from arena.client.text import plain
from arena.errors import ArenaError
from arena.wire.channels import OPENING_SECONDS, Options, is_loopback, pin_of, split_address

_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "UNKNOWN_PROTOCOL")  # by the version of OpenSSL
_DISTRUST = re.compile("certificate|verif|peer name", re.IGNORECASE)  # in gRPC's account of a handshake


@dataclass(frozen=True)
class Trust:
    tls: bool
    pin: str | None = None
    authority: bytes | None = None  # PEM. With neither, the usual authorities are trusted.

    @classmethod
    def choose(cls, address: str, pin: str | None, certificate: str | PathLike[str] | None, *, plaintext: bool) -> Self:
        """Raises ArenaError for a mistyped address or pin, or for choices that contradict each other."""
        loopback = is_loopback(address)
        if sum(map(bool, (pin, certificate, plaintext))) > 1:
            raise ArenaError("Choose one of --pin, --certificate and --plaintext.")
        if plaintext:
            return cls(tls=False)
        if certificate:
            return cls(tls=True, authority=_read_authority(Path(certificate)))
        if pin := (pin or os.environ.get("ARENA_PIN", "")).strip():
            digits = pin.lower().removeprefix("sha256:").replace(":", "")
            if not re.fullmatch("[0-9a-f]{64}", digits):
                raise ArenaError("A pin is 'sha256:' and 64 hexadecimal digits. Copy it again, in full.")
            return cls(tls=True, pin=f"sha256:{digits}")
        return cls(tls=not loopback)

    async def open_channel(self, address: str, options: Options) -> grpc.aio.Channel:
        """With a pin it fetches the certificate first: OSError if it cannot, and ArenaError if that is another one."""
        # A proxy named in the environment would capture even loopback. A pin's certificate is fetched without one.
        options = (*options, ("grpc.enable_http_proxy", int(not (is_loopback(address) or self.pin))))
        if not self.tls:
            return grpc.aio.insecure_channel(address, options)
        if not self.pin:
            return grpc.aio.secure_channel(address, grpc.ssl_channel_credentials(self.authority), options)
        certificate = await _presented_certificate(address)
        if certificate is None:
            raise _no_tls(address)
        if pin_of(certificate) != self.pin:
            raise ArenaError(
                f"The certificate of {address} does not match the pin, so the token was not sent. Ask the organizer"
                " for the league's pin. If it is the one that you gave, someone else is answering at that address."
            )
        credentials = grpc.ssl_channel_credentials(ssl.DER_cert_to_PEM_cert(certificate).encode())
        name = await _name_in(certificate, address)  # gRPC insists on checking a name
        return grpc.aio.secure_channel(address, credentials, (*options, ("grpc.ssl_target_name_override", name)))

    async def diagnose(self, address: str, error: grpc.RpcError) -> None:
        """Raises ArenaError if a connection failed because the two ends disagree about TLS, which no retry mends."""
        try:
            speaks_tls = await _presented_certificate(address) is not None
        except OSError:
            return
        if self.tls and not speaks_tls:
            raise _no_tls(address)
        if speaks_tls and not self.tls:
            raise ArenaError(f"{address} uses TLS. Give the organizer's --pin or --certificate, and no --plaintext.")
        if speaks_tls and _DISTRUST.search(error.details() or ""):
            raise ArenaError(
                f"The certificate of {address} is not trusted, so the token was not sent. If the organizer gave you"
                f" a pin, pass it with --pin. ({plain(error.details())})"
            )


def _no_tls(address: str) -> ArenaError:
    return ArenaError(
        f"{address} does not use TLS, so the token was not sent. Check the address. If the league is meant to be"
        " unencrypted, pass --plaintext."
    )


def _read_authority(file: Path) -> bytes:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
        return file.read_bytes()
    except ssl.SSLError:
        raise ArenaError(f"{file} is not a PEM certificate.") from None
    except OSError as error:
        raise ArenaError(f"Cannot read {file}: {error.strerror}.") from None


async def _presented_certificate(address: str) -> bytes | None:
    """As DER, and unverified. None if whatever answers there does not speak TLS."""
    try:
        certificate: bytes = (await _handshake(address, None)).getpeercert(binary_form=True)
    except ssl.SSLError as error:
        if error.reason in _NOT_TLS:
            return None
        raise
    return certificate


async def _name_in(certificate: bytes, address: str) -> str:
    """The standard library decodes a certificate only once it has verified it, so this takes a second handshake."""
    try:
        fields = (await _handshake(address, certificate)).getpeercert()
    except ssl.SSLCertVerificationError as error:
        raise ArenaError(f"The pinned certificate of {address} cannot be used: {error.verify_message}.") from None
    names = [value for kind, value in fields.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
    names += [value for part in fields["subject"] for key, value in part if key == "commonName"]
    if not names:
        raise ArenaError(f"The pinned certificate of {address} cannot be used: it names no host.")
    return str(names[0]).replace("*", "any")


async def _handshake(address: str, trusted: bytes | None) -> Any:
    """The ssl.SSLObject of a connection that sends nothing and hangs up."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.set_alpn_protocols(["h2"])
    if trusted:
        context.load_verify_locations(cadata=trusted)
    else:
        context.verify_mode = ssl.CERT_NONE
    async with asyncio.timeout(OPENING_SECONDS):
        loop = asyncio.get_running_loop()
        transport, _ = await loop.create_connection(asyncio.Protocol, *split_address(address), ssl=context)
    session = transport.get_extra_info("ssl_object")
    transport.abort()
    return session
