"""The simulation of a batch of games. Matches, replay checks and training all drive this one object."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.outcome import EVENT, Events
from arena.physics.compiler import kernel
from arena.physics.lanes import Lanes, Rows
from arena.physics.vector import ONE, ZERO, clip, f32
from arena.scenarios.kernels import FULL_SCALE, nearest_int16
from arena.scenarios.scenario import Scenario

States: TypeAlias = NDArray[np.void]
Images: TypeAlias = Mapping[str, NDArray[np.uint8]]


class Presence(IntEnum):
    """A seat's, in a game."""

    PLAYING = 0
    STOPPED = 1
    WITHDRAWN = 2

    @classmethod
    def of(cls, playing: NDArray[np.bool_], withdrawn: NDArray[np.bool_]) -> NDArray[np.integer]:
        return np.where(playing, cls.PLAYING, np.where(withdrawn, cls.WITHDRAWN, cls.STOPPED))


class Games(ABC):
    """Games in rows 0 to `count` − 1. A game's course depends on its seed, side and actions, never on its row.

    A game that has had its ruling must be reset, restored or dropped before the next step. A sport fills in the
    underscored methods, which are handed arguments that have been checked and arrays of the right shapes.
    """

    def __init__(self, scenario: Scenario, state: np.dtype[np.void], capacity: int, most_events: int) -> None:
        """`state` is one game's, with fields of four bytes. `most_events` is what one game can log in one tick."""
        self.count = self._capacity = capacity
        self._scenario, self._spec = scenario, scenario.spec
        self._pose_size = sum(field.size for field in scenario.poses)
        self._lanes = Lanes(state, capacity)
        self._events, self._event_count = np.empty(capacity * most_events, EVENT), np.zeros(1, np.intp)

    def reset(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        """Begin new games in these rows. A side is the seat that takes the first side, such as the serve."""
        rows = self._checked(rows)
        if not len(rows) == len(seeds) == len(sides) or not _all_below(np.array(sides, np.intp), 2):
            raise ValueError("each row needs one seed and one side, 0 or 1")
        self._lanes.clear(rows)
        self._start(rows, np.array(seeds, np.uint64), np.array(sides, np.uint8))

    def withdraw(self, rows: Rows, seat: int) -> None:
        """Take a seat out of games that are under way, and leave the other to play alone. Its actions then do nothing.

        Only in a sport that has `stops`, and only while the other seat is still playing.
        """
        self._withdraw(self._checked(rows), (0, 1)[seat])

    def observe(self, *seats: int) -> tuple[NDArray[np.float32], Images]:
        """What a seat may see of every game, in its own frame, in new arrays. More seats add more rows."""
        count, rows = self.count, len(seats) * self.count
        state, images = np.empty((rows, self._spec.state_size), f32), {}
        for each in self._spec.images:
            images[each.name] = np.empty((rows, *each.shape), np.uint8)
        if len(seats) == 1:
            self._observe((0, 1)[seats[0]], state, images)
        else:
            for index, seat in enumerate(seats):
                part = slice(index * count, (index + 1) * count)
                self._observe((0, 1)[seat], state[part], images and {name: each[part] for name, each in images.items()})
        return state, images

    def step(self, actions: NDArray[np.int16]) -> Events:
        """Play one tick of `actions`, [seats, count, *action_shape], as `quantize` rounds them.

        Returns what happened, with each event's `game` set to its row. A game ends with exactly one ruling.
        """
        shape = (2, self.count, *self._spec.action_shape)
        if actions.shape != shape or actions.dtype != np.int16:
            raise ValueError(f"expected int16 actions of shape {shape}, not {actions.dtype} of shape {actions.shape}")
        self._event_count[0] = 0
        self._step(actions, self._events, self._event_count)
        events = self._events[: self._event_count.item()]
        # As bytes: numpy copies records field by field, which takes 3 µs even for none.
        return np.frombuffer(bytearray(events.tobytes()), EVENT) if len(events) else events

    def rewards(self) -> NDArray[np.float32]:
        """[count, seats, drones, terms]: the last step's shaped reward, which is the sum over its terms."""
        terms = np.empty((self.count, 2, self._spec.drones, len(self._scenario.reward_terms)), f32)
        self._reward(terms)
        return terms

    def poses(self) -> NDArray[np.int16]:
        """[count, values]: the scenario's pose fields, one after another."""
        values = np.empty((self.count, self._pose_size), np.int16)
        self._pose(values)
        return values

    def scenery(self, states: States) -> NDArray[np.float32]:
        """[games, values]: the scenario's scenery fields, one after another, for games in these states."""
        parts, fields = self._survey(states), self._scenario.scenery
        columns = [np.reshape(parts[field.name], (len(states), field.size)) for field in fields]
        return np.concatenate([np.empty((len(states), 0)), *columns], axis=1, dtype=f32)

    def metrics(self, states: States) -> NDArray[np.float32]:
        """[games, seats, metrics] for games in these states."""
        figures = self._measure(states)
        return np.stack([figures[name] for name in self._scenario.metrics], axis=-1, dtype=f32)

    def states(self, rows: Rows) -> States:
        """A copy of these games' whole state, as records that can be edited and restored."""
        return self._lanes.read(self._checked(rows))

    def restore(self, rows: Rows, states: States) -> None:
        """Raises ValueError for a state that the rules cannot go on from."""
        if getattr(states, "dtype", None) != self._lanes.record or states.shape != (len(rows),):
            raise ValueError(f"expected {len(rows)} states of this sport, with the dtype that states have here")
        for holds, rule in ((self._lanes.are_finite(states), "every number must be finite"), *self._conditions(states)):
            if not np.all(holds):
                raise ValueError(f"cannot restore this state: {rule}")
        self.put_back(rows, states)

    def put_back(self, rows: Rows, states: States) -> None:
        """Write what `states` returned for as many rows, with no regard to the rules: a finished game's too."""
        if states.shape != (len(rows),):
            raise ValueError(f"expected {len(rows)} states")
        self._lanes.write(self._checked(rows), states)

    def copy_from(self, other: Self, rows: Rows) -> None:
        """Hold just these rows of another batch of the same scenario."""
        if other._lanes.record != self._lanes.record or len(rows) > self._capacity:
            raise ValueError("the games must be of one scenario, and must fit")
        self.count = len(rows)
        self._lanes.write(np.arange(self.count), other.states(rows))

    def presence(self, states: States) -> NDArray[np.integer]:
        """[games, seats]: each seat's Presence in these states. A sport that has `stops` overrides this."""
        return np.full((len(states), 2), Presence.PLAYING)

    def checksums(self) -> NDArray[np.uint32]:
        """[count]: a hash of each game's state, the actions just played included."""
        return self._lanes.checksums(self.count)

    def drop(self, rows: Rows) -> Rows:
        """Remove these games and fill the gaps from the end. Returns the old row of each game that is left."""
        order = self._lanes.drop(self._checked(rows), self.count)
        self.count = len(order)
        return order

    @abstractmethod
    def _start(self, rows: Rows, seeds: NDArray[np.uint64], sides: NDArray[np.uint8]) -> None:
        """The rows are all zeros."""

    @abstractmethod
    def _observe(self, seat: int, state: NDArray[np.float32], images: Images) -> None: ...

    @abstractmethod
    def _step(self, actions: NDArray[np.int16], events: Events, length: NDArray[np.intp]) -> None:
        """Add what happens to `events`, and count it in `length[0]`."""

    @abstractmethod
    def _reward(self, terms: NDArray[np.float32]) -> None: ...

    @abstractmethod
    def _pose(self, values: NDArray[np.int16]) -> None: ...

    @abstractmethod
    def _measure(self, states: States) -> Mapping[str, NDArray[Any]]:
        """Each metric by name, [games, seats], and NaN where it does not apply."""

    @abstractmethod
    def _conditions(self, states: States) -> Iterable[tuple[ArrayLike, str]]:
        """What must be true of states for the kernels to go on from them, and each rule in words."""

    def _survey(self, states: States) -> Mapping[str, NDArray[Any]]:
        """Each scenery field by name, [games, *shape]."""
        return {}

    def _withdraw(self, rows: Rows, seat: int) -> None:
        """A sport that has `stops` overrides this."""
        raise NotImplementedError(f"{self._scenario.name} needs both seats: its Games has no `_withdraw`")

    def _checked(self, rows: Rows) -> Rows:
        """Kernels do not check bounds."""
        rows = np.array(rows, np.intp)
        if rows.ndim != 1 or not _all_below(rows, self.count):
            raise IndexError(f"rows must be from 0 to {self.count - 1}")
        return rows


@kernel
def _all_below(values: Rows, limit: int) -> bool:
    """And none negative. Numpy would take ten times as long over the few values that there usually are."""
    strays = 0
    for value in values:
        strays += not 0 <= value < limit
    return strays == 0


def within(values: NDArray[np.integer], least: int, most: ArrayLike) -> NDArray[np.bool_]:
    """For `_conditions`."""
    return (values >= least) & (values <= np.asarray(most))


def quantize(actions: NDArray[np.float32], out: NDArray[np.int16]) -> bool:
    """Clip actions to [-1, 1] and round them into `out`, which is contiguous. False if any is not finite."""
    if actions.size != out.size:
        raise ValueError(f"expected actions of shape {out.shape}, not {actions.shape}")
    return _quantize(np.ascontiguousarray(actions), out)


@kernel
def _quantize(actions: NDArray[np.float32], out: NDArray[np.int16]) -> bool:
    values, rounded, strays = actions.reshape(actions.size), out.reshape(out.size), np.int32(0)
    for index in range(len(values)):
        finite = values[index] - values[index] == ZERO
        strays = np.int32(strays | (not finite))  # an int64 would halve the width of the vectors
        rounded[index] = nearest_int16(FULL_SCALE * clip(values[index] if finite else ZERO, -ONE, ONE))
    return not strays
