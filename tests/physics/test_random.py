import numba
import numpy as np
from scipy import stats

from arena.physics.random import jitter, random_bits


def test_the_stream_is_threefry():
    assert numba.njit(lambda: random_bits(np.uint64(0), 0))() == 0x6B200159  # Random123's known answer


def test_draws_are_uniform_and_unrelated_across_neighbouring_seeds_and_counters():
    stream = numba.njit(lambda seed: np.array([jitter(np.uint64(seed), counter) for counter in range(1000)]))
    draws = np.array([stream(seed) for seed in range(1000)])
    assert stats.kstest(draws.ravel(), stats.uniform(-1, 2).cdf).pvalue > 0.01
    assert abs(np.corrcoef(draws[1:].ravel(), draws[:-1].ravel())[0, 1]) < 0.004
    assert abs(np.corrcoef(draws[:, 1:].ravel(), draws[:, :-1].ravel())[0, 1]) < 0.004
