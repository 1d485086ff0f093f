"""What a team's comings, goings and crashes add up to. Time is passed in."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from arena.league.database import timestamp

# Coming back for a moment must not keep a champion in the equilibrium, so only play makes up for time away.
_MATCHES_TO_MAKE_UP = 10
_GRACE_SECONDS = 60
_LONGEST_BENCH = timedelta(days=1)


@dataclass
class Attendee:
    online: bool = False
    seen_at: datetime | None = None
    away_seconds: float = 0  # from the ladder, less what it has made up
    absent: bool = False  # and so out of the equilibrium
    crashes: int = 0  # matches in a row
    benched_until: datetime | None = None
    awaited_stage: int = 0
    awaited_seconds: float = 0  # offline with a match of that stage due, since it last played

    @classmethod
    def of(
        cls, online: int, seen: str | None, away: float, absent: int, crashes: int, bench: str | None, *awaited: Any
    ) -> Self:
        seen_at, benched_until = (datetime.fromisoformat(each) if each else None for each in (seen, bench))
        return cls(bool(online), seen_at, away, bool(absent), crashes, benched_until, *awaited)

    def row(self) -> tuple[Any, ...]:
        """What `of` takes."""
        seen, bench = (each and timestamp(each) for each in (self.seen_at, self.benched_until))
        return (
            self.online,
            seen,
            self.away_seconds,
            self.absent,
            self.crashes,
            bench,
            self.awaited_stage,
            self.awaited_seconds,
        )

    def is_benched(self, now: datetime) -> bool:
        return self.benched_until is not None and now < self.benched_until

    def stay_away(self, seconds: float, limit: float) -> None:
        self.away_seconds = min(self.away_seconds + seconds, limit)
        self.absent = self.away_seconds == limit

    def show_up(self, deadline: float) -> None:
        """One that was late keeps a little in hand, so that a lost connection is no walkover."""
        self.awaited_seconds = min(self.awaited_seconds, deadline - min(_GRACE_SECONDS, deadline / 2))

    def play(self, away_limit: float, *, crashed: bool) -> None:
        self.away_seconds = max(0, min(self.away_seconds, away_limit) - away_limit / _MATCHES_TO_MAKE_UP)
        self.absent, self.awaited_seconds = False, 0
        self.crashes = self.crashes + 1 if crashed else 0

    def bench(self, now: datetime, after_crashes: int, first: timedelta) -> timedelta | None:
        """If it has crashed often enough. Each further crash doubles the time."""
        if not 0 < after_crashes <= self.crashes:
            return None
        length: timedelta = min(first * 2 ** min(self.crashes - after_crashes, 16), max(first, _LONGEST_BENCH))
        self.benched_until = now + length
        return length

    def start_afresh(self) -> None:
        """A new version may have mended what crashed."""
        self.crashes, self.benched_until = 0, None
