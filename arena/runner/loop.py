"""Running a coroutine from ordinary code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Value = TypeVar("Value")


def run_to_end(work: Coroutine[None, None, Value]) -> Value:
    """Like `asyncio.run`, but on a thread, so that it also works in a notebook, whose own loop is running."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(work)

    def run() -> Value:
        with runner:
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1, "arena") as thread:
        try:
            outcome = thread.submit(run)
            while not wait([outcome], timeout=0.1).done:  # a wait with no timeout may not hear Ctrl-C
                pass
            return outcome.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)  # leaving the block waits for it to tidy up
            raise
