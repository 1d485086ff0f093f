"""A thread of one match's own."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

Value = TypeVar("Value")


class Strand:
    """A policy is built and called on the same one, since libraries keep modes such as torch's no_grad by thread.

    Unlike an executor's thread, it does not hold up a process that wants to exit.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        threading.Thread(target=self._work, name="arena-match", daemon=True).start()

    async def call(self, function: Callable[[], Value]) -> Value:
        outcome: Future[Value] = Future()
        self._jobs.put((outcome, function))
        return await asyncio.wrap_future(outcome)

    def close(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        for outcome, function in iter(self._jobs.get, None):
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(function())
                except BaseException as error:
                    outcome.set_exception(error)
