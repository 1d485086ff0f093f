"""From lanes to rows. Done a value at a time, this would cost more than the physics."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from arena.physics.compiler import subroutine
from arena.physics.lanes import LANES

_TILE = 8


@subroutine
def write_rows(columns: NDArray[np.float32], rows: NDArray[np.float32]) -> None:
    """`rows[lane, column] = columns[column, lane]`. `columns` is contiguous and LANES wide, and each row contiguous."""
    (count, width), stride = rows.shape, rows.strides[0] // rows.itemsize
    tiled = count - count % _TILE if width >= _TILE else 0
    for lane in range(0, tiled, _TILE):
        for column in range(0, width, _TILE):
            column = min(column, width - _TILE)  # the last tile overlaps the one before
            _transpose_tile(columns, column * LANES + lane, rows, lane * stride + column, stride)
    for lane in range(tiled, count):
        for column in range(width):
            rows[lane, column] = columns[column, lane]


@intrinsic  # type: ignore[untyped-decorator]
def _transpose_tile(typing: Any, source: Any, start: Any, target: Any, place: Any, stride: Any) -> Any:
    """Eight vectors of eight, as three rounds of swaps between pairs. LLVM does not find this by itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def vector(array: int, offset: int, stride: Any, index: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            position = builder.add(arguments[offset], builder.mul(stride, stride.type(index)))
            return builder.bitcast(builder.gep(data, [position]), ir.VectorType(ir.FloatType(), _TILE).as_pointer())

        lanes, stride = arguments[4].type(LANES), arguments[4]
        tile = [builder.load(vector(0, 1, lanes, index), align=4) for index in range(_TILE)]
        for bit in (1, 2, 4):
            picks = [[i & ~bit | row & bit | (_TILE if i & bit else 0) for i in range(_TILE)] for row in range(_TILE)]
            masks = [ir.VectorType(ir.IntType(32), _TILE)(each) for each in picks]
            tile = [builder.shuffle_vector(tile[row & ~bit], tile[row | bit], masks[row]) for row in range(_TILE)]
        for index, row in enumerate(tile):
            builder.store(row, vector(2, 3, stride, index), align=4)

    return numba.void(source, numba.intp, target, numba.intp, numba.intp), generate
