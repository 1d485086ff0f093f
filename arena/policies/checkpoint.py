"""Agents from a researcher's own checkpoints and torch modules."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.player import Agent
from arena.spec import Spec


def load_checkpoint(loader: Callable[..., Any], path: Path, spec: Spec | None) -> Agent:
    """A loader is called with the path, and with the spec too if it has a parameter of that name."""
    wanted = {"spec": spec} if "spec" in inspect.signature(loader).parameters else {}
    loaded = loader(path, **wanted)
    if not callable(loaded):
        raise ArenaError(
            f"the loader returned a {type(loaded).__name__}. It should return a policy, its class, or a torch module."
        )
    return as_agent(loaded, spec) if spec else loaded


def as_agent(agent: Agent, spec: Spec) -> Agent:
    """A torch module becomes an agent that plays a copy of it as it is now. Any other agent is left as it is."""
    torch = sys.modules.get("torch")
    if not (torch and isinstance(agent, torch.nn.Module)):
        return agent
    from arena.policies.module import module_agent

    return module_agent(agent, spec)
