"""Keeps one agent's own modules apart from another's, and from the caller's. Each may well have a `model.py`."""

import pkgutil
import site
import sys
import sysconfig
from collections.abc import Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import NoReturn, Self

from arena.errors import ArenaError
from arena.player import Agent, build
from arena.spec import MatchInfo, Observation

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


class Folders:
    """While entered, these folders lead the import path, with any that the agent's code adds to it.

    What is imported from them is taken away on exit and put back on entry. Libraries stay shared.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._entries = [str(folder) for folder in folders]
        found = {module.name for module in pkgutil.iter_modules(self._entries)} - {"arena", "__main__"}
        rivals = {name for name in found & sys.modules.keys() if not _is_library(sys.modules[name])}
        self._hidden = {name: module for name, module in sys.modules.items() if name.partition(".")[0] in rivals}
        self._path: list[str] = []
        self._module_count = 0

    def __enter__(self) -> None:
        self._path, sys.path = sys.path, self._entries + sys.path
        for name in self._hidden:
            sys.modules.pop(name, None)
        sys.modules.update(self.modules)
        self._module_count = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        if len(sys.path) > len(self._entries) + len(self._path):
            for entry in sys.path:
                if entry not in self._entries + self._path:
                    (self._path if in_library(entry) else self._entries).append(entry)
        if len(sys.modules) > self._module_count:
            new = dict(list(sys.modules.items())[self._module_count :])  # it keeps the order of import
            own = {*self.modules, *(name for name, module in new.items() if "." not in name and self._holds(module))}
            self.modules |= {name: module for name, module in new.items() if name.partition(".")[0] in own}
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        sys.path = self._path

    def __deepcopy__(self, memo: object) -> Self:
        """Like the modules that it holds, it is shared by copies of an agent."""
        return self

    def __reduce__(self) -> NoReturn:
        raise ArenaError(
            "An agent that is named as file.py:attr or module:attr cannot be pickled once it has played: it runs in"
            " modules of its own, and whatever it keeps in them would be lost. Import it, and pass the function or the"
            " class itself."
        )

    def enclose(self, agent: Agent) -> Agent:
        """The same agent, with every call into it made inside these folders."""
        return partial(_Enclosed, self, agent)

    def _holds(self, module: ModuleType) -> bool:
        folders = {Path(entry).resolve() for entry in self._entries}
        return any(Path(place).parent.resolve() in folders for place in places(getattr(module, "__spec__", None)))


class _Enclosed:
    def __init__(self, folders: Folders, agent: Agent, info: MatchInfo) -> None:
        self._folders = folders
        with folders:
            self._policy = build(agent, info)

    def __call__(self, observation: Observation) -> object:
        with self._folders:
            return self._policy(observation)


def places(spec: ModuleSpec | None) -> list[str]:
    """A module's file, or a package's folders."""
    if spec is None:
        return []
    return list(spec.submodule_search_locations or ([spec.origin] if spec.has_location and spec.origin else []))


def _is_library(module: ModuleType) -> bool:
    return all(map(in_library, places(getattr(module, "__spec__", None))))


def in_library(path: str | Path) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in _LIBRARY_FOLDERS)
