"""All that fixes a match, apart from what its seats do."""

import hashlib
import secrets
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.outcome import ABSENT, Entrant
from arena.scenarios import Scenario
from arena.spec import MatchInfo

MAX_GAMES = 1_000_000


def secret_key() -> bytes:
    """For a match with a seat that is not the organizer's own code, and so must not be able to guess the games."""
    return secrets.token_bytes(32)


def seeded_key(seed: int, match: int = 0) -> bytes:
    return f"{seed}/{match}".encode()


@dataclass(frozen=True)
class Terms:
    scenario: Scenario
    entrants: tuple[Entrant, Entrant]
    games: int
    key: bytes = field(repr=False)  # every seed is a hash of this
    replay: Path | None = None
    replay_games: int = MAX_GAMES  # only the first so many are recorded
    skipped_games: int = 0  # of the key's, which an earlier match has played
    strict: bool = False  # a local agent's fault raises ArenaError, and is no result

    @property
    def alone(self) -> bool:
        return self.entrants[1] == ABSENT

    def game_seeds(self) -> NDArray[np.uint64]:
        return np.frombuffer(self._stream("games", 8 * (self.skipped_games + self.games)), "<u8")[self.skipped_games :]

    def info(self, seat: int) -> MatchInfo:
        sport, seed = self.scenario, int.from_bytes(self._stream(f"seat {seat}", 4), "little")
        return MatchInfo(sport.name, sport.rules_version, sport.public_settings, sport.spec, self.games, seed)

    def _stream(self, purpose: str, length: int) -> bytes:
        return hashlib.shake_256(purpose.encode() + b"\0" + self.key).digest(length)
