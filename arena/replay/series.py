"""Series: int16 rows stored as each game's change since its last row, which is small and so compresses well."""

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel


class Series:
    """Codes or decodes one wave's actions or poses, a piece at a time and in order. A place is a game's index in it."""

    def __init__(self, games: int, width: int) -> None:
        self._latest = np.zeros((games, width), np.int16)

    def encode(self, values: NDArray[np.int16], places: NDArray[np.intp], slots: NDArray[np.intp]) -> bytes:
        """Rows in the order played. Row r is of the game at `places[r]`, and is stored as row `slots[r]`."""
        planes = np.empty((2, *values.shape), np.uint8)
        _encode(np.ascontiguousarray(values), places, slots, self._latest, planes)
        return planes.tobytes()

    def decode(self, data: bytes, places: NDArray[np.int64], ticks: NDArray[np.int64]) -> NDArray[np.int16]:
        """Rows as stored: `ticks[i]` of them for the game at `places[i]`. Other sizes raise ValueError."""
        low, high = np.frombuffer(data, np.uint8).reshape(2, ticks.sum(), self._latest.shape[1]).astype(np.uint16)
        folded = low | high << 8
        changes = (folded >> 1 ^ -(folded & 1)).view(np.int16)
        totals, ends = np.cumsum(changes, axis=0, dtype=np.int16), np.cumsum(ticks)
        before_each_game = totals[ends - ticks] - changes[ends - ticks]
        values = totals + np.repeat(self._latest[places] - before_each_game, ticks, axis=0)
        self._latest[places] = values[ends - 1]
        return values


@kernel
def _encode(
    values: NDArray[np.int16],
    places: NDArray[np.intp],
    slots: NDArray[np.intp],
    latest: NDArray[np.int16],
    planes: NDArray[np.uint8],
) -> None:
    for row in range(len(values)):
        now, before, low, high = values[row], latest[places[row]], planes[0, slots[row]], planes[1, slots[row]]
        for column in range(len(now)):
            change = np.int16(now[column] - before[column])
            folded = np.uint16((change << 1) ^ (change >> 15))
            low[column], high[column], before[column] = np.uint8(folded), np.uint8(folded >> 8), now[column]
