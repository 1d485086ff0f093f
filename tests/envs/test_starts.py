import re

import numpy as np
import pytest

from arena import ArenaError
from arena.envs import BatchEnv
from tests.envs.play import erratic, run, seen, still
from tests.support.agents import hover
from tests.support.commands import ROOT


def volleyball(games=4, **options):
    return BatchEnv("volleyball", games, opponent=hover, **options)


def balls_at(heights):
    env = volleyball(len(heights))
    env.reset(1)
    states = env.states()
    states["rally"]["ball_position"][:, 2] = heights
    return states


def test_a_game_goes_on_from_a_saved_state_as_it_would_have(scenario, tmp_path):
    env, other = BatchEnv(scenario, 2, seats=2), BatchEnv(scenario, 2, seats=2)
    actions = erratic(run(env, 2, still)[-1].observation) / 10
    np.save(tmp_path / "states.npy", env.states([1, 0]))
    other.reset()
    assert seen(other.restart([1, 0], np.load(tmp_path / "states.npy")))[1:] == seen(env.observe())[1:]
    assert seen(other.step(actions).observation)[1:] == seen(env.step(actions).observation)[1:]


def test_the_fields_that_the_manual_names_are_in_the_states():
    def names(dtype):
        return {each for name in dtype.names or () for each in (name, *names(dtype[name].base))}

    table = re.search(r"\| Sport \| Field .*?\n\n", (ROOT / "docs" / "training.md").read_text(), re.DOTALL)[0]
    _, *parts = re.split(r"\n\| (Volleyball|Racing|Formation) ", table)
    assert len(parts) == 6
    for sport, rows in zip(parts[::2], parts[1::2], strict=True):
        env = BatchEnv(sport.lower(), seats=2)
        env.reset()
        assert set(re.findall(r'[`"](\w+)[`"]', rows)) <= names(env.states().dtype)


def test_every_game_starts_from_the_pool_and_its_states_are_drawn_evenly():
    pool = balls_at([6, 7, 8])
    env = volleyball(30, starts=pool, max_ticks=1)
    pool["rally"]["ball_position"] = 0  # the environment has its own copy
    heights = [env.reset(1)["ball_position"][:, 2], *(s.observation["ball_position"][:, 2] for s in run(env, 19))]
    values, counts = np.unique(heights, return_counts=True)
    assert values.tolist() == [6, 7, 8]
    assert counts.min() > 170
    assert all(len(set(row)) == 3 for row in np.transpose(heights))


def test_a_state_brings_its_own_track():
    slalom = BatchEnv("racing", settings={"track": "slalom_3"})
    first = slalom.reset(1)
    straight = BatchEnv("racing", settings={"track": "straight_3"}, starts=slalom.states())
    assert seen(straight.reset(2)) == seen(first)


def test_a_function_edits_the_usual_starts_with_a_seeded_generator():
    def raise_ball(states, rng):
        states["rally"]["ball_position"][:, 2] = rng.uniform(7, 8, len(states))

    env = volleyball(starts=raise_ball, max_ticks=2)
    drilled, again, usual = (run(each, 2)[-1].observation for each in (env, env, volleyball(max_ticks=2)))
    assert seen(drilled) == seen(again)
    assert np.all(drilled["ball_position"][:, 2] >= 7)
    assert np.array_equal(drilled["position"], usual["position"])


def test_new_starts_apply_to_later_games_and_none_brings_the_usual_ones_back():
    env = volleyball(2)
    env.reset(1)
    env.set_starts(lambda usual, rng: balls_at([9] * len(usual)))
    assert (env.restart([False, True])["ball_position"][:, 2] == 9).tolist() == [False, True]
    env.set_starts(None)
    assert np.all(env.reset()["ball_position"][:, 2] < 6)


def test_a_restart_leaves_the_other_games_alone():
    env = volleyball(3)
    before = run(env, 5)[-1].observation
    assert seen(env.restart([])) == seen(before)
    after = env.restart([1])
    assert after.tick.tolist() == [5, 0, 5]
    assert seen(after, [0, 2]) == seen(before, [0, 2])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda states: states[:0], "an array of one or more states"),
        (list, "an array of one or more states"),
        (lambda states: states["rally"], "states of this sport, with the dtype"),
        (lambda states: balls_at([np.nan]), "every number must be finite"),
    ],
)
def test_a_bad_pool_is_refused_at_once(spoil, message):
    with pytest.raises(ArenaError, match=message):
        volleyball(starts=spoil(balls_at([6])))


def test_a_restart_from_a_bad_state_changes_nothing():
    env = volleyball()
    before = run(env, 3)[-1].observation
    with pytest.raises(ArenaError, match="expected 2 states"):
        env.restart([0, 1], balls_at([6]))
    assert seen(env.observe()) == seen(before)


def test_after_a_drill_fails_the_games_have_their_usual_starts():
    def wrong_half(states, rng):
        states["rally"]["ball_position"][:, 0] *= -1

    env = volleyball(starts=wrong_half)
    with pytest.raises(ArenaError, match="the ball must be over the holder's half"):
        env.reset(1)
    assert seen(env.observe()) == seen(volleyball().reset(1))
