import numpy as np
import pytest

from arena.physics.lanes import Lanes

RECORD = np.dtype([("id", "i4"), ("twice", "f4")])


@pytest.mark.parametrize("dropped", [[], [129], [70, 3, 128, 3], range(100), range(130)])
def test_the_last_games_fill_the_gaps_in_their_order(dropped):
    lanes, games = Lanes(RECORD, 130), np.array([(game, 2 * game) for game in range(130)], RECORD)
    lanes.write(np.arange(130), games)
    sums, left = lanes.checksums(130), 130 - len(set(dropped))
    fillers = (game for game in range(left, 130) if game not in dropped)

    order = lanes.drop(np.array(dropped, np.intp), 130)
    assert order.tolist() == [next(fillers) if game in dropped else game for game in range(left)]
    assert np.array_equal(lanes.read(np.arange(left)), games[order])
    assert np.array_equal(lanes.checksums(left), sums[order])
