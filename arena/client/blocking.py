"""Running the client from ordinary code, and hearing Ctrl-C meanwhile."""

import asyncio
import signal
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from arena.player import preserved_randomness

Value = TypeVar("Value")


def run_blocking(work: Coroutine[Any, Any, Value], interrupted: Callable[[], None] | None = None) -> Value:
    """On this thread, or on another if a loop is running here, as in a notebook.

    With `interrupted`, the first Ctrl-C calls that on the loop, and only the second raises KeyboardInterrupt.
    """
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(work)
    task.add_done_callback(lambda task: task.cancelled() or task.exception())  # after Ctrl-C nobody else asks

    def run() -> Value:
        with preserved_randomness(), runner:
            return loop.run_until_complete(task)

    with _first_interrupt(loop, interrupted):
        return _outside_any_loop(run, task)


def iterate_blocking(values: AsyncGenerator[Value, None]) -> Generator[Value, None, None]:
    """Their loop runs only while one is being waited for, so nothing is read ahead. None ends them."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()

    async def advance() -> Value | None:
        return await anext(values, None)

    def close() -> None:
        with runner:
            task.cancel()
            loop.run_until_complete(asyncio.gather(task, return_exceptions=True))
            loop.run_until_complete(values.aclose())

    task = loop.create_task(advance())
    try:
        while (value := _outside_any_loop(partial(loop.run_until_complete, task), task)) is not None:
            yield value
            task = loop.create_task(advance())
    finally:
        _outside_any_loop(close, task)


def _outside_any_loop(run: Callable[[], Value], task: asyncio.Task[Any]) -> Value:
    """`run` runs the task's loop."""
    if not _loop_is_running():
        return run()
    with ThreadPoolExecutor(1, "arena") as thread:
        outcome = thread.submit(run)
        try:
            while not wait([outcome], timeout=0.1).done:  # a wait with no timeout may not hear Ctrl-C
                pass
        except KeyboardInterrupt:
            task.get_loop().call_soon_threadsafe(task.cancel)
            raise
        return outcome.result()


@contextmanager
def _first_interrupt(loop: asyncio.AbstractEventLoop, interrupted: Callable[[], None] | None) -> Iterator[None]:
    """Only a signal that would raise KeyboardInterrupt is taken over. A program's own handlers stay."""
    if interrupted is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    taken = [each for each in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(each) is signal.default_int_handler]

    def restore() -> None:
        for each in taken:
            signal.signal(each, signal.default_int_handler)

    def handle(*_: object) -> None:
        restore()
        if not loop.is_closed():
            loop.call_soon_threadsafe(interrupted)

    for each in taken:
        signal.signal(each, handle)
    try:
        yield
    finally:
        restore()


def _loop_is_running() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False
