"""A sport with its settings: all that the referee, the protocol and the league know of it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena import defaults
from arena.errors import ArenaError
from arena.outcome import FORFEITS
from arena.player import Agent
from arena.spec import Field, Spec
from arena.v1 import scenario_pb2
from arena.validation import Settings
from arena.wire.messages import encode_scenario

if TYPE_CHECKING:
    from arena.scenarios.games import Games

Arrays: TypeAlias = Mapping[str, NDArray[np.float32]]


@dataclass(frozen=True)
class PoseField:
    """Something that a viewer draws. It is recorded each tick as int16 multiples of `step`."""

    name: str
    shape: tuple[int, ...]
    step: float

    @property
    def size(self) -> int:
        return prod(self.shape)


def unpack(fields: Sequence[Field | PoseField], values: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
    """Rows of poses or of scenery, [rows, values], as [rows, *shape] for each field by name, in its own unit."""
    ends = np.cumsum([field.size for field in fields])
    return {
        field.name: values[:, end - field.size : end].reshape(len(values), *field.shape)
        * np.float32(field.step if isinstance(field, PoseField) else 1)
        for field, end in zip(fields, ends, strict=True)
    }


class Scenario(Settings):
    """A subclass's fields are the sport's settings, and its class attributes name what its games report."""

    name: ClassVar[str]
    rules_version: ClassVar[int]  # raised when the same seed and actions would give another game, and only then
    rulings: ClassVar[Mapping[str, str]]  # each way that the rules end a game, and what it means
    events: ClassVar[tuple[str, ...]]  # "ruling" comes first
    reward_terms: ClassVar[Mapping[str, str]]  # each part of the shaped reward, which never affects the score
    # Where the seats play side by side, as in a race: the kinds of event that end one seat's part. Each seat has one
    # by the ruling, unless it was withdrawn.
    stops: ClassVar[frozenset[str]] = frozenset()
    truncations: ClassVar[frozenset[str]] = frozenset()  # the stops, or else the rulings, that only cut play short
    house_version: ClassVar[int] = 1  # raised when a house agent would act otherwise, to keep old results apart
    variants: ClassVar[tuple[Mapping[str, Any], ...]] = ({},)  # settings that between them use all of the sport's code
    # For evaluating agents that play alone: named lists of settings, and the metrics to print for each.
    suites: ClassVar[Mapping[str, Sequence[Mapping[str, Any]]]] = {}
    headline_metrics: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def metrics(self) -> Mapping[str, str]:
        """Each per-seat figure of a game, and what it means. A class attribute will do."""

    @property
    @abstractmethod
    def spec(self) -> Spec: ...

    @property
    @abstractmethod
    def poses(self) -> tuple[PoseField, ...]: ...

    @property
    def scenery(self) -> tuple[Field, ...]:
        """What a viewer draws that differs between games but stands still in each. It is recorded once a game."""
        return ()

    @abstractmethod
    def games(self, capacity: int) -> "Games":
        """Room to simulate this many games at once. They begin when they are reset."""

    @abstractmethod
    def house(self) -> Mapping[str, Agent]:
        """The built-in agents by name, with `idle`, `rookie` and `pro` among them."""

    def draw(self, poses: Arrays, scenery: Arrays, seats: Sequence[int] = (0, 1)) -> NDArray[np.uint8]:
        """An RGB picture of one game at the last of its `poses`, each [ticks, *shape], with the rest as trails.

        `seats` are those that take part, which is both unless one is withdrawn.
        """
        raise ArenaError(f"The scenario '{self.name}' cannot be drawn.")

    def merit(self, metrics: Arrays) -> NDArray[np.floating]:
        """How good each game that was played alone is, from its metrics: 0 for a failure, and more is better."""
        raise ArenaError(f"{self.name} has no score for a seat that plays alone, so it cannot be evaluated on tasks.")

    @property
    def match_games(self) -> int:
        """How many games a match has unless it is told otherwise."""
        return defaults.GAMES

    @property
    def public_settings(self) -> dict[str, Any]:
        """The settings that agents are told. A replay has them all."""
        return self.model_dump()

    @property
    def is_fully_observed(self) -> bool:
        """Whether a seat is told all that the poses, scenery and events show. Only then is a match shown live."""
        return False

    @property
    def has_secret_scenery(self) -> bool:
        """Whether even a finished game would show what a league withholds for good."""
        return False

    @property
    def withheld_settings(self) -> list[str]:
        """The names of those that agents are not told, or are told otherwise."""
        public = self.public_settings
        return [key for key, value in self.model_dump().items() if key not in public or public[key] != value]

    @classmethod
    def as_told(cls, public_settings: Mapping[str, Any]) -> Self:
        """Good for the `spec` and the `house` alone. It is not checked: a default stands in for what was withheld."""
        return cls.model_construct(**public_settings)

    @property
    def endings(self) -> tuple[str, ...]:
        """What an outcome's `ending` indexes: the rulings, then the kinds of forfeit."""
        return (*self.rulings, *FORFEITS)

    def to_message(self, settings: Mapping[str, Any]) -> scenario_pb2.Scenario:
        return encode_scenario(self.name, self.rules_version, settings, self.spec)
