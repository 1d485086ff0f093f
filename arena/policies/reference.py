"""An agent's name, and loading what it names. Each kind's loader is imported when it is needed, for a quick start."""

import importlib
import importlib.util
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from arena.errors import ArenaError, agent_traceback, suggest
from arena.player import Agent, preserved_randomness, seed_globals
from arena.policies.device import told_of_device
from arena.policies.files import AgentFiles
from arena.policies.folder import Folders
from arena.policies.models.runtimes import SUFFIXES

if TYPE_CHECKING:
    from arena.scenarios import Scenario

_FORMS = "Name an agent as house:NAME, file.py:attr, package.module:attr, model.pt2 or model.onnx."
_CHECKPOINTS = (".ckpt", ".pt", ".pth", ".safetensors", ".zip")


class LoadedAgent(NamedTuple):
    agent: Agent
    version: str  # a house agent's number, or a hash of the agent's own files
    files: frozenset[Path] = frozenset()  # those of Python code, with its data


@dataclass(frozen=True)
class AgentReference:
    """Making one checks only its form. Loading one runs its code, with all the rights of this process."""

    text: str
    folder: Path = field(default_factory=Path.cwd)  # what a file's path is relative to
    checkpoint: Path | None = None  # with this, `text` names a loader, which makes the agent from this file or folder
    device: str | None = None  # torch's name for where a .pt2 file plays, and for a `device` parameter of the agent's

    def __str__(self) -> str:
        return f"{self.checkpoint} with {self.text}" if self.checkpoint else self.text

    def __post_init__(self) -> None:
        if self.text.endswith(".py"):
            raise ArenaError(f"'{self.text}' does not say what in that file plays. Write {self.text}:policy, say.")
        if self.text.endswith(_CHECKPOINTS):
            raise ArenaError(
                f"'{self.text}' is a checkpoint, not an agent. Export its model as a .pt2 or .onnx file,"
                " with arena.policies.export.export_model or arena.envs.sb3.export."
            )
        if not self._is_model and not (self._source and self._attribute.isidentifier()):
            raise ArenaError(f"'{self.text}' is not an agent. {_FORMS}")

    def load(self, scenario: "Scenario | None" = None) -> LoadedAgent:
        """Runs an agent's own files afresh, so two seats share no state."""
        if model := self.model_file:
            return self._load_model(model, scenario)
        if self._source == "house":
            from arena.policies.house import load_house  # a competitor's process has no need of the sports

            return LoadedAgent(*load_house(self._attribute, scenario))

        file = self._find_file(self._source).resolve() if self._source.endswith(".py") else None
        roots = [file.parent] if file else [self.folder.resolve(), Path.cwd()]
        folders, files = Folders(roots), AgentFiles(roots)
        path = Path(*self._source.split("."))
        files.add([file] if file else [root / f"{path}{end}" for root in roots for end in (".py", "/__init__.py")])
        try:
            with folders:
                module = self._run(file, uses_torch="torch" in files.imported)
        except (Exception, SystemExit) as error:
            raise ArenaError(f"Cannot load {self.text}:{self._explain(error)}") from None
        agent = self._find_in(module)
        if self.checkpoint:
            from arena.policies.checkpoint import load_checkpoint

            try:
                with folders, preserved_randomness():
                    seed_globals(np.random.MT19937(0), 0)
                    spec = scenario.spec if scenario else None
                    agent = load_checkpoint(agent, self.checkpoint, spec, files, self.device)
            except (Exception, SystemExit) as error:
                cause = f" {error}" if isinstance(error, ArenaError) else f"\n{agent_traceback(error)}"
                raise ArenaError(f"Cannot load {self}:{cause}") from None
        agent = told_of_device(agent, self.device)
        loaded = (getattr(each, "__file__", None) for each in (module, *folders.modules.values()))
        files.add(map(Path, filter(None, loaded)))
        return LoadedAgent(folders.enclose(agent), files.version(), files.all)

    def relative(self) -> "AgentReference":
        """With every path relative to the working directory, so that it names the same agent in a copy of its files."""
        text, folder = self.text, self.folder.resolve()
        if model := self.model_file:
            text = os.path.relpath(model, folder)
        elif self._source.endswith(".py"):
            text = f"{os.path.relpath(self._find_file(self._source).resolve(), folder)}:{self._attribute}"
        checkpoint = self.checkpoint and Path(os.path.relpath(self.checkpoint))
        return replace(self, text=text, folder=Path(os.path.relpath(folder)), checkpoint=checkpoint)

    @property
    def is_code(self) -> bool:
        """And so neither a house agent nor a model."""
        return not self._is_model and self._source != "house"

    @property
    def model_file(self) -> Path | None:
        return Path(os.path.abspath(self._find_file(self.text))) if self._is_model else None  # noqa: PTH100

    def _load_model(self, file: Path, scenario: "Scenario | None") -> LoadedAgent:
        from arena.policies.models.file import load_model

        try:
            return LoadedAgent(*load_model(file, scenario.spec if scenario else None, self.device))
        except ArenaError as error:
            raise ArenaError(f"Cannot load {self.text}: {error}") from None

    def _find_file(self, path: str) -> Path:
        file = self.folder / Path(path).expanduser()
        if not file.is_file():
            raise ArenaError(f"Cannot load {self.text}: there is no file {str(file.resolve())!r}.")
        return file

    def _run(self, file: Path | None, *, uses_torch: bool) -> ModuleType:
        """With a fixed seed, so that a network made on import is the same network in every process."""
        if uses_torch:
            with suppress(ImportError):
                importlib.import_module("torch")  # or it could not be seeded before its first use
        with preserved_randomness():
            seed_globals(np.random.MT19937(0), 0)
            return _run_file(file) if file else importlib.import_module(self._source)

    @property
    def _is_model(self) -> bool:
        return Path(self.text).suffix in SUFFIXES

    @property
    def _source(self) -> str:
        return self.text.rpartition(":")[0]

    @property
    def _attribute(self) -> str:
        return self.text.rpartition(":")[2]

    def _find_in(self, module: ModuleType) -> Agent:
        if not hasattr(module, self._attribute):
            names = [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
            hint = suggest(self._attribute, names) if names else "It defines no function or class."
            raise ArenaError(f"Cannot load {self.text}: {self._source} has no '{self._attribute}'. {hint}")
        agent: Agent = getattr(module, self._attribute)
        if not callable(agent):
            raise ArenaError(f"Cannot load {self.text}: its type is {type(agent).__name__}, not a function or a class.")
        return agent

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, ModuleNotFoundError) and f"{self._source}.".startswith(f"{error.name}."):
            return f" there is no module '{error.name}'. {_FORMS}"
        relative = isinstance(error, ImportError) and "relative import" in str(error)
        hint = "\nName a module of a package as package.module:attr." if relative else ""
        return f"\n{agent_traceback(error)}{hint}"


def load_agent(agent: str | Agent, scenario: "Scenario", device: str | None = None) -> LoadedAgent:
    """From its name, or as it is, with no version."""
    if isinstance(agent, str):
        return AgentReference(agent, device=device).load(scenario)
    return LoadedAgent(told_of_device(agent, device), "")


def _run_file(file: Path) -> ModuleType:
    name = file.stem if file.stem not in sys.modules else f"{file.stem}_agent"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # From the source: cached bytecode misses an edit that keeps the size and is made within the same second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
