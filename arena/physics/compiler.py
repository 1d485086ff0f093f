"""Compilation: `@kernel` for what Python calls, and `@inline` or `@subroutine` for what kernels call."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from arena.physics.cache import keep_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath, which would make the bits depend on the CPU. Without the runtime, kernels cannot allocate, and in
# return arrays are passed to helpers with no reference counting.
OPTIONS = {"error_model": "numpy", "nogil": True, "_nrt": False}
_CALLED_BY_KERNELS = {**OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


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
    """An entry point, compiled on its first call and then kept on disk."""
    compiled = numba.njit(no_cfunc_wrapper=True, **OPTIONS)(function)
    keep_on_disk(compiled)
    return cast(Function, compiled)
