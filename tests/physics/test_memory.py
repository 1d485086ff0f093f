import numpy as np
import pytest

from arena.physics.lanes import LANES
from arena.physics.memory import aligned_zeros


@pytest.mark.parametrize("length", [1, 3, 5000])
def test_rows_of_lanes_start_on_a_cache_line(length):
    rows = aligned_zeros(length, (np.float32, LANES))
    assert rows.ctypes.data % 64 == 0
    assert np.array_equal(rows, np.zeros((length, LANES)))
