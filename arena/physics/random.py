"""Counter-based randomness: a draw depends on a game's seed and the draw's number, and on nothing else."""

import numpy as np
from numpy import uint32 as u32

from arena.physics.compiler import inline, subroutine
from arena.physics.vector import ONE, Vec3, f32

_KEY_PARITY = 0x1BD11BDA
_ROTATIONS = (13, 15, 26, 6), (17, 29, 16, 24)


@inline
def random_bits(seed: np.uint64, draw: int) -> int:
    """32 bits of Threefry-2x32-20 (Salmon et al., 2011): a cipher, so what a player sees does not betray the seed."""
    low, high = u32(seed), u32(seed >> np.uint64(32))
    key = (low, high, u32(low ^ high ^ _KEY_PARITY))
    left, right = u32(draw + low), high
    for injection in range(1, 6):
        for shift in _ROTATIONS[(injection - 1) % 2]:
            left = u32(left + right)
            right = u32((right << shift | right >> (32 - shift)) ^ left)
        left, right = u32(left + key[injection % 3]), u32(right + key[(injection + 1) % 3] + injection)
    return int(left)


@subroutine
def jitter(seed: np.uint64, draw: int) -> f32:
    """Uniform in [-1, 1)."""
    return f32(random_bits(seed, draw) >> 8) * f32(2.0**-23) - ONE


@inline
def jitter3(seed: np.uint64, draw: int, spread: Vec3) -> Vec3:
    """Uniform within ±`spread`. Uses draws 3·`draw` to 3·`draw` + 2."""
    first = 3 * draw
    return Vec3(spread.x * jitter(seed, first), spread.y * jitter(seed, first + 1), spread.z * jitter(seed, first + 2))
