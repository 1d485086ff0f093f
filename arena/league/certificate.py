"""The certificate that a server presents: the organizer's, or one of its own that competitors pin."""

import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from arena.errors import ArenaError
from arena.wire.channels import pin_of

_NAME = "drone-arena"
_BACKDATED = timedelta(days=366)  # competitors' clocks can be wrong
_LIFETIME = timedelta(days=20 * 365)


@dataclass(frozen=True)
class Certificate:
    chain: bytes = field(repr=False)  # PEM, the server's own certificate first
    key: bytes = field(repr=False)  # PEM
    pin: str | None  # None unless it is self-signed: an authority's is renewed, which would change the pin


def read_certificate(chain: Path, key: Path) -> Certificate:
    """Both are PEM files, and may be the same one. Raises ArenaError for a pair that no client would accept."""
    try:
        certificates = x509.load_pem_x509_certificates(_read(chain))
    except ValueError:
        raise ArenaError(f"{chain} is not a PEM certificate, which has a line '-----BEGIN CERTIFICATE-----'.") from None
    try:
        private = load_pem_private_key(_read(key), password=None)
    except TypeError:
        raise ArenaError(f"{key} is encrypted. Write a copy with no passphrase: openssl pkey -in {key}") from None
    except (ValueError, UnsupportedAlgorithm):
        raise ArenaError(f"{key} is not a PEM private key.") from None
    own, now = certificates[0], datetime.now(UTC)
    if not isinstance(private, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey):
        raise ArenaError(f"{key} is a kind of key that gRPC's clients do not take. Use RSA or ECDSA.")
    if own.public_key() != private.public_key():
        raise ArenaError(f"{key} is not the key of the first certificate in {chain}.")
    if now > own.not_valid_after_utc:
        raise ArenaError(f"The certificate in {chain} expired on {own.not_valid_after_utc:%Y-%m-%d}.")
    if now < own.not_valid_before_utc:
        raise ArenaError(f"The certificate in {chain} is not valid until {own.not_valid_before_utc:%Y-%m-%d %H:%M %Z}.")
    return Certificate(
        b"".join(each.public_bytes(Encoding.PEM) for each in certificates),
        private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
        pin_of(own.public_bytes(Encoding.DER)) if own.issuer == own.subject else None,
    )


def own_certificate(folder: Path) -> Certificate:
    """Self-signed, and made on first use. It shares a file with its key, so that both appear at once."""
    file = folder / "tls" / "server.pem"
    if not file.exists():
        try:
            _write_once(file, _self_signed())
        except OSError as error:
            raise ArenaError(f"Cannot write {file}: {error.strerror}.") from None
    return read_certificate(file, file)


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ArenaError(f"Cannot read {file}: {error.strerror}.") from None


def _self_signed() -> bytes:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, _NAME)])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - _BACKDATED)
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(_NAME), x509.DNSName("localhost")]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    return certificate.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def _write_once(file: Path, content: bytes) -> None:
    """Whole or not at all, and for its owner's eyes only. Of two processes that race, the first wins."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, suffix=".partial") as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            file.hardlink_to(draft.name)  # unlike a rename, it never replaces a file
    if os.name == "posix":  # where the new name itself must be flushed, before the pin is handed out
        directory = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
