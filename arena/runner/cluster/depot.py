"""What one run of a league keeps on a node: its agents' files, and the replays that are being written."""

import asyncio
import hashlib
import secrets
import shutil
import socket
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import ray

from arena.errors import ArenaError
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import Forfeit
from arena.runner.cluster.cargo import LandedAgent, Manifest, UnfitError


@cache
def _code_digest() -> str:
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


class Shipment(NamedTuple):
    manifest: Manifest
    files: Any  # an ObjectRef of them, which each node fetches once


@dataclass(frozen=True)
class Depot:
    """Made on the league's machine, and used on the nodes."""

    hang_seconds: float
    name: str = field(default_factory=lambda: f"arena-{secrets.token_hex(8)}")
    code: str = field(default_factory=_code_digest)

    def open(self) -> None:
        """Raises ArenaError on a node that might play by other rules."""
        if self.code != _code_digest():
            raise ArenaError(
                f"The Ray node {socket.gethostname()} has another version of Drone Arena. Install the same on all."
            )
        self.folder.mkdir(mode=0o700, exist_ok=True)

    async def land(self, shipment: Shipment) -> LandedAgent:
        receipt = self.folder / shipment.files.hex()
        agent = LandedAgent(shipment.manifest, self.folder, receipt.with_suffix(".approved"))
        if not receipt.exists():
            await asyncio.to_thread(agent.unpack, await shipment.files)
            receipt.touch()
        return agent

    def terms_here(self, terms: Terms) -> Terms:
        """A fault is for `unless_unfit` to judge."""
        return replace(terms, strict=False, replay=terms.replay and self.folder / secrets.token_hex(8))

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def folder(self) -> Path:
        return Path(ray.get_runtime_context().get_temp_dir(), self.name)


def unless_unfit(result: MatchResult, shipped: Collection[int], *, strict: bool = False) -> MatchResult:
    """Raises UnfitError if one of these seats crashed, perhaps through the node. With `strict`, for any fault."""
    for seat in shipped:
        if (fault := result.faults[seat]) and (strict or fault.reason == Forfeit.CRASH):
            raise UnfitError(seat, str(fault))
    return result
