import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arena.physics.flags import flagged_lanes, next_lane
from arena.physics.lanes import LANES


@numba.njit
def visit(flags, lanes, visited):
    count, flagged = 0, flagged_lanes(flags, lanes)
    while flagged:
        visited[count], flagged = next_lane(flagged)
        count += 1
    return count


@given(st.lists(st.integers(-1, 2), min_size=LANES, max_size=LANES), st.integers(1, LANES) | st.just(LANES))
def test_the_live_lanes_that_are_flagged_are_visited_in_order(flags, lanes):
    visited = np.zeros(LANES, np.intp)
    count = visit(np.array(flags, np.int32), lanes, visited)
    assert visited[:count].tolist() == np.flatnonzero(flags[:lanes]).tolist()
