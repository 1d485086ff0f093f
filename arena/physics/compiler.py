"""Compilation: `@kernel` for what Python calls, and `@inline` or `@subroutine` for what kernels call."""

import hashlib
import inspect
import logging
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.event import Listener, register

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath, which would make the bits depend on the CPU. Without the runtime, kernels cannot allocate, and in
# return arrays are passed to helpers with no reference counting.
OPTIONS = {"error_model": "numpy", "nogil": True, "_nrt": False}
_CALLED_BY_KERNELS = {**OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _Announcer(Listener):  # type: ignore[misc]
    """Says once why nothing is happening. Numba tells it only of what the cache did not have."""

    def __init__(self) -> None:
        self.kernels: set[object] = set()
        self.announced = False

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"] in self.kernels and not self.announced:
            self.announced = True
            log.warning("Compiling for this machine, which takes some seconds the first time.")

    def on_end(self, event: Any) -> None:
        pass


_announcer = _Announcer()
register("numba:compile", _announcer)


def inline(function: Function) -> Function:
    """A helper that is always inlined, so that a loop over lanes which calls it still vectorises."""
    return cast(Function, numba.njit(forceinline=True, **_CALLED_BY_KERNELS)(function))


def macro(function: Function) -> Function:
    """A helper whose body is pasted into its caller. It can return a tuple of records, which a function cannot."""
    return cast(Function, numba.njit(inline="always", **_CALLED_BY_KERNELS)(function))


def subroutine(function: Function) -> Function:
    """A helper for scalar code, which the compiler may leave out of line."""
    return cast(Function, numba.njit(**_CALLED_BY_KERNELS)(function))


def kernel(function: Function) -> Function:
    """An entry point, compiled on its first call and kept on disk wherever the user has a writable cache.

    Numba's own cache misses an edit to a helper in another file and would go on running the old physics, so the
    cache folder is named after a hash of every source that the kernel can depend on.
    """
    compiled = numba.njit(no_cfunc_wrapper=True, **OPTIONS)(function)
    _announcer.kernels.add(compiled)
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    if folder:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


@cache
def _cache_folder(source: Path) -> Path | None:
    """The cache for kernels in `source`, which may use their own folder, the packages above it, and ours."""
    physics = Path(__file__).parent
    above = [folder for folder in source.parents if (folder / "__init__.py").exists()]
    digest = hashlib.sha256()
    for folder in dict.fromkeys([physics, physics.parent, source, *above]):
        for file in sorted(folder.glob("*.py")):
            digest.update(file.read_bytes())
    root = Path(os.environ.get("ARENA_CACHE") or platformdirs.user_cache_dir("drone-arena"))
    folder = root / "kernels" / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
