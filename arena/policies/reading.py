"""The files that an agent's code opens, found by watching it run."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from arena.policies.folder import in_library

_watchers: ContextVar[tuple[set[Path], ...]] = ContextVar("watchers", default=())


@contextmanager
def files_read() -> Iterator[set[Path]]:
    _watch_opens()
    read = set[Path]()
    token = _watchers.set((*_watchers.get(), read))
    try:
        yield read
    finally:
        _watchers.reset(token)


def is_own_data(file: Path, *folders: Path) -> bool:
    """In the project or these folders. Libraries read caches and settings of their own, on first use only."""
    names = Path(os.path.normpath(file)), file.resolve()  # it may be linked into the project, or opened by a link
    roots = [root for root in (Path.cwd(), *folders) if root != root.parent]
    inside = [name.relative_to(root).parts for name in names for root in roots if name.is_relative_to(root)]
    is_visible = any(not any(part.startswith(".") for part in parts if part != ".hydra") for parts in inside)
    return is_visible and file.suffix not in (".py", ".pyc") and file.is_file() and not in_library(file)


@cache
def _watch_opens() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            file, _, flags = arguments
            for read in _watchers.get():
                if not isinstance(file, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                    read.add(Path(os.fsdecode(file)).absolute())

    sys.addaudithook(hook)
