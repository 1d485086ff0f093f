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
        self._reading, self._last_beat = 0.0, time.monotonic()

    def now(self) -> float:
        return self._reading + min(time.monotonic() - self._last_beat, _LONGEST_BEAT_SECONDS)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            self._reading, self._last_beat = self.now(), time.monotonic()
