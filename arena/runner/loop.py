"""Running coroutines: from ordinary code, and a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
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


async def each_of(items: Sequence[Item], work: Callable[[Item], Awaitable[Value]], at_once: int) -> list[Value]:
    """The results in order, or the error of the earliest item that has one."""
    results: list[Value] = []
    for first in range(0, len(items), at_once):
        for result in await asyncio.gather(*map(work, items[first : first + at_once]), return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            results.append(result)
    return results
