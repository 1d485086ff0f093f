import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arena.physics import transpose
from arena.physics.lanes import LANES

write_rows = numba.njit(lambda columns, rows: transpose.write_rows(columns, rows))


@given(st.integers(0, LANES), st.integers(1, 40))
def test_columns_become_rows_and_nothing_beyond_them_is_written(count, width):
    columns = np.arange(1, width * LANES + 1, dtype=np.float32).reshape(width, LANES)
    rows = np.zeros((count + 1, width), np.float32)
    write_rows(columns, rows[:count])
    assert np.array_equal(rows[:count], columns.T[:count])
    assert not rows[count].any()


def test_some_columns_of_wider_rows_can_be_filled():
    columns, rows = np.arange(1, 11 * LANES + 1, dtype=np.float32).reshape(11, LANES), np.zeros((19, 16), np.float32)
    write_rows(columns, rows[:, 2:13])
    assert np.array_equal(rows, np.pad(columns.T[:19], ((0, 0), (2, 3))))
