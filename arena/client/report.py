"""How a match is going, and how it went."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from arena.client.text import milliseconds, plain
from arena.v1 import match_pb2

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 10
_LAST_WARNING = 0.1  # of the bank


@dataclass(frozen=True)
class MatchReport:
    """A match from one seat's side. Counts are of games."""

    match: int  # its number in the league, or 0
    opponent: str
    wins: int
    draws: int
    losses: int
    losses_by_ending: Mapping[str, int]
    fault: str  # why this seat forfeited the match; empty if it did not
    mean_latency_seconds: float  # as the server measured it: the network and the policy together
    worst_latency_seconds: float
    bank_seconds: float  # what was left

    @classmethod
    def of(cls, match: int, result: match_pb2.Result) -> Self:
        endings = sorted(result.losses_by_ending.items(), key=lambda item: (-item[1], item[0]))
        return cls(
            match,
            plain(result.opponent),
            result.wins,
            result.draws,
            result.losses,
            {plain(ending): count for ending, count in endings},
            plain(result.fault),
            result.mean_latency_seconds,
            result.worst_latency_seconds,
            result.bank_seconds,
        )

    def __str__(self) -> str:
        endings = ", ".join(f"{count} {ending}" for ending, count in self.losses_by_ending.items())
        return (
            f"against {self.opponent}: won {self.wins}, drew {self.draws}, lost {self.losses}"
            + (f" ({endings})" if endings else "")
            + (f". Forfeited by {self.fault}" if self.fault else "")
            + f". Latency {milliseconds(self.mean_latency_seconds)}, at worst"
            + f" {milliseconds(self.worst_latency_seconds)}; {self.bank_seconds:.1f} s left in the bank"
        )


class Gauge:
    """Logs a long match's latency and bank now and then, and warns each time that the bank has halved."""

    def __init__(self, label: str, control: match_pb2.TimeControl) -> None:
        self._label, self._control = label, control
        self._due = time.monotonic() + _PROGRESS_SECONDS
        self._low = control.bank_seconds / 2

    def watch(self, tick: match_pb2.Tick, games: int) -> None:
        bank = tick.bank_seconds
        if bank < self._low:
            self._low = bank / 2 if bank > _LAST_WARNING * self._control.bank_seconds else 0
            log.warning(
                "%s: only %.1f s is left in the bank, and an empty one forfeits. The last tick took %s; %s is free.",
                *(self._label, bank, milliseconds(tick.latency_seconds), milliseconds(self._control.tick_seconds)),
            )
        elif time.monotonic() > self._due:
            self._due = time.monotonic() + _PROGRESS_SECONDS
            log.info(
                "%s: tick %d, live games %d, latency %s, %.1f s left in the bank",
                *(self._label, tick.sequence, games, milliseconds(tick.latency_seconds), bank),
            )
