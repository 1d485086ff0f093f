"""Time that does not pass while the server itself is held up."""

import asyncio
import time

_BEAT_SECONDS = 0.02
_LONGEST_BEAT_SECONDS = 0.025


class Stopwatch:
    """Advances with the event loop's beats. However late a beat comes, it counts as only a little over its period,
    so a busy, paused or sleeping server costs the agents nothing.
    """

    def __init__(self) -> None:
        self.lag_seconds = 0.0  # all the time that has not counted
        self._reading, self._last_beat = 0.0, time.monotonic()

    def now(self) -> float:
        return self._reading + min(time.monotonic() - self._last_beat, _LONGEST_BEAT_SECONDS)

    async def run(self) -> None:
        self._last_beat = time.monotonic()
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            self._reading, previous, self._last_beat = self.now(), self._last_beat, time.monotonic()
            self.lag_seconds += max(0.0, self._last_beat - previous - _LONGEST_BEAT_SECONDS)
