"""Entrants that are local programs: the league starts them, and starts them again when they fail."""

import asyncio
import logging
from asyncio.subprocess import DEVNULL, Process
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.league.teams import new_token
from arena.outcome import Fault, Forfeit
from arena.runner.process import describe_exit, end, kill, spawn

log = logging.getLogger(__name__)

_STANDARD_ERROR = 2
_RESTART_SECONDS = 0.5
_FAREWELL_SECONDS = 3  # for a program to exit by itself once the league has ended


class Command:
    """`died` is called with the fault whenever the program ends by itself during the league."""

    def __init__(self, name: str, command: Sequence[str], folder: Path, died: Callable[[Fault], None]) -> None:
        self.token = new_token()  # good for this run only
        self.has_joined = False  # ever; the lobby's owner sets it
        self._name, self._command, self._folder, self._died = name, command, folder, died
        self._process: Process | None = None
        self._ending_it = self._finishing = False

    async def keep_running(self, address: str) -> None:
        """Until `finish` or cancellation. Raises ArenaError if the program ends without ever having joined."""
        while not self._finishing:
            self._process = await self._start({"ARENA_ADDRESS": address, "ARENA_TOKEN": self.token, "ARENA_PIN": ""})
            self._ending_it = False
            try:
                outcome = describe_exit(await self._process.wait())
            finally:
                await end(self._process)
            if not self.has_joined:
                raise self.failure_to_join(outcome)
            if not (self._ending_it or self._finishing):
                log.warning("The process of %s %s. Starting it again.", self._name, outcome)
                self._died(Fault(Forfeit.CRASH, f"its process {outcome}"))
            await asyncio.sleep(_RESTART_SECONDS)

    def failure_to_join(self, outcome: str) -> ArenaError:
        return ArenaError(f"The command of entrant '{self._name}' did not join the league: it {outcome}.")

    def restart(self) -> None:
        """For a program that has stopped answering."""
        if self._process and self._process.returncode is None:
            self._ending_it = True
            kill(self._process)

    async def finish(self) -> None:
        """The league has said goodbye: give the program a moment to exit, and do not start it again."""
        self._finishing = True
        if self._process:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), _FAREWELL_SECONDS)

    async def _start(self, environment: dict[str, str]) -> Process:
        try:
            return await spawn(
                *self._command, environment=environment, cwd=self._folder, stdin=DEVNULL, stdout=_STANDARD_ERROR
            )
        except (OSError, ValueError) as error:
            raise ArenaError(f"Cannot run the command of entrant '{self._name}': {error}.") from None
