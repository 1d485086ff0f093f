"""An agent's files, packed on the league's machine and laid out on a node as they lay there."""

import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from arena.errors import ArenaError
from arena.match.watch import Watch
from arena.player import Agent
from arena.policies.folder import in_library, places
from arena.policies.models.runtimes import runtime_for
from arena.policies.reading import files_read, is_own_data
from arena.runner.cluster.trial import Trial
from arena.runner.jobs import ConfinedModel, Contestant, PinnedAgent
from arena.scenarios import Scenario

Files = Mapping[Path, bytes]  # by their absolute paths on the league's machine


class UnfitError(ArenaError):
    """A node lacks something that a seat's agent needs, which is no fault of the agent's."""

    def __init__(self, seat: int, cause: str) -> None:
        super().__init__(seat, cause)
        self.seat, self.cause = seat, cause


class Manifest(NamedTuple):
    agent: Contestant  # with its paths relative to `folder`
    folder: Path  # the league's working directory
    import_roots: tuple[Path, ...] = ()
    trial: Trial | None = None  # of Python code, unless it differs from one to the next even at home


@dataclass(frozen=True)
class PackJob:
    agent: Contestant
    scenario: Scenario

    @property
    def needs_own_process(self) -> bool:
        """Only there is it seen what the user's packages read on import. Checkpoints are too many for that."""
        reference = self.agent.reference if isinstance(self.agent, PinnedAgent) else None
        return bool(reference and reference.is_code and not reference.checkpoint)

    def run(self, watch: Watch) -> tuple[Manifest, Files]:
        agent, folder = self.agent, Path.cwd()
        if isinstance(agent, ConfinedModel):  # a stranger's, which this process must not load
            beside = (each for each in agent.present_file().parent.rglob("*") if each.is_file())
            return Manifest(replace(agent, file=Path(os.path.relpath(agent.file))), folder), _contents(beside)
        assert isinstance(agent, PinnedAgent)
        reference = agent.reference
        packed = PinnedAgent(reference.relative(), agent.version, hashed=False)  # its copy cannot change
        if not reference.is_code:
            agent.load(self.scenario, 0, watch)
            model = reference.model_file  # which `read` joins with any weights beside it
            return Manifest(packed, folder), {model: runtime_for(model).read(model)} if model else {}
        with files_read() as read:
            loaded = agent.checked(self.scenario, 0, watch)
            trial = Trial.of(loaded.agent, self.scenario, watch)
        is_repeatable = trial.agrees_with(Trial.of(agent.load(self.scenario, 0, watch), self.scenario, watch))
        modules = _own_modules()
        roots = _import_roots(modules)
        nearby = [reference.folder.resolve(), *roots, *(file.parent for file in loaded.files)]
        paths = {*loaded.files, *_sources(modules.values()), *(each for each in read if is_own_data(each, *nearby))}
        return Manifest(packed, folder, roots, trial if is_repeatable else None), _contents(paths)


@dataclass(frozen=True)
class LandedAgent:
    """On a node, with its files under `root`."""

    manifest: Manifest
    root: Path
    approval: Path  # a file that is made once it has passed its trial here

    @property
    def version(self) -> str:
        return self.manifest.agent.version

    @property
    def needs_own_process(self) -> bool:
        return self.manifest.agent.needs_own_process

    def load(self, scenario: Scenario, seat: int, watch: Watch) -> Agent:
        os.chdir(self._place(self.manifest.folder))
        roots = (str(self._place(each)) for each in self.manifest.import_roots)
        sys.path[:0] = [each for each in roots if each not in sys.path]
        try:
            if self.manifest.trial and not self.approval.exists():
                trial = Trial.of(self.manifest.agent.load(scenario, seat, watch), scenario, watch)
                if not trial.agrees_with(self.manifest.trial):
                    raise ArenaError(f"{trial}. Does it need a file or a variable that only this machine has?")
                self.approval.touch()
            return self.manifest.agent.load(scenario, seat, watch)
        except ArenaError as error:
            raise UnfitError(seat, str(error)) from None

    def unpack(self, files: Files) -> None:
        """Several processes may do so at once."""
        folders = [self.manifest.folder]
        if isinstance(agent := self.manifest.agent, PinnedAgent):
            folders.append(self.manifest.folder / agent.reference.folder)
        for folder in (*folders, *(path.parent for path in files)):
            self._place(folder).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            with tempfile.NamedTemporaryFile(dir=self.root) as draft, suppress(FileExistsError):
                draft.write(content)
                draft.flush()
                self._place(path).hardlink_to(draft.name)

    def _place(self, path: Path) -> Path:
        return self.root.joinpath("files", *Path(os.path.normpath(path)).parts[1:])


def _contents(paths: Iterable[Path]) -> Files:
    return {path: path.read_bytes() for path in paths}


def _own_modules() -> dict[str, ModuleType]:
    """Those that are the user's, yet are imported as libraries are: from PYTHONPATH, say, or installed -e."""
    modules = {name: each for name, each in sys.modules.copy().items() if isinstance(each, ModuleType)}
    tops = {name for name, each in modules.items() if "." not in name and not all(map(in_library, _places(each)))}
    return {name: each for name, each in modules.items() if name.partition(".")[0] in tops - {"arena", "__main__"}}


def _sources(modules: Iterable[ModuleType]) -> list[Path]:
    return [Path(file) for each in modules if (file := vars(each).get("__file__")) and Path(file).is_file()]


def _import_roots(modules: Mapping[str, ModuleType]) -> tuple[Path, ...]:
    imported = (Path(place).parent for name, each in modules.items() if "." not in name for place in _places(each))
    return tuple(dict.fromkeys([*(Path(each).absolute() for each in sys.path if not in_library(each)), *imported]))


def _places(module: ModuleType) -> list[str]:
    return places(vars(module).get("__spec__"))
