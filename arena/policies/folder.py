"""Keeps one agent's own modules apart from another's. Two teams may well each have a `model.py`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from arena.player import Agent, build
from arena.spec import MatchInfo, Observation


class Folders:
    """While entered, these folders lead the import path. What is imported from them is taken away again on exit."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._folders = folders
        self._entries = [str(folder) for folder in folders]
        self._module_count = 0

    def __enter__(self) -> None:
        sys.path[:0] = self._entries
        sys.modules.update(self.modules)
        self._module_count = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        # sys.modules keeps the order of import, so the new ones are at its end.
        if len(sys.modules) > self._module_count:
            new = dict(list(sys.modules.items())[self._module_count :])
            own = {*self.modules, *(name for name, module in new.items() if "." not in name and self._holds(module))}
            self.modules |= {name: module for name, module in new.items() if name.partition(".")[0] in own}
        for name in self.modules:
            sys.modules.pop(name, None)
        for entry in self._entries:
            if entry in sys.path:
                sys.path.remove(entry)

    def enclose(self, agent: Agent) -> Agent:
        """The same agent, with every call into it made inside these folders."""
        folders = self

        class Enclosed:
            def __init__(self, info: MatchInfo) -> None:
                with folders:
                    self._policy = build(agent, info)

            def __call__(self, observation: Observation) -> object:
                with folders:
                    return self._policy(observation)

        return Enclosed

    def _holds(self, module: ModuleType) -> bool:
        spec = getattr(module, "__spec__", None)
        places = spec and (spec.submodule_search_locations or [spec.origin])
        return any(place and Path(place).parent in self._folders for place in places or ())
