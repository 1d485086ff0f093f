"""How child processes are started and ended."""

import asyncio
import math
import os
import signal
import sys
import sysconfig
from asyncio.subprocess import Process
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena.physics.cache_root import cache_root

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",  # torch's too
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def cores() -> int:
    """Those that this process may use, which in a container or a batch job can be few of the machine's."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # where there is no quota
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, math.ceil(quota / period))
    return count


def child_environment() -> dict[str, str]:
    """One thread each unless the user says otherwise, and this installation's `python` and `arena` first on PATH."""
    cache_root()  # or where the user's cannot be written, each would make its own
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    return dict.fromkeys(_THREAD_LIMITS, "1") | dict(os.environ) | {"PATH": path}


async def spawn(*command: str, environment: Mapping[str, str] | None = None, **options: Any) -> Process:
    """In a session of its own, or Ctrl-C would reach it first and its death be scored as a crash."""
    variables = child_environment() | dict(environment or {})
    process = await asyncio.create_subprocess_exec(*command, env=variables, start_new_session=True, **options)
    _pass_on_niceness(process.pid)
    return process


def give_way(niceness: int) -> None:
    """From now on this process, and those that it spawns, yield the cores to others."""
    if os.name == "posix":
        os.setsid()
        os.nice(niceness)
        _pass_on_niceness(os.getpid())


def _pass_on_niceness(leader: int) -> None:
    """Linux may share the cores out by session, and then a session has a niceness of its own."""
    if sys.platform == "linux" and (niceness := os.nice(0)) > 0:
        with suppress(OSError):
            Path(f"/proc/{leader}/autogroup").write_text(str(niceness))


def kill(process: Process) -> None:
    """With its children, where the system allows: a command may be a script that starts the real agent."""
    with suppress(ProcessLookupError, PermissionError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()


async def end(process: Process) -> None:
    kill(process)
    await process.wait()


def describe_exit(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
