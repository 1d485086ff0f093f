"""Series: int16 rows stored as each game's change since its last row, which is small and so compresses well."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.lanes import Rows


class SeriesEncoder:
    """Codes one wave's poses, or one seat's actions, tick by tick. It holds `capacity` rows between two `take`s."""

    def __init__(self, games: int, width: int, capacity: int) -> None:
        self._previous = np.zeros((games, width), np.int16)
        self._planes, self._length = np.empty((2, capacity * width), np.uint8), 0

    def add(self, values: NDArray[np.int16], old_rows: Rows | None) -> None:
        """`old_rows` has each game's row in the last values, if any has moved. `values` must not change afterwards."""
        previous = self._previous if old_rows is None else self._previous.take(old_rows, axis=0)
        if values.size != previous.size or self._length + values.size > self._planes.shape[1]:
            raise ValueError("these rows do not fit the series")
        _encode(values.ravel(), previous.ravel(), self._planes, self._length)
        self._previous, self._length = values, self._length + values.size

    def take(self) -> bytes:
        length, self._length = self._length, 0
        return b"".join([plane[:length].data for plane in self._planes])


class SeriesDecoder:
    """Takes a wave's pieces in order."""

    def __init__(self, games: int, width: int) -> None:
        self._latest = np.zeros((games, width), np.int16)

    def decode(self, data: bytes, places: NDArray[np.intp]) -> NDArray[np.int16]:
        """Row r is of the game at `places[r]` in the wave. Raises ValueError if they and the data do not fit it."""
        games, width = self._latest.shape
        if places.max(initial=0) >= games:
            raise ValueError("it has a game that is not in its wave")
        values = np.empty((len(places), width), np.int16)
        _decode(np.frombuffer(data, np.uint8).reshape(2, *values.shape), places, self._latest, values)
        return values


@kernel
def _encode(values: NDArray[np.int16], previous: NDArray[np.int16], planes: NDArray[np.uint8], first: int) -> None:
    low, high = planes[0, first:], planes[1, first:]
    for index in range(len(values)):
        change = np.int16(values[index] - previous[index])
        folded = np.uint16((change << 1) ^ (change >> 15))
        low[index], high[index] = np.uint8(folded), np.uint8(folded >> 8)


@kernel
def _decode(
    planes: NDArray[np.uint8], places: NDArray[np.intp], latest: NDArray[np.int16], values: NDArray[np.int16]
) -> None:
    for row, place in enumerate(places):
        for column in range(values.shape[1]):
            folded = np.int32(planes[0, row, column]) | np.int32(planes[1, row, column]) << 8
            latest[place, column] += folded >> 1 ^ -(folded & 1)
            values[row, column] = latest[place, column]
