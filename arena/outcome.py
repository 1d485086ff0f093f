"""The words of a result in every sport: entrants, events, winners, forfeits, and the record of a finished game."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

ACTION_SCALE = 32767  # actions are applied and recorded as int16, and this is what 1 becomes

# A winner is seat 0, seat 1, or one of these.
DRAW = 2
NEITHER = 3  # both seats forfeited

RULING = 0  # the kind of event that ends a game
NOBODY = -1  # an event's seat or drone, where it has none

EVENT = np.dtype(
    [
        ("game", "i4"),
        ("time", "f4"),  # s since the game began
        ("kind", "i4"),  # indexes the scenario's `events`
        ("seat", "i4"),  # of a ruling: the winner
        ("drone", "i4"),  # of a ruling: the loser's drone at fault
        ("detail", "i4"),  # of a ruling: the ending
        ("position", "f4", (3,)),  # m, in seat 0's frame
        ("speed", "f4"),  # m/s
    ]
)

Events: TypeAlias = NDArray[np.void]
Outcomes: TypeAlias = NDArray[np.void]


class Entrant(NamedTuple):
    """A named competitor at one version."""

    name: str
    version: str


ABSENT = Entrant("", "-")  # in seat 1 of a match that seat 0 plays alone. No real entrant has an empty name.


class Forfeit(StrEnum):
    """Why a seat lost a game without the rules deciding it."""

    NO_SHOW = "no_show"
    TIMEOUT = "timeout"
    DISCONNECTED = "disconnected"
    CRASH = "crash"
    MALFORMED_ACTION = "malformed_action"
    NON_FINITE_ACTION = "non_finite_action"


FORFEITS = tuple(forfeit.value for forfeit in Forfeit)
_MAX_DETAIL = 200  # characters


@dataclass(frozen=True)
class Fault:
    """What a seat gives instead of actions. It forfeits all of that seat's unfinished games."""

    reason: Forfeit
    detail: str

    def __post_init__(self) -> None:
        # The detail can be a stranger's text, and it ends up in logs and terminals.
        line = "".join(each if each.isprintable() else " " for each in self.detail[:_MAX_DETAIL])
        object.__setattr__(self, "detail", line)

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"


def outcome_dtype(metrics: int) -> np.dtype[np.void]:
    """One finished game."""
    return np.dtype(
        [
            ("side", "u1"),  # the seat that had the first side: the serve, or the first start slot
            ("winner", "u1"),
            ("ending", "u1"),  # indexes the scenario's `endings`
            ("ticks", "<u4"),
            ("metrics", "<f4", (2, metrics)),  # by seat; NaN where a figure does not apply
        ]
    )
