"""Visiting the few lanes that a vector loop has flagged. Testing each in turn would cost a missed branch for each."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from arena.physics.compiler import inline
from arena.physics.lanes import LANES


@inline
def flagged_lanes(flags: NDArray[np.int32], lanes: int) -> int:
    """A bit for each of the first `lanes`, from 1 to LANES, whose flag is not zero. `flags` is a field of a block."""
    return np.int64(_bits(flags[:]) & (np.uint64(-1) >> np.uint64(LANES - lanes)))  # type: ignore[return-value]


@inline
def next_lane(flagged: int) -> tuple[int, int]:
    """The lowest of these lanes, and the rest."""
    return trailing_zeros(flagged), flagged & (flagged - 1)


@intrinsic  # type: ignore[untyped-decorator]
def _bits(typing: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = ir.VectorType(ir.IntType(32), LANES)
        data = context.make_array(flags)(context, builder, arguments[0]).data
        values = builder.load(builder.bitcast(data, row.as_pointer()), align=4)
        return builder.bitcast(builder.icmp_signed("!=", values, row(None)), ir.IntType(LANES))

    return numba.uint64(flags), generate
