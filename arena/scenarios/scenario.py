"""A sport with its settings: all that the referee, the protocol and the league know of it."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, ClassVar

from arena.outcome import FORFEITS
from arena.player import Agent
from arena.spec import Spec
from arena.v1 import scenario_pb2
from arena.validation import Settings
from arena.wire.messages import encode_scenario

if TYPE_CHECKING:
    from arena.scenarios.games import Games


@dataclass(frozen=True)
class PoseField:
    """Something that a viewer draws. It is recorded each tick as int16 multiples of `step`."""

    name: str
    shape: tuple[int, ...]
    step: float

    @property
    def size(self) -> int:
        return prod(self.shape)


class Scenario(Settings):
    """A subclass's fields are the sport's settings, and its class attributes name what its games report."""

    name: ClassVar[str]
    rules_version: ClassVar[int]  # raised when the same seed and actions would give another game, and only then
    rulings: ClassVar[Mapping[str, str]]  # each way that the rules end a game, and what it means
    events: ClassVar[tuple[str, ...]]  # "ruling" comes first
    metrics: ClassVar[Mapping[str, str]]  # each per-seat figure of a game, and what it means
    reward_terms: ClassVar[Mapping[str, str]]  # each part of the shaped reward, which never affects the score

    @property
    @abstractmethod
    def spec(self) -> Spec: ...

    @property
    @abstractmethod
    def poses(self) -> tuple[PoseField, ...]: ...

    @abstractmethod
    def games(self, capacity: int) -> "Games":
        """Room to simulate this many games at once. They begin when they are reset."""

    @abstractmethod
    def house(self) -> Mapping[str, Agent]:
        """The built-in agents by name, with `idle`, `rookie` and `pro` among them."""

    @property
    def endings(self) -> tuple[str, ...]:
        """What an outcome's `ending` indexes: the rulings, then the kinds of forfeit."""
        return (*self.rulings, *FORFEITS)

    def to_message(self) -> scenario_pb2.Scenario:
        return encode_scenario(self.name, self.rules_version, self.model_dump(), self.spec)
