"""Counter-based randomness: a draw depends on a game's seed and the draw's number, and on nothing else."""

import numpy as np

from arena.physics.compiler import inline, subroutine
from arena.physics.vector import ONE, Vec3, f32

_WORD = 0xFFFFFFFF
_KEY_PARITY = 0x1BD11BDA
_ROTATIONS = (13, 15, 26, 6, 17, 29, 16, 24)


@subroutine
def random_bits(seed: np.uint64, draw: int) -> int:
    """32 bits of Threefry-2x32-20 (Salmon et al., 2011): a cipher, so what a player sees does not betray the seed."""
    low, high = np.int64(seed & np.uint64(_WORD)), np.int64(seed >> np.uint64(32))
    key = (low, high, low ^ high ^ _KEY_PARITY)
    left, right = (draw + key[0]) & _WORD, key[1]
    for turn in range(20):
        shift = _ROTATIONS[turn % 8]
        left = (left + right) & _WORD
        right = ((right << shift | right >> (32 - shift)) & _WORD) ^ left
        if turn % 4 == 3:
            injection = turn // 4 + 1
            left = (left + key[injection % 3]) & _WORD
            right = (right + key[(injection + 1) % 3] + injection) & _WORD
    return int(left)


@inline
def jitter(seed: np.uint64, draw: int) -> f32:
    """Uniform in [-1, 1)."""
    return f32(random_bits(seed, draw) >> 8) * f32(2.0**-23) - ONE


@inline
def jitter3(seed: np.uint64, draw: int, spread: Vec3) -> Vec3:
    """Uniform within ±`spread`. Uses draws 3·`draw` to 3·`draw` + 2."""
    first = 3 * draw
    return Vec3(spread.x * jitter(seed, first), spread.y * jitter(seed, first + 1), spread.z * jitter(seed, first + 2))
