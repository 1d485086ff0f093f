"""Worker processes, as their parent sees them. An agent that hangs or kills its worker takes nothing else with it."""

import asyncio
import pickle
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from pathlib import Path
from typing import Any, Self, TypeVar

from arena.outcome import NOBODY, Fault, Forfeit
from arena.runner import worker_main
from arena.runner.jobs import Job
from arena.runner.process import describe_exit, end, spawn
from arena.runner.worker_main import LENGTH, PULSE, framed

Value = TypeVar("Value")

_POLL_SECONDS = 0.1
_KILLS = (-9, -15)  # exit statuses, for SIGKILL and SIGTERM


class WorkerLostError(Exception):
    """The process died, or hung and was ended, during this `call` into this `seat`'s code. The seat may be NOBODY."""

    def __init__(self, call: int, seat: int, fault: Fault, *, killed: bool = False) -> None:
        super().__init__(fault.detail)
        self.call, self.seat, self.fault = call, seat, fault
        self.killed = killed  # from outside, as by an operator or for want of memory


class Worker:
    """Runs one job at a time. Its process starts with the first job, and again after it is lost."""

    def __init__(self, pulse: Path, hang_seconds: float) -> None:
        self._pulse, self._hang_seconds = pulse, hang_seconds
        self._process: Process | None = None

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.returncode is None

    async def run(self, job: Job[Value]) -> Value:
        """Raises what the job raised, or WorkerLostError. Cancelling it ends the process."""
        if not (self._process and self.is_alive):
            self._pulse.write_bytes(PULSE.pack(0, 0, NOBODY))
            # -P: a random.py in the user's folder must not stand in for the library's.
            command = sys.executable, "-P", "-m", worker_main.__name__, str(self._pulse)
            self._process = await spawn(*command, stdin=PIPE, stdout=PIPE)
        exchange = asyncio.create_task(self._exchange(self._process, job))
        try:
            await self._supervise(self._process, exchange)
        except BaseException:
            exchange.cancel()
            await self.stop()
            raise
        answer: Value | Exception = exchange.result()
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            await end(process)

    async def _supervise(self, process: Process, exchange: asyncio.Task[Any]) -> None:
        last, stalled = None, 0.0  # counted in polls, so that a pause of the whole machine is no hang
        while process.returncode is None:  # not only the pipe's end, which a child of the agent's may hold off
            await asyncio.wait([exchange], timeout=_POLL_SECONDS)
            if exchange.done():
                if not isinstance(exchange.exception(), asyncio.IncompleteReadError):
                    return
                await process.wait()
            pulse = _, call, seat = self._read_pulse()
            stalled = stalled + _POLL_SECONDS if pulse == last and seat != NOBODY else 0
            last = pulse
            if 0 < self._hang_seconds < stalled:
                raise WorkerLostError(call, seat, Fault(Forfeit.TIMEOUT, f"hung for {self._hang_seconds:g} s"))
        _, call, seat = self._read_pulse()
        fault = Fault(Forfeit.CRASH, f"its process {describe_exit(process.returncode)}")
        raise WorkerLostError(call, seat, fault, killed=process.returncode in _KILLS)

    def _read_pulse(self) -> tuple[int, ...]:
        return PULSE.unpack(self._pulse.read_bytes())

    @staticmethod
    async def _exchange(process: Process, job: Job[Any]) -> Any:
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(framed(job))
        (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
        return pickle.loads(await process.stdout.readexactly(length))


class Pool:
    """Runs each job on an idle worker, or else a new one. How many run at once is the caller's to limit."""

    def __init__(self, hang_seconds: float, temporary_folder: Path | None = None) -> None:
        self.hang_seconds, self._temporary_folder = hang_seconds, temporary_folder
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._stopped: list[Worker] = []  # idle, and without a process

    async def __aenter__(self) -> Self:
        self._pulses = tempfile.TemporaryDirectory(
            prefix="arena-", dir=self._temporary_folder, ignore_cleanup_errors=True
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(worker.stop() for worker in self._workers if worker.is_alive))
        self._pulses.cleanup()

    async def run(self, job: Job[Value], *, apart: bool = False) -> Value:
        """With `apart`, in a process that runs no other job before or after."""
        spare = self._stopped if apart else self._idle
        if not spare:
            self._workers.append(Worker(Path(self._pulses.name, str(len(self._workers))), self.hang_seconds))
            spare.append(self._workers[-1])
        worker = spare.pop()
        try:
            return await worker.run(job)
        finally:
            if apart:
                await worker.stop()
            spare.append(worker)
