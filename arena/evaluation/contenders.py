"""From what a researcher lists (names, globs, functions, modules) to named contenders."""

import copy
import glob
import hashlib
import os
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from arena.errors import ArenaError
from arena.league.database import FILE_NAME
from arena.player import Agent
from arena.policies import AgentReference
from arena.policies.checkpoint import as_agent, is_agent, load_checkpoint
from arena.policies.device import told_of_device
from arena.policies.files import AgentFiles
from arena.policies.models.runtimes import SUFFIXES
from arena.scenarios import Scenario
from arena.spec import Spec

Listed: TypeAlias = str | os.PathLike[str] | Agent
Agents: TypeAlias = Listed | Iterable[Listed] | Mapping[str, Listed]
Loader: TypeAlias = str | Callable[..., Any] | None

MAX_CONTENDERS = 2000
_ATTRIBUTE = re.compile(r":[^\W\d]\w*$")


@dataclass(frozen=True)
class Contender:
    name: str
    source: AgentReference | Agent
    version: str | None = None  # of an object. A reference's is a hash of its files.
    path: Path | None = None  # that it is named after

    @property
    def is_live(self) -> bool:
        """An object of this process, which a worker cannot load."""
        return not isinstance(self.source, AgentReference)


def gather(agents: Agents, spec: Spec, loader: Loader = None, device: str | None = None) -> list[Contender]:
    """In the order given, with the files of a glob in natural order. Those from files are not yet named."""
    if isinstance(agents, Mapping):
        return [
            replace(_only(_expand(listed, spec, loader, device), name), name=str(name), path=None)
            for name, listed in agents.items()
        ]
    single = isinstance(agents, str | os.PathLike) or is_agent(agents) or not isinstance(agents, Iterable)
    return [each for listed in ([agents] if single else agents) for each in _expand(listed, spec, loader, device)]  # type: ignore[union-attr]


def named(contenders: Iterable[Contender]) -> list[Contender]:
    """Each once. Files are named by the shortest end of their paths, the same length for all, that tells them apart."""
    unique = list({identity(each): each for each in contenders}.values())
    if len(unique) > MAX_CONTENDERS:
        raise ArenaError(f"There are {len(unique):,} agents, and an evaluation takes at most {MAX_CONTENDERS:,}.")
    paths = {each.path for each in unique if each.path}
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    result = [replace(each, name=_file_name(each, depth)) if each.path else each for each in unique]
    for name, count in Counter(each.name for each in result).items():
        if count > 1:
            raise ArenaError(f"{count} agents are called '{name}'. Pass a dictionary, with a name for each.")
        if not name.strip() or not name.isprintable():
            raise ArenaError(f"An agent's name must be printable and not blank, unlike {name!r}.")
    return result


def version_of(reference: AgentReference, files_version: str) -> str:
    """Two functions of one file have the same files, and so do two house agents."""
    role = _ATTRIBUTE.search(reference.text)
    return hashlib.sha256(f"{role and role[0]} {files_version}".encode()).hexdigest()[:10]


def frozen(contender: Contender, listed: object, scenario: Scenario) -> Contender:
    """As it is now, whatever becomes of its files or of the object that was `listed`. A closure cannot be copied."""
    source = contender.source
    if isinstance(source, AgentReference):
        agent, version, _ = source.load(scenario)
        return replace(contender, source=agent, version=version_of(source, version))
    try:
        return replace(contender, source=copy.deepcopy(source)) if source is listed else contender
    except Exception as error:
        raise ArenaError(f"Cannot keep a copy of the {contender.name}: {error}. Add its network instead.") from None


def _expand(listed: object, spec: Spec, loader: Loader, device: str | None) -> list[Contender]:
    if is_agent(listed):
        name = getattr(listed, "__name__", type(listed).__name__)
        try:
            return [Contender(name, as_agent(told_of_device(listed, device), spec), _fresh_version())]
        except ArenaError as error:
            raise ArenaError(f"Cannot play the {name}: {error}") from None
    if not isinstance(listed, str | os.PathLike):
        raise ArenaError(f"An agent is a name, a path, a function, a class or a torch module, not {listed!r:.80}.")
    text = os.fspath(listed)
    attribute = match[0] if (match := _ATTRIBUTE.search(text)) and not Path(text).exists() else ""
    if attribute and not text.removesuffix(attribute).endswith(".py"):
        return [Contender(text, AgentReference(text, device=device))]
    paths = _matching(text.removesuffix(attribute))
    return [_from_file(path, attribute, loader, spec, device) for path in paths]


def _fresh_version() -> str:
    """Nothing shows whether an object acts as it did last time, so it never inherits results unasked."""
    return f"run-{secrets.token_hex(4)}"


def _matching(pattern: str) -> list[Path]:
    pattern = os.path.expanduser(pattern)  # noqa: PTH111  # as text, since it may be a glob
    found = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    found = [path for path in found if not _is_an_evaluation(Path(path))]  # as 'runs/*' would match on a second run
    if not found:
        hint = f" A house agent is named house:{pattern}." if pattern.isidentifier() else ""
        raise ArenaError(f"No file matches '{pattern}'.{hint}")
    found.sort(key=lambda path: [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path)])
    return [Path(os.path.abspath(path)) for path in found]  # noqa: PTH100  # a link keeps its own name


def _is_an_evaluation(path: Path) -> bool:
    return any(path.glob(FILE_NAME)) or any(path.glob(f"tasks/*/{FILE_NAME}"))


def _from_file(path: Path, attribute: str, loader: Loader, spec: Spec, device: str | None) -> Contender:
    if attribute or path.suffix in (*SUFFIXES, ".py"):
        return Contender(path.name, AgentReference(f"{path}{attribute}", device=device), path=path)
    if callable(loader):
        agent = load_checkpoint(loader, path, spec, AgentFiles([]), device)
        return Contender(path.name, agent, _fresh_version(), path)
    if loader is None:
        raise ArenaError(
            f"{path} is not an agent by itself. Name a function that makes one from a checkpoint's path, as in"
            " --loader policy.py:load, or export it as a .pt2 or .onnx file."
        )
    if loader.startswith("house:") or not _ATTRIBUTE.search(loader):
        raise ArenaError(f"A loader is named as file.py:function or package.module:function, not as '{loader}'.")
    return Contender(path.name, AgentReference(loader, checkpoint=path, device=device), path=path)


def _only(contenders: list[Contender], name: object) -> Contender:
    if len(contenders) > 1:
        raise ArenaError(f"The one name {name!r} is given to {len(contenders)} files. List a glob without a name.")
    return contenders[0]


def identity(contender: Contender) -> object:
    if contender.is_live:
        return contender.path or (contender.name, contender.version)
    return contender.source if contender.path else (contender.name, contender.source)


def _file_name(contender: Contender, depth: int) -> str:
    assert contender.path is not None
    source = contender.source
    attribute = _ATTRIBUTE.search(source.text) if isinstance(source, AgentReference) and not source.checkpoint else None
    return Path(*contender.path.parts[-depth:]).as_posix() + (attribute[0] if attribute else "")
