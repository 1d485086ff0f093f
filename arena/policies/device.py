"""Where torch agents play."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from arena.errors import ArenaError
from arena.policies.models.session import explained, needs_extra


def check_device(device: str) -> str:
    """Raises ArenaError unless torch can compute there, and bring the result back."""
    try:
        with needs_extra("torch"):
            import torch
        with explained("torch cannot use it here. Name one such as cpu, cuda, cuda:1 or mps."):
            torch.zeros(1, device=device).cpu()
    except ArenaError as error:
        raise ArenaError(f"Cannot play on the device '{device}': {error}") from None
    return device


def device_argument(function: Callable[..., Any], device: str | None) -> dict[str, str]:
    """The keyword to call it with, if it has a `device` parameter."""
    return {"device": check_device(device)} if device and "device" in inspect.signature(function).parameters else {}


def told_of_device(agent: Any, device: str | None) -> Any:
    """A policy's class with its `device` filled in. Any other agent is left as it is."""
    return partial(agent, **told) if isinstance(agent, type) and (told := device_argument(agent, device)) else agent
