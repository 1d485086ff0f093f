"""Joining a Ray cluster, or starting one that keeps to this machine. Ray reads its settings as it is imported."""

import asyncio
import logging
import os
import secrets
import socket
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib.util import find_spec
from typing import Any

from arena.errors import ArenaError
from arena.physics.cache_root import cache_root
from arena.runner.process import cores
from arena.wire.channels import OPENING_SECONDS, split_address

LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # despite its name, on Linux too
# With usage statistics off, a head still reports that they are, and asks the clouds' metadata services where it is.
# No request gets past a proxy that is no address.
NO_REPORTS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "http_proxy": "none://",
    "https_proxy": "none://",
    "no_proxy": "localhost",
}

_OBJECT_STORE_BYTES = 2**30  # of a local cluster. What does not fit goes to disk.
_started_local = threading.Event()


@asynccontextmanager
async def joined(address: str) -> AsyncIterator[None]:
    """`address` is HOST:PORT, "auto" or "local". A program that has called `ray.init` keeps that cluster."""
    if not find_spec("ray"):
        raise ArenaError("A cluster needs Ray. Install that with: pip install 'drone-arena[ray]'")
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    os.environ.setdefault("RAY_DISABLE_FAILURE_SIGNAL_HANDLER", "1")  # which would take SIGTERM for a crash
    joining = asyncio.ensure_future(asyncio.to_thread(_start_local if address == "local" else lambda: _join(address)))
    try:
        await asyncio.shield(joining)
        yield
    finally:
        await asyncio.wait([joining])  # a cluster that is half started cannot be stopped
        if not joining.exception():
            await asyncio.to_thread(sys.modules["ray"].shutdown)


def _start_local() -> None:
    if "ray" in sys.modules and not LOOPBACK_ONLY.items() <= os.environ.items():
        raise ArenaError(
            "Ray is imported already, and would open its ports beyond loopback. Call ray.init() yourself first,"
            f" or set {next(iter(LOOPBACK_ONLY))}=0 before importing it."
        )
    cache_root()
    _started_local.set()
    os.environ.update(LOOPBACK_ONLY, RAY_AUTH_MODE="token")
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())  # or Ray would leave one in the user's folder
    for_agents = {name: os.environ.get(name, os.environ.get(name.upper(), "")) for name in NO_REPORTS}
    with _environment(NO_REPORTS):
        _init(
            "local",
            num_cpus=cores(),
            include_dashboard=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            runtime_env={"env_vars": for_agents},
        )


def _join(address: str) -> None:
    if _started_local.is_set():  # Ray keeps that cluster's token, and keeps to loopback
        raise ArenaError(f"A process that has used Ray's 'local' cluster cannot go on to {address}. Start another.")
    if "://" in address:
        raise ArenaError(
            f"'{address}' is for Ray Client, which cannot stream replays. Run this on one of the cluster's nodes,"
            " with the head's HOST:PORT."
        )
    if address != "auto":
        try:  # Ray would go on trying for minutes
            socket.create_connection(split_address(address), OPENING_SECONDS).close()
        except OSError as error:
            raise ArenaError(f"Cannot reach a Ray cluster at {address}: {error.strerror or 'no answer'}.") from None
    _init(address)


def _init(address: str, **options: Any) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, **options)
    except Exception as error:  # they have no common class
        ray.shutdown()
        raise ArenaError(f"Cannot use the Ray cluster '{address}': {error}") from None


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
