"""What a check found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from arena.match.clock import TimeControl

_MILLISECONDS = 1000


@dataclass(frozen=True)
class Finding:
    kind: str  # one word, as the docs list them
    what: str
    fix: str
    traceback: str = ""
    fails: bool = True  # or else it is advice


@dataclass(frozen=True)
class Timing:
    """One match on the clock, in seconds, with no network."""

    ticks: int  # that were played
    match_ticks: int  # more, if the match was cut short; the last two figures are for so many
    build_seconds: float
    mean_seconds: float
    worst_seconds: float
    bank_paid_seconds: float
    round_trip_seconds: float  # the longest that could be added to every tick before the bank ran out

    @classmethod
    def of(cls, build_seconds: float, seconds: Sequence[float], match_ticks: int, clock: TimeControl) -> Self:
        """The ticks that were not played are taken to last as long as the median of those that were."""
        every = np.concatenate([seconds, np.full(max(0, match_ticks - len(seconds)), np.median(seconds))])
        excess = np.sort(every)[::-1] - clock.tick_seconds
        # For every n, the bank must cover the n slowest ticks with their round trips.
        room = (clock.bank_seconds - excess.cumsum()) / np.arange(1, len(every) + 1)
        paid, round_trip = float(excess.clip(0).sum()), max(0.0, float(room.min()))
        return cls(len(seconds), len(every), build_seconds, float(np.mean(seconds)), max(seconds), paid, round_trip)


@dataclass(frozen=True)
class CheckReport:
    agent: str
    scenario: str
    games: int  # in a match
    clock: TimeControl
    findings: tuple[Finding, ...]
    timing: Timing | None  # of the first match, unless a fault ended it

    @property
    def passed(self) -> bool:
        return not any(finding.fails for finding in self.findings)

    def summary(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {"passed": self.passed} | asdict(self) | {"clock": self.clock.model_dump()}

    def __str__(self) -> str:
        verdict = "passes" if self.passed else "does not pass"
        paragraphs = [*self._describe_timing(), *map(_describe, self.findings)]
        return "\n\n".join([*paragraphs, f"{self.agent} {verdict} in {self.scenario}, at {self.games} games a match."])

    def _describe_timing(self) -> list[str]:
        if not (timing := self.timing):
            return []
        clock, cut_short = self.clock, timing.ticks < timing.match_ticks
        paid = f"{timing.bank_paid_seconds:.1f} s of {clock.bank_seconds:g} s paid over {timing.match_ticks:,} ticks"
        spare = max(0, clock.tick_seconds - timing.mean_seconds)
        rows = {
            "Building": f"{timing.build_seconds:.2f} s of {clock.ready_seconds:g} s",
            "A tick": f"{milliseconds(timing.mean_seconds)} on average and {milliseconds(timing.worst_seconds)} at "
            f"worst, of {milliseconds(clock.tick_seconds)}",
            "The bank": paid + (f", estimated from the first {timing.ticks:,}" if cut_short else ""),
            "Network": f"a round trip of {milliseconds(spare)} is free on an average tick, and one over "
            f"{milliseconds(timing.round_trip_seconds)} empties the bank"
            if timing.round_trip_seconds
            else "no time is left for it",
        }
        return ["\n".join(f"{label:10}{text}" for label, text in rows.items())]


def milliseconds(seconds: float) -> str:
    value = seconds * _MILLISECONDS
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.2g} ms"


def _describe(finding: Finding) -> str:
    details = [*finding.traceback.splitlines(), f"Fix: {finding.fix}"]
    return "\n  ".join([f"{'FAILED' if finding.fails else 'Advice'}: {finding.what}", *details])
