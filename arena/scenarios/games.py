"""The simulation of a batch of games. Matches, replay checks and training all drive this one object."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arena.outcome import ACTION_SCALE, Events
from arena.physics.compiler import inline, kernel
from arena.physics.lanes import Lanes, Rows
from arena.physics.vector import HALF, ONE, ZERO, clip, f32

_FULL_SCALE = f32(ACTION_SCALE)

View = tuple[NDArray[np.float32], Mapping[str, NDArray[np.uint8]]]  # an observation's state and images


class Games(ABC):
    """Games in rows 0 to `count` − 1. A game's course depends on its seed, side and actions, never on its row.

    A game that has had its ruling must be reset, restored or dropped before the next step.
    """

    def __init__(self, state: np.dtype[np.void], capacity: int) -> None:
        self.count = capacity
        self._lanes = Lanes(state, capacity)

    @abstractmethod
    def reset(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        """Begin new games in these rows. A side is the seat that takes the first side, such as the serve."""

    @abstractmethod
    def observe(self, seat: int) -> View:
        """What that seat may see of every game, in its own frame, in new arrays."""

    @abstractmethod
    def step(self, actions: NDArray[np.int16]) -> Events:
        """Play one tick of `actions`, [seats, count, *action_shape], as `quantize` rounds them.

        Returns what happened, with each event's `game` set to its row. A game ends with exactly one ruling.
        """

    @abstractmethod
    def rewards(self) -> NDArray[np.float32]:
        """[count, seats, drones, terms]: the last step's shaped reward, which is the sum over its terms."""

    @abstractmethod
    def poses(self) -> NDArray[np.int16]:
        """[count, values]: the scenario's pose fields, one after another."""

    @abstractmethod
    def metrics(self, states: NDArray[np.void]) -> NDArray[np.float32]:
        """[games, seats, metrics] for games in these states."""

    @abstractmethod
    def _check_states(self, states: NDArray[np.void]) -> None:
        """Raise ValueError for any state that would lead a kernel astray."""

    def states(self, rows: Rows) -> NDArray[np.void]:
        """A copy of these games' whole state, as records that can be edited and restored."""
        return self._lanes.read(self._checked(rows))

    def restore(self, rows: Rows, states: NDArray[np.void]) -> None:
        """Raises ValueError for a state that the rules cannot go on from."""
        self._check_states(states)
        self._lanes.write(self._checked(rows), states)

    def checksums(self) -> NDArray[np.uint32]:
        """[count]: a hash of each game's state, the actions just played included."""
        return self._lanes.checksums(self.count)

    def drop(self, rows: Rows) -> Rows:
        """Remove these games and fill the gaps from the end. Returns the old row of each game that is left."""
        order, kept = np.arange(self.count), np.ones(self.count, bool)
        kept[self._checked(rows)] = False
        self.count = int(np.count_nonzero(kept))
        gaps, fillers = np.flatnonzero(~kept[: self.count]), self.count + np.flatnonzero(kept[self.count :])
        self._lanes.write(gaps, self._lanes.read(fillers))
        order[gaps] = fillers
        return order[: self.count]

    def _checked(self, rows: Rows) -> Rows:
        """Kernels do not check bounds."""
        rows = np.ascontiguousarray(rows, np.intp)
        if len(rows) and not 0 <= rows.min() <= rows.max() < self.count:
            raise IndexError(f"rows must be from 0 to {self.count - 1}")
        return rows


def quantize(actions: NDArray[np.float32], out: NDArray[np.int16]) -> bool:
    """Clip actions to [-1, 1] and round them into `out`, which is contiguous. False if any is not finite."""
    values = actions.ravel()
    if len(values) != out.size:
        raise ValueError(f"expected actions of shape {out.shape}, not {actions.shape}")
    values.flags.writeable = False  # as actions from the wire are, so that one compilation serves both
    return _quantize(values, out.reshape(-1))


@kernel
def _quantize(values: NDArray[np.float32], out: NDArray[np.int16]) -> bool:
    strays = 0
    for index in range(len(values)):
        finite = values[index] - values[index] == ZERO
        strays += not finite
        out[index] = nearest_int16(_FULL_SCALE * clip(values[index] if finite else ZERO, -ONE, ONE))
    return strays == 0


@inline
def nearest_int16(value: f32) -> np.int16:
    return np.int16(np.int32(value + (HALF if value > ZERO else -HALF)))


@inline
def action_value(quantized: np.int16) -> f32:
    return f32(quantized) * (ONE / _FULL_SCALE)
