"""The memory layout of a batch of games.

Games lie in blocks of 64 lanes, and each value of the state is stored for all of a block's lanes in a row, so that a
loop over lanes compiles to vector instructions. Every value is four bytes wide, which lets the code here copy and
hash a game without knowing its sport.
"""

from functools import cache
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.physics.compiler import inline, kernel
from arena.physics.memory import aligned_zeros
from arena.physics.vector import ZERO, Vec3, Vec4, f32

LANES = 64
_VECTOR_WIDTH = 8
_GAP = -1

Block: TypeAlias = Any  # inside a kernel, one record of a `laned` dtype
Rows: TypeAlias = NDArray[np.intp]


@cache
def laned(record: np.dtype[np.void]) -> np.dtype[np.void]:
    """The dtype of a block: one game's `record` with a last axis of lanes added to every field."""
    fields = []
    for name in record.names or ():
        base, shape = record[name].base, record[name].shape
        fields.append((name, laned(base), shape) if base.names else (name, base, (*shape, LANES)))
    return np.dtype(fields, align=True)


class Lanes:
    """Room for `capacity` games, each one `record`."""

    def __init__(self, record: np.dtype[np.void], capacity: int) -> None:
        _check_words(record, "state")
        self.record = record
        # A field of a single block would count as contiguous, for which every kernel would be compiled again.
        self.blocks = aligned_zeros(max(2, -(-capacity // LANES)), laned(record))
        self._words = self.blocks.view(np.uint32).reshape(len(self.blocks), -1, LANES)

    # Rows are not checked.

    def read(self, rows: Rows) -> NDArray[np.void]:
        words = np.empty((len(rows), self._words.shape[1]), np.uint32)
        _gather(self._words, rows, words)
        return np.frombuffer(words, self.record)  # numpy would visit each field to make or view an array of records

    def write(self, rows: Rows, records: NDArray[np.void]) -> None:
        _scatter(self._words, rows, self._as_words(np.require(records, self.record, ("C", "W"))))

    def clear(self, rows: Rows) -> None:
        _scatter(self._words, rows, np.zeros((len(rows), self._words.shape[1]), np.uint32))

    def drop(self, rows: Rows, count: int) -> Rows:
        """Fill these rows from the end of the first `count`. Returns the old row of each game that is left."""
        order = np.arange(count)
        return order[: _fill_gaps(self._words, rows, order)]

    def checksums(self, count: int) -> NDArray[np.uint32]:
        """A hash of each of the first `count` games, which any one changed value changes."""
        sums = np.zeros(count, np.uint32)
        _hash(self._words, sums)
        return sums

    def are_finite(self, records: NDArray[np.void]) -> bool:
        values = self._as_words(np.ascontiguousarray(records)).view(np.float32)
        return bool(np.isfinite(values[:, _float_words(self.record)]).all())

    def _as_words(self, records: NDArray[np.void]) -> NDArray[np.uint32]:
        return records.view(np.uint32).reshape(len(records), self._words.shape[1])


@cache
def _check_words(record: np.dtype[Any], name: str) -> None:
    """Another package's sport chooses its own record, and numpy's complaints would not name the field."""
    if not record.names:
        raise ArenaError(f"A game's {name} should be a numpy record with named fields, not {record}.")
    for field in record.names:
        base = record[field].base
        if base.names:
            _check_words(base, f"{name}['{field}']")
        elif base not in (np.float32, np.int32, np.uint32):
            raise ArenaError(f"A game's {name}['{field}'] is {base}. Make every field float32, int32 or uint32.")
    if record.itemsize != sum(record[field].itemsize for field in record.names):
        raise ArenaError(f"A game's {name} has padding. Its fields must follow one another.")


@cache
def _float_words(record: np.dtype[Any]) -> NDArray[np.bool_]:
    """Which of a record's four-byte values are floats."""
    if record.subdtype:
        return np.tile(_float_words(record.base), prod(record.shape))
    if record.names:
        return np.concatenate([_float_words(record[name]) for name in record.names])
    return np.array([record.kind == "f"])


@kernel
def _gather(words: NDArray[np.uint32], rows: Rows, out: NDArray[np.uint32]) -> None:
    for index, row in enumerate(rows):
        game = words[row // LANES, :, row % LANES]
        for word in range(len(game)):
            out[index, word] = game[word]


@kernel
def _scatter(words: NDArray[np.uint32], rows: Rows, values: NDArray[np.uint32]) -> None:
    for index, row in enumerate(rows):
        game = words[row // LANES, :, row % LANES]
        for word in range(len(game)):
            game[word] = values[index, word]


@kernel
def _fill_gaps(words: NDArray[np.uint32], gaps: Rows, order: Rows) -> int:
    """Returns how many games are left."""
    left = len(order)
    for gap in gaps:
        left -= order[gap] != _GAP  # a row may be named twice
        order[gap] = _GAP
    filler = left
    for row in range(left):
        if order[row] == _GAP:
            while order[filler] == _GAP:
                filler += 1
            for word in range(words.shape[1]):
                words[row // LANES, word, row % LANES] = words[filler // LANES, word, filler % LANES]
            order[row], filler = filler, filler + 1
    return left


@kernel
def _hash(words: NDArray[np.uint32], sums: NDArray[np.uint32]) -> None:
    for block in range(blocks_for(len(sums))):
        own = sums[block * LANES : (block + 1) * LANES]
        for word in range(words.shape[1]):
            for lane in range(len(own)):
                mixed = np.uint32((own[lane] ^ words[block, word, lane]) * np.uint32(0x9E3779B1))
                own[lane] = mixed ^ (mixed >> np.uint32(15))


@inline
def blocks_for(count: int) -> int:
    return (count + LANES - 1) // LANES


@inline
def live_lanes(count: int, block: int) -> int:
    return min(LANES, count - block * LANES)


@inline
def padded(lanes: int) -> int:
    """Rounded up to whole vectors: computing a few dead lanes is cheaper than leaving them out."""
    return (lanes + _VECTOR_WIDTH - 1) // _VECTOR_WIDTH * _VECTOR_WIDTH


@inline
def unmasked(value: f32) -> f32:
    """Store this where the new `value` may be the old one: LLVM would make a masked store, at which AMD CPUs crawl."""
    return value + ZERO


@inline
def get3(field: NDArray[np.float32], lane: int) -> Vec3:
    return Vec3(field[0, lane], field[1, lane], field[2, lane])


@inline
def get4(field: NDArray[np.float32], lane: int) -> Vec4:
    return Vec4(field[0, lane], field[1, lane], field[2, lane], field[3, lane])


@inline
def set3(field: NDArray[np.float32], lane: int, value: Vec3) -> None:
    field[0, lane], field[1, lane], field[2, lane] = value


@inline
def set4(field: NDArray[np.float32], lane: int, value: Vec4) -> None:
    field[0, lane], field[1, lane], field[2, lane], field[3, lane] = value
