"""What the benchmarks of whole leagues share: a server in a process of its own, and competitors in others."""

import asyncio
import json
import logging
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from arena import client
from arena.admin.entrants import Invitation
from arena.policies import AgentReference

ARENA = [sys.executable, "-m", "arena"]


def write_league(folder: Path, top: str, stages: Sequence[str], agents: Mapping[str, str] | None = None) -> Path:
    tables = [
        *(f"[[stage]]\n{stage}" for stage in stages),
        *(
            f"[[entrant]]\nname = {json.dumps(name)}\nagent = {json.dumps(each)}"
            for name, each in (agents or {}).items()
        ),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "league.toml").write_text("\n".join(['name = "Benchmark"\nscenario = "volleyball"', top, *tables]))
    return folder / "league.toml"


class LeagueProcess:
    """`arena run`, with its log in a file. Leaving the block kills it."""

    def __init__(self, file: Path, *options: str) -> None:
        self._log = file.with_suffix(".log")
        with self._log.open("wb") as log:
            command = [*ARENA, "run", str(file), *options]
            self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)

    def __enter__(self) -> "LeagueProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def log(self) -> str:
        return self._log.read_text()

    def announced(self, words: str) -> str:
        """The last word of the line that has these, once there is one."""
        while True:
            has_ended = self.process.poll() is not None
            if lines := [line for line in self.log.split("\n")[:-1] if words in line]:
                return lines[0].split()[-1]
            if has_ended:
                raise RuntimeError(f"The league stopped:\n{self.log}")
            time.sleep(0.02)


@contextmanager
def competitors(
    invitations: Sequence[Invitation], agent: str, processes: int, stop: Path, matches: int = 1
) -> Iterator[list[Future[list[client.MatchReport]]]]:
    """They play until the league ends or the block does, and then leave. The file `stop` tells them."""
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        try:
            yield [
                pool.submit(_compete, invitations[each::processes], agent, stop, matches) for each in range(processes)
            ]
        finally:
            stop.touch()


def _compete(invitations: Sequence[Invitation], agent: str, stop: Path, matches: int) -> list[client.MatchReport]:
    async def play() -> list[client.MatchReport]:
        leave, policy = asyncio.Event(), AgentReference(agent).load().agent
        everyone = asyncio.gather(
            *(
                client.compete(each.address, policy, matches=matches, leave=leave, token=each.token, pin=each.pin)
                for each in invitations
            )
        )
        while not (everyone.done() or stop.exists()):
            await asyncio.sleep(0.1)
        leave.set()
        return [report for reports in await everyone for report in reports]

    logging.getLogger("arena").setLevel(logging.ERROR)
    return asyncio.run(play())
