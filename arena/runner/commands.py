"""Entrants that are local programs: the league starts them, and starts them again when they fail."""

import asyncio
import logging
from asyncio.subprocess import DEVNULL, Process
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.outcome import Fault, Forfeit
from arena.runner.process import describe_exit, end, spawn

log = logging.getLogger(__name__)

_STANDARD_ERROR = 2
_FAREWELL_SECONDS = 3  # for a program to exit by itself once the league has ended
_FAILED_STARTS = 3  # in a row, after it has once joined


class Command:
    """`died` is called with the fault whenever the program ends during the league."""

    def __init__(self, name: str, command: Sequence[str], folder: Path, died: Callable[[Fault], None]) -> None:
        self._name, self._command, self._folder, self._died = name, command, folder, died
        self._process: Process | None = None
        self._joined = self._finishing = False

    def has_joined(self) -> None:
        self._joined = True

    async def keep_running(self, address: str, token: str, join_seconds: float) -> None:
        """Until `finish` or cancellation. Raises ArenaError if the program cannot get into the lobby."""
        failures = _FAILED_STARTS - 1  # a program that has never joined is given one try
        while not self._finishing:
            self._joined = False
            self._process = process = await self._start({"ARENA_ADDRESS": address, "ARENA_TOKEN": token})
            try:
                outcome = await self._outlive(process, join_seconds)
            finally:
                await end(process)
            failures = 0 if self._joined else failures + 1
            if self._finishing:
                return
            if failures == _FAILED_STARTS:
                raise ArenaError(f"The command of entrant '{self._name}' did not join the league: it {outcome}.")
            log.warning("The process of %s %s. Starting it again.", self._name, outcome)
            if self._process is process:  # and not ended by `restart`, after which a new match may have begun
                self._died(Fault(Forfeit.CRASH, f"its process {outcome}"))

    async def restart(self) -> None:
        """For a program that has stopped answering."""
        process, self._process = self._process, None
        if process and process.returncode is None:
            await end(process)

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

    async def _outlive(self, process: Process, join_seconds: float) -> str:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), join_seconds)
        if process.returncode is None and not self._joined:
            return f"was still not ready after {join_seconds:g} s"
        return describe_exit(await process.wait())
