"""Certificates and pins, at both ends."""

import asyncio
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from arena import ArenaError, client
from arena.client.trust import Trust
from arena.league.certificate import own_certificate, read_certificate
from arena.server import Server
from benchmarks.relay import Relay
from tests.support.agents import hover
from tests.support.server import SmallLeague

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

PEM, ZEROS = serialization.Encoding.PEM, "sha256:" + "0" * 64


@pytest.fixture(autouse=True)
def no_pin(monkeypatch):
    monkeypatch.delenv("ARENA_PIN", raising=False)


def issue(folder, name, *, by=None, days=1, passphrase=None, in_extension=False):
    """The certificate's file and its key's. `by` is an authority's pair."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    issuer = x509.load_pem_x509_certificate(by[0].read_bytes()).subject if by else subject
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, now - timedelta(9), now + timedelta(days))
    builder = builder.add_extension(x509.BasicConstraints(ca=not by, path_length=None), critical=True)
    if in_extension:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
    signer = serialization.load_pem_private_key(by[1].read_bytes(), None) if by else key
    encryption = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    files = folder / f"{name}.crt", folder / f"{name}.key"
    files[0].write_bytes(builder.sign(signer, hashes.SHA256()).public_bytes(PEM))
    files[1].write_bytes(key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, encryption))
    return files


def test_a_leagues_own_certificate_is_made_once_even_in_a_race_and_its_key_is_private(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        [certificate] = set(threads.map(own_certificate, [tmp_path] * 8))
    [file] = (tmp_path / "tls").iterdir()
    assert (own_certificate(tmp_path), stat.S_IMODE(file.stat().st_mode)) == (certificate, 0o600)
    assert (
        certificate.pin
        == "sha256:" + x509.load_pem_x509_certificate(certificate.chain).fingerprint(hashes.SHA256()).hex()
    )
    assert "PRIVATE" not in repr(certificate)


def test_a_certificate_that_cannot_serve_is_refused_with_the_reason(tmp_path):
    chain, key = issue(tmp_path, "good")
    for files, message in {
        (tmp_path / "missing", key): "Cannot read",
        (key, key): "not a PEM certificate",
        (chain, chain): "not a PEM private key",
        (chain, issue(tmp_path, "other")[1]): "not the key of",
        issue(tmp_path, "locked", passphrase=b"word"): "is encrypted",
        issue(tmp_path, "old", days=-1): "expired on",
    }.items():
        with pytest.raises(ArenaError, match=message):
            read_certificate(*files)


@pytest.mark.parametrize(
    "make",
    [
        own_certificate,
        lambda folder: read_certificate(*issue(folder, "Any name at all")),
        lambda folder: read_certificate(*issue(folder, "*.league.test", in_extension=True)),
    ],
)
async def test_a_pinned_certificate_is_trusted_whatever_its_names(tmp_path, make):
    certificate = make(tmp_path)
    async with SmallLeague(certificate=certificate) as league, Relay(league.address) as relay:
        await league.enter("a", address=relay.address, pin=certificate.pin.upper())
        await league.enter("worker", address=league.server.local_address)
        assert (await league.play("a", "worker")).forfeits == (0, 0)
        assert b"token-a" not in relay.carried


async def test_an_authoritys_certificate_needs_no_pin_but_the_right_name(tmp_path):
    authority = issue(tmp_path, "authority")
    certificate = read_certificate(*issue(tmp_path, "localhost", by=authority, in_extension=True))
    assert certificate.pin is None
    async with SmallLeague(certificate=certificate) as league:
        await league.enter("a", address=league.address.replace("127.0.0.1", "localhost"), certificate=authority[0])
        with pytest.raises(ArenaError, match="is not trusted"):
            await league.enter("b", certificate=authority[0])


@pytest.mark.parametrize(
    ("serves_tls", "trust", "message"),
    [
        (True, Trust(tls=True, pin=ZEROS), "does not match the pin"),
        (True, Trust(tls=True), "is not trusted.*--pin"),
        (True, Trust(tls=False), "uses TLS"),
        (False, Trust(tls=True, pin=ZEROS), "does not use TLS"),
        (False, Trust(tls=True), "does not use TLS"),
    ],
)
async def test_a_mismatch_is_named_at_once_and_the_token_is_not_sent(tmp_path, monkeypatch, serves_tls, trust, message):
    monkeypatch.setattr(Trust, "choose", lambda *_, **__: trust)  # as for an address beyond loopback
    async with SmallLeague(certificate=own_certificate(tmp_path) if serves_tls else None) as league:
        async with Relay(league.address) as relay, asyncio.timeout(5):
            with pytest.raises(ArenaError, match=message):
                await client.compete(relay.address, hover, token="token-a")
        assert b"token-a" not in relay.carried


def test_tls_is_chosen_beyond_loopback_or_with_a_pin_unless_plaintext_is_asked_for(tmp_path, monkeypatch):
    def choose(address, pin=None, certificate=None, plaintext=False):
        return Trust.choose(address, pin, certificate, plaintext=plaintext)

    assert [choose(each).tls for each in ("localhost:1", "[::1]:1", "league.test:1")] == [False, False, True]
    monkeypatch.setenv("ARENA_PIN", ZEROS)
    assert (choose("localhost:1"), choose("league.test:1", plaintext=True)) == (Trust(True, ZEROS), Trust(False))
    for options, message in [
        ({"pin": ZEROS[:-1]}, "64 hexadecimal"),
        ({"pin": ZEROS, "plaintext": True}, "Choose one"),
        ({"certificate": tmp_path / "missing"}, "Cannot read"),
        ({"certificate": __file__}, "not a PEM"),
    ]:
        with pytest.raises(ArenaError, match=message):
            choose("localhost:1", **options)


def test_a_server_beyond_loopback_needs_a_certificate_or_the_flag(tmp_path):
    with pytest.raises(ArenaError, match="unencrypted"):
        Server("league.test:1")
    for options in ({"plaintext": True}, {"certificate": own_certificate(tmp_path)}):
        assert Server("league.test:1", **options).address == "league.test:1"  # and is never started
