"""Arrays for loops over lanes."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE = 64  # bytes


def aligned_zeros(length: int, dtype: DTypeLike) -> NDArray[Any]:
    """Starting on a cache line. In numpy's own, every second vector may straddle two, which costs some 5% of a step."""
    size = length * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return np.ndarray(length, dtype, memory, -memory.ctypes.data % _CACHE_LINE)
