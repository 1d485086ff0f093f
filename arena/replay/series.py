"""Series: int16 rows stored as each game's change since its last row, which is small and so compresses well."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.lanes import Rows


class Series:
    """One wave's poses, or one seat's actions, coded or decoded a piece at a time and in order.

    Row r of a piece is of the game at `places[r]` in the wave.
    """

    def __init__(self, games: int, width: int) -> None:
        self._latest = np.zeros((games, width), np.int16)

    def encode(self, ticks: Sequence[NDArray[np.int16]], places: Rows) -> bytes:
        """The piece's rows are those of `ticks`, one after another.

        It gathers whole rows and then codes them flat, which vectorises better than a loop like the decoder's.
        """
        games, width = self._latest.shape
        values = np.concatenate([self._latest, *ticks])
        latest_rows, previous_rows = np.arange(games), np.empty_like(places)
        _link(places, latest_rows, previous_rows)
        self._latest = values.take(latest_rows, axis=0)
        planes = np.empty((2, len(places) * width), np.uint8)
        _encode(values[games:].ravel(), values.take(previous_rows, axis=0).ravel(), planes)
        return planes.tobytes()

    def decode(self, data: bytes, places: Rows) -> NDArray[np.int16]:
        """Raises ValueError if the places and the data do not fit the wave."""
        games, width = self._latest.shape
        if places.max(initial=0) >= games:
            raise ValueError("it has a game that is not in its wave")
        values = np.empty((len(places), width), np.int16)
        _decode(np.frombuffer(data, np.uint8).reshape(2, *values.shape), places, self._latest, values)
        return values


@kernel
def _link(places: Rows, latest_rows: Rows, previous_rows: Rows) -> None:
    for row, place in enumerate(places):
        previous_rows[row], latest_rows[place] = latest_rows[place], len(latest_rows) + row


@kernel
def _encode(values: NDArray[np.int16], previous: NDArray[np.int16], planes: NDArray[np.uint8]) -> None:
    for index in range(len(values)):
        change = np.int16(values[index] - previous[index])
        folded = np.uint16((change << 1) ^ (change >> 15))
        planes[0, index], planes[1, index] = np.uint8(folded), np.uint8(folded >> 8)


@kernel
def _decode(planes: NDArray[np.uint8], places: Rows, latest: NDArray[np.int16], values: NDArray[np.int16]) -> None:
    for row, place in enumerate(places):
        for column in range(values.shape[1]):
            folded = np.int32(planes[0, row, column]) | np.int32(planes[1, row, column]) << 8
            latest[place, column] += folded >> 1 ^ -(folded & 1)
            values[row, column] = latest[place, column]
