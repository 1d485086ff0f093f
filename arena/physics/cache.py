"""Compiled kernels on disk, shared by every process of this user's."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

from arena.physics.cache_root import cache_root

log = logging.getLogger(__name__)


def keep_on_disk(dispatcher: Any) -> None:
    kept = dispatcher._cache = _KernelCache(dispatcher.py_func)
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: object) -> object:
        with global_compiler_lock, kept.turn:
            return load_or_compile(signature)

    dispatcher.compile = compile_in_turn


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Of several processes that miss a kernel, one compiles it. It holds a lock until `turn` is left."""

    def __init__(self, function: Callable[..., Any]) -> None:
        folder = _folder_for(Path(inspect.getfile(function)).parent)
        self.turn, self._lock_file = ExitStack(), folder / f"{function.__module__}.{function.__name__}.lock"
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = usual

    def load_overload(self, signature: object, context: object) -> object:
        """Numba's own first loads all of its compiler, and SciPy, which is half of a warm start."""
        if found := self._load_overload(signature, context):
            return found
        from filelock import FileLock  # slow to import

        self.turn.enter_context(FileLock(self._lock_file))
        if not (found := self._load_overload(signature, context)):
            _announce()
        return found


@cache
def _announce() -> None:
    log.warning("Compiling for this machine, which takes some seconds the first time.")


@cache
def _folder_for(source: Path) -> Path:
    """For kernels in `source`, which may use their own folder, the packages above it, and ours.

    Numba's own cache misses an edit to a helper in another file and would go on running the old physics, so the
    folder is named after a hash of all those sources.
    """
    physics = Path(__file__).parent
    above = [folder for folder in source.parents if (folder / "__init__.py").exists()]
    digest = hashlib.sha256()
    for folder in dict.fromkeys([physics, physics.parent, source, *above]):
        for file in sorted(folder.glob("*.py")):
            digest.update(file.read_bytes())
    return cache_root() / "kernels" / digest.hexdigest()[:16]
