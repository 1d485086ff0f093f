"""Reading what a task or an actor yields, and telling a lost process from a broken node."""

from collections.abc import AsyncIterator
from typing import Any

from ray.exceptions import RayError, RaySystemError, RayTaskError, RuntimeEnvSetupError

from arena.errors import ArenaError
from arena.runner.host import VoidError

_BROKEN = (RaySystemError, RuntimeEnvSetupError)


async def yielded(generator: Any) -> AsyncIterator[Any]:
    """Raises VoidError if its process or its node is lost."""
    try:
        async for reference in generator:
            yield await reference
    except RayError as error:
        cause = error.cause if isinstance(error, RayTaskError) else error
        is_broken = isinstance(cause, _BROKEN) or getattr(cause, "actor_init_failed", False)
        if isinstance(cause, RayError) and not is_broken:
            raise VoidError(f"its Ray worker or node was lost ({type(cause).__name__})") from None
        raise ArenaError(f"A Ray node failed. Each needs Drone Arena, and the sport, installed.\n{error}") from None
