"""The state of a game: one layout, and each seat's flight through its own copy of it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from arena.physics.compiler import inline
from arena.physics.lanes import Block
from arena.physics.vector import f32
from arena.scenarios.formation.scenario import Formation


class Status(IntEnum):
    FLYING = 0
    ARRIVED = 1
    CRASHED = 2
    OUT_OF_TIME = 3
    WITHDRAWN = 4


class Touched(IntEnum):
    NOTHING = 0
    OBSTACLE = 1
    TEAMMATE = 2


LAYOUT = np.dtype([("target", "f4", (2,)), ("ticks", "i4")])

# A drone or an obstacle.
BODY = np.dtype(
    [
        ("position", "f4", (2,)),
        ("velocity", "f4", (2,)),  # m/s
        ("move", "f4", (2,)),  # in its last tick
    ]
)

ORDER = np.dtype([("command", "f4", (2,))])  # a drone's last action

FLIGHT = np.dtype(
    [
        ("status", "i4"),
        ("touched", "i4"),  # in its first contact
        ("culprit", "i4"),  # the drone that did, or NOBODY
        ("ticks", "i4"),
        ("avoiding_ticks", "i4"),
        ("arrival_time", "f4"),  # s
        ("shape_error", "f4"),  # m·s
        ("clearance", "f4"),  # m, the least so far
        ("score", "f4"),  # once it has ended
        ("reward", "f4", (len(Formation.reward_terms),)),  # of the last tick
        ("paper_return", "f4"),
    ]
)


def state_dtype(team_size: int, obstacles: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("layout", LAYOUT),
            ("obstacles", BODY, (obstacles,)),  # nothing that a drone does affects them, so one set serves both seats
            ("flights", FLIGHT, (2,)),
            ("drones", BODY, (2, team_size)),
            ("orders", ORDER, (2, team_size)),
        ]
    )


class Setup(NamedTuple):
    """The settings, as kernels take them."""

    obstacle_speed: f32  # m/s
    damping: f32
    match_rules: bool
    mode_switch: bool


@inline
def is_flying(flight: Block, lane: int) -> bool:
    return bool(flight.status[lane] == Status.FLYING.value)
