"""Agents from a researcher's own checkpoints, torch modules and Stable-Baselines3 models."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.player import Agent
from arena.policies.device import check_device, device_argument
from arena.policies.files import AgentFiles
from arena.policies.folder import in_library
from arena.policies.reading import files_read, is_own_data
from arena.spec import Spec


def load_checkpoint(
    loader: Callable[..., Any], path: Path, spec: Spec | None, files: AgentFiles, device: str | None = None
) -> Agent:
    """A loader is called with the path, and with the `spec` and the `device` if it has parameters of those names.

    `files` gains the checkpoint, what the loader read beside it, and the sources of the classes that it made.
    """
    wanted = {"spec": spec} if "spec" in inspect.signature(loader).parameters else {}
    with files_read() as read:
        loaded = loader(path, **wanted, **device_argument(loader, device))
    if not is_agent(loaded):
        raise ArenaError(
            f"the loader returned a {type(loaded).__name__}. It should return a policy, its class, or a torch module."
        )
    files.add_checkpoint(path)  # hashed only after loading: a file that is being written must not pass as unchanged
    files.add_data(each for each in read if is_own_data(each, *path.resolve().parents[:3]))
    parts = loaded.modules() if _is_a(loaded, "torch.nn", "Module") else [loaded]  # which a pickle may have named
    sources = {getattr(sys.modules.get(type(part).__module__), "__file__", None) for part in parts}
    files.add(Path(source) for source in sources if source and not in_library(source))
    if device and _is_a(loaded, "torch.nn", "Module"):
        loaded.to(check_device(device))
    return as_agent(loaded, spec) if spec else loaded


def is_agent(thing: object) -> bool:
    return callable(thing) or _is_a(thing, "stable_baselines3.common.base_class", "BaseAlgorithm")


def as_agent(agent: Any, spec: Spec) -> Agent:
    """A module or a model becomes an agent that plays a copy of it as it is now. Any other is left as it is."""
    if _is_a(agent, "stable_baselines3.common.policies", "BasePolicy"):
        raise ArenaError("a Stable-Baselines3 policy alone samples, and lacks its normalization. Give the whole model.")
    if _is_a(agent, "stable_baselines3.common.base_class", "BaseAlgorithm"):
        from arena.policies.sb3 import model_agent

        return model_agent(agent, spec)
    if _is_a(agent, "torch.nn", "Module"):
        from arena.policies.module import module_agent

        return module_agent(agent, spec)
    playable: Agent = agent
    return playable


def _is_a(thing: object, module: str, name: str) -> bool:
    """Without importing a library that the user has not."""
    return module in sys.modules and isinstance(thing, getattr(sys.modules[module], name))
