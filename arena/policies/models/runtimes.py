"""Which runtime a file's suffix calls for."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from arena.errors import ArenaError
from arena.policies.models.session import FileSession, needs_extra

if TYPE_CHECKING:
    from torch.export import ExportedProgram

_EXTRAS = {".pt2": "torch", ".onnx": "onnx"}
SUFFIXES = tuple(_EXTRAS)


class Runtime(Protocol):
    """What the module named after each suffix provides."""

    read: Callable[[Path], bytes]
    write: Callable[["ExportedProgram", str], bytes]  # given a layout to keep in the file
    Session: Callable[..., FileSession]  # given what `read` or `write` returned, a seed, and perhaps a device


def runtime_for(path: Path) -> Runtime:
    if path.suffix not in SUFFIXES:
        raise ArenaError(f"a model's file name ends in {' or '.join(SUFFIXES)}.")
    with needs_extra(_EXTRAS[path.suffix]):
        return importlib.import_module(path.suffix, __package__)
