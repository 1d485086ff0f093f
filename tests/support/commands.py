import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
ARENA = [sys.executable, "-m", "arena"]


def arena_cli(*arguments, cwd=None, env=None):
    command = [*ARENA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | (env or {}), check=False)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value
