"""What an agent is told: the shapes of a scenario, the description of a match, and each tick's observation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arena.errors import suggest


@dataclass(frozen=True)
class Field:
    """One named array of an observation. `shape` is that of a single game."""

    name: str
    shape: tuple[int, ...]
    unit: str
    description: str
    per_drone: bool = False  # the first axis runs over the seat's own drones

    @property
    def size(self) -> int:
        return prod(self.shape)


@dataclass(frozen=True)
class Spec:
    """The shapes that one seat observes and answers with. Both seats have the same."""

    fields: tuple[Field, ...]  # float32, in the order that they have in `Observation.state`
    drones: int
    controls: tuple[str, ...]  # what each drone is sent, each in [-1, 1]
    tick_seconds: float
    images: tuple[Field, ...] = ()  # uint8

    @cached_property
    def action_shape(self) -> tuple[int, int]:
        return self.drones, len(self.controls)

    @cached_property
    def state_size(self) -> int:
        return sum(each.size for each in self.fields)

    @cached_property
    def columns(self) -> dict[str, slice]:
        """Where each field lies in `Observation.state`."""
        ends = np.cumsum([each.size for each in self.fields]).tolist()
        return {each.name: slice(end - each.size, end) for each, end in zip(self.fields, ends, strict=True)}

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {each.name: each.shape for each in self.fields + self.images}

    @cached_property
    def drone_columns(self) -> NDArray[np.intp]:
        """[drones, state_size]: the state's columns, with per-drone fields rotated so that each drone leads its row."""
        order = np.tile(np.arange(self.state_size), (self.drones, 1))
        for each in self.fields:
            if each.per_drone:
                for drone, row in enumerate(order[:, self.columns[each.name]]):
                    row[:] = np.roll(row, -drone * (each.size // self.drones))
        return order


@dataclass(frozen=True)
class MatchInfo:
    """A match as one seat may know it. A policy that is a class is built with this, once per match."""

    scenario: str
    rules_version: int
    settings: Mapping[str, Any]
    spec: Spec
    games: int
    seed: int  # for the agent's own randomness, below 2**32; it says nothing about the games


@dataclass(eq=False, slots=True)  # not frozen, which would take four times as long to make
class Observation:
    """One tick of every live game, a row each, in the seat's own frame.

    Rows change places as games end, so anything remembered between ticks is best keyed by `games`.
    """

    spec: Spec
    games: NDArray[np.int32]  # [rows]: each game's id, the same throughout the match
    tick: NDArray[np.int32]  # [rows]: 0 in a new game
    state: NDArray[np.float32]  # [rows, spec.state_size]
    images: Mapping[str, NDArray[np.uint8]] = field(default_factory=dict)

    @classmethod
    def empty(cls, spec: Spec) -> Self:
        """Of no games."""
        images = {each.name: np.empty((0, *each.shape), np.uint8) for each in spec.images}
        state = np.empty((0, spec.state_size), np.float32)
        return cls(spec, np.empty(0, np.int32), np.empty(0, np.int32), state, images)

    def __len__(self) -> int:
        return len(self.games)

    def __contains__(self, name: str) -> bool:
        return name in self.spec.shapes

    def __getitem__(self, name: str) -> NDArray[Any]:
        """The named field or image, [rows, *shape], as a view."""
        if name in self.spec.columns:
            return self.state[:, self.spec.columns[name]].reshape(len(self.games), *self.spec.shapes[name])
        if name in self.images:
            return self.images[name]
        raise KeyError(f"There is no observation field {name!r}. {suggest(str(name), self.spec.shapes)}")

    @property
    def per_drone(self) -> NDArray[np.float32]:
        """[rows, drones, state_size + drones]: the state with that drone listed first, then its index, one-hot."""
        drones, size = self.spec.drone_columns.shape
        views = np.empty((len(self), drones, size + drones), np.float32)
        views[..., :size], views[..., size:] = self.state.take(self.spec.drone_columns, axis=1), _one_hot(drones)
        return views


@cache
def _one_hot(count: int) -> NDArray[np.float32]:
    return np.eye(count, dtype=np.float32)
