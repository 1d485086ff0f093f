"""Drawing a layout from a game's seed."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.outcome import NOBODY
from arena.physics.compiler import inline, kernel, subroutine
from arena.physics.lanes import LANES, Block, Rows
from arena.physics.plane import Vec2, get2, length, set2
from arena.physics.random import random_bits
from arena.physics.vector import ONE, ZERO, f32
from arena.scenarios.formation.dimensions import HALF_MAP, OBSTACLE_LIMIT, START
from arena.scenarios.formation.state import Setup

Pool: TypeAlias = NDArray[np.uint32]  # [POOL_SIZE]: draws are made in vectors, and must be taken in order from 0

POOL_SIZE = 32
HOME = Vec2(START, START)
_TARGET_LIMIT = f32(1.7)  # m
_SHORTEST_TRIP, _LONGEST_TRIP = f32(2), f32(3.5)  # m
_ELBOW_ROOM = f32(0.35)  # m beyond the farthest slot, in which no obstacle starts
_WIDE_OPEN = f32(4) * HALF_MAP  # a clearance that the first tick is sure to lower


@kernel
def start(
    layouts: Block,
    obstacles: Block,
    flights: Block,
    drones: Block,
    rows: Rows,
    seeds: NDArray[np.uint64],
    slots: NDArray[np.float32],
    setup: Setup,
    pool: Pool,
) -> None:
    """The rows must be zeroed. Whatever the settings, about half of all draws are accepted, or more."""
    reach, target_limit = ZERO, _TARGET_LIMIT
    for index in range(slots.shape[1]):
        slot = get2(slots, index)
        reach = max(reach, length(slot))
        target_limit = min(target_limit, HALF_MAP - abs(slot.x), HALF_MAP - abs(slot.y))  # so that the shape fits there
    for game in range(len(rows)):
        block, lane, seed = rows[game] // LANES, rows[game] % LANES, seeds[game]
        target, draw = _draw_away_from_home(seed, 0, pool, target_limit, _SHORTEST_TRIP, _LONGEST_TRIP)
        set2(layouts[block].target, lane, target)
        for obstacle in obstacles[block]:
            position, draw = _draw_away_from_home(seed, draw, pool, OBSTACLE_LIMIT, reach + _ELBOW_ROOM, _WIDE_OPEN)
            set2(obstacle.position, lane, position)
            set2(obstacle.velocity, lane, setup.obstacle_speed * _draw_in_square(seed, draw, pool))
            draw += 1
        for seat in range(2):
            flights[block, seat].culprit[lane], flights[block, seat].clearance[lane] = NOBODY, _WIDE_OPEN
            for index in range(slots.shape[1]):
                set2(drones[block, seat, index].position, lane, HOME + get2(slots, index))


@inline
def _draw_away_from_home(
    seed: np.uint64, draw: int, pool: Pool, limit: f32, nearest: f32, farthest: f32
) -> tuple[Vec2, int]:
    """A point within ±`limit` whose distance from home is in that range, and the next unused draw."""
    while True:
        point = limit * _draw_in_square(seed, draw, pool)
        draw += 1
        if nearest <= length(point - HOME) <= farthest:
            return point, draw


@inline
def _draw_in_square(seed: np.uint64, draw: int, pool: Pool) -> Vec2:
    """Uniform within ±1. Sixteen bits for each axis are finer than a tenth of a millimetre on the map."""
    if draw % POOL_SIZE == 0:
        _fill(pool, seed, draw)
    bits = pool[draw % POOL_SIZE]
    return f32(2.0**-15) * Vec2(f32(bits >> 16), f32(bits & 0xFFFF)) - Vec2(ONE, ONE)


@subroutine
def _fill(pool: Pool, seed: np.uint64, first: int) -> None:
    for index in range(len(pool)):
        pool[index] = random_bits(seed, first + index)
