"""What a pilot has in mind during one heat. It all starts as zeros."""

import numpy as np

from arena.scenarios.racing.house.curve import PIECE

BEHIND, AHEAD = 6, 10  # gates that are kept in mind. In `gates`, the next one has the index BEHIND.
LEGS = 4  # the most that a plan has

# A leg's values are four vectors: its duration with where it crosses its gate, left and up; then its motion there.
CROSSING, VELOCITY, ACCELERATION, JERK = range(4)
LEG_VECTORS = 4
LEG_SIZE = 3 * LEG_VECTORS
PLAN_SIZE = LEGS * LEG_SIZE

_POSE = [("centre", "f4", (3,)), ("cos", "f4"), ("sin", "f4")]

GATE = np.dtype(
    [
        *_POSE,
        ("real", "i4"),  # 0 for a gate that is not known, and for a waypoint
        ("doubt", "f4"),  # m by which the centre may be off
        ("error", "f4", (3,)),  # by which the pilot misjudges it
    ]
)

PLAN = np.dtype(
    [
        ("legs", "i4"),  # 0 if there is no plan
        ("first", "i4"),  # how many of the race's gates come before its first
        ("detour", "i4"),  # 1 if its first leg ends at the waypoint, and only the second at a gate
        ("waypoint", GATE),
        ("values", "f4", (PLAN_SIZE,)),
        ("pieces", PIECE, (1 + LEGS,)),  # the way to its start, then its legs
        ("clock", "f4"),  # s since its first leg began, and negative before
        ("excess", "f4"),  # how badly it breaks the limits up to its second gate, in s of penalty
        ("aim", "f4", (3,)),  # where its first gate was thought to be
        ("lane", "f4"),  # that it was made for
        ("heard", "i4"),  # of how many of the race's gates it has taken account
    ]
)

FEEL = np.dtype(
    [
        ("rotors", "f4", (4,)),  # N that they should be giving
        ("lightness", "f4", (2,)),  # a ratio's two sums: the designed mass over the true one
        ("dragginess", "f4", (2,)),  # likewise: the deceleration by drag over the designed one
    ]
)

TRAFFIC = np.dtype(
    [
        ("lane", "f4"),  # 1 to keep to the top of each gate, −1 to the bottom, and 0 with no rival near
        ("side", "f4", (3,)),  # the direction away from a rival that is alongside
        ("dodge", "f4", (3,)),  # m/s², away from where the rival is about to be
    ]
)

SIGHT = np.dtype(
    [
        *_POSE,  # of the next gate, as the camera has it
        ("spread", "f4", (16,)),  # the covariance of that
        ("trust", "i4"),  # pictures that have borne it out, less those that have not
        ("hint", "f4", (3,)),  # a direction in which the next gate may lie
        ("glimpsed", "i4"),  # it does lie there, but too little of it shows
        ("velocity", "f4", (3,)),  # a tick ago
    ]
)

SEARCH = np.dtype([("seconds", "f4"), ("spot", "f4", (3,)), ("spin", "f4")])  # `spin` is 1 to the left

MIND = np.dtype(
    [
        ("game", "i4"),
        ("passed", "i4"),
        ("known", "i4"),  # how many coming gates
        ("to_finish", "i4"),  # how many there are in all, or 0 if that is not known
        ("position", "f4", (3,)),
        ("floor", "f4"),  # the least height that is safe
        ("low", "f4", (3,)),  # a box around the start and every gate so far
        ("high", "f4", (3,)),
        ("gates", GATE, (BEHIND + AHEAD,)),
        ("plan", PLAN),
        ("feel", FEEL),
        ("traffic", TRAFFIC),
        ("sight", SIGHT),
        ("search", SEARCH),
    ]
)
