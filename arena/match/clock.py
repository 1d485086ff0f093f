"""A connected seat's time. The clock is told what time it is and never asks."""

from pydantic import Field

from arena.validation import Settings


class TimeControl(Settings):
    tick_seconds: float = Field(default=0.25, gt=0)  # free on every tick, and not saved up
    bank_seconds: float = Field(default=30, ge=0)  # pays for all time beyond that, absence included
    ready_seconds: float = Field(default=60, gt=0)  # to claim the seat and build the policy


class Clock:
    """Starts out waiting for the seat to be ready, which costs nothing from the bank."""

    def __init__(self, control: TimeControl, now: float) -> None:
        self.control = control
        self.bank = control.bank_seconds
        self.latency = 0.0  # of the last tick
        self.worst_latency = self._total_latency = 0.0
        self._ticks = 0
        self._deadline: float | None = now + control.ready_seconds
        self._tick_began: float | None = None

    @property
    def mean_latency(self) -> float:
        return self._total_latency / max(1, self._ticks)

    def start(self, now: float) -> None:
        """A tick awaits this seat's answer."""
        self._tick_began, self._deadline = now, now + self.control.tick_seconds + self.bank

    def stop(self, now: float) -> None:
        if self._tick_began is not None:
            self.latency = now - self._tick_began
            self.bank = max(0.0, self.bank - max(0.0, self.latency - self.control.tick_seconds))
            self.worst_latency = max(self.worst_latency, self.latency)
            self._total_latency += self.latency
            self._ticks += 1
        self._tick_began = self._deadline = None

    def expired(self, now: float) -> bool:
        return self._deadline is not None and now > self._deadline
