import numpy as np
import pytest
from arena_tug import Tug

from arena import ArenaError
from arena.envs import BatchEnv
from arena.scenarios.canvas import SEAT_COLOURS
from tests.envs.play import run, still


class Sketched(Tug):
    def draw(self, poses, scenery, seats):
        return poses["rope"]


def test_a_trail_is_the_poses_of_this_games_earlier_pictures():
    env, pull = BatchEnv(Sketched(), 2, opponent=still), np.ones((2, 1, 2))
    env.reset()
    trails = []
    for _ in range(6):
        env.render()  # a second picture of a tick adds nothing
        trails.append(env.render()[0].tolist())
        env.step(pull)
    assert trails == [[0], [0, 1], [0, 1, 2], [0, 1, 2, 3], [0, 1, 2, 3, 4], [0]]
    assert [trail.tolist() for trail in env.render(None)] == [[0, 1], [1]]


@pytest.mark.parametrize("team_size", [1, 3, 6])
def test_volleyball_is_drawn_with_seat_0_on_the_right(team_size):
    env = BatchEnv("volleyball", seats=2, settings={"team_size": team_size})
    run(env, 3)
    (picture,) = env.render()
    right, left = (np.nonzero((picture == colour).all(axis=2))[1].mean() for colour in SEAT_COLOURS)
    assert left < picture.shape[1] / 2 < right


@pytest.mark.parametrize("seats", [1, 2])
def test_seat_0_is_drawn_on_top_and_an_absent_seat_not_at_all(side_by_side, seats):
    env = BatchEnv(side_by_side, seats=seats, autoreset="disabled")
    env.reset(1)

    def colours():
        (picture,) = env.render()
        return [(np.abs(picture.astype(int) - colour).max(axis=2) < 30).any() for colour in SEAT_COLOURS]

    assert colours()[0]  # where both start on one spot
    apart = np.ones((seats, *env.spec.action_shape))
    apart[1:] = -1
    for _ in range(8):
        env.step(apart)
    assert colours() == [True, seats == 2]


def test_a_sport_that_cannot_be_drawn_says_so():
    env = BatchEnv(Tug(), seats=2)
    env.reset()
    with pytest.raises(ArenaError, match="cannot be drawn"):
        env.render()
