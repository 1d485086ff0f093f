"""Sports in which the seats play side by side, and each stops in its own time."""

import numpy as np
import pytest

import arena
from arena import ArenaError
from arena.envs import BatchEnv
from arena.outcome import RULING
from tests.envs.play import by_row, erratic, play_out, run, seen


def uneven(env):
    """Seat 0's rows fly straight on, and seat 1's do otherwise, so that they stop at different times."""
    actions = np.full((env.rows, *env.spec.action_shape), 0.9, np.float32)
    actions[env.games :] *= -0.3
    return lambda obs: actions


def test_a_seats_episode_ends_at_its_own_stop_and_it_then_sits_out(side_by_side):
    env = BatchEnv(side_by_side, 4, seats=2, autoreset="disabled")
    steps = play_out(env, uneven(env))
    stops = {
        event["seat"] * 4 + event["game"]: (tick + 1, side_by_side.events[event["kind"]])
        for tick, step in enumerate(steps)
        for event in step.events
        if side_by_side.events[event["kind"]] in side_by_side.stops
    }
    lengths = by_row(steps, "lengths")
    assert list(zip(lengths, by_row(steps, "endings"), strict=True)) == [stops[row] for row in range(8)]
    assert np.array_equal([step.played for step in steps], np.arange(len(steps))[:, None] < lengths)
    assert (lengths != np.roll(lengths, 4)).any()
    assert np.isnan(by_row(steps, "scores")).all()


def test_a_lone_learner_that_stops_last_is_told_no_score_either():
    env = BatchEnv("racing", opponent=lambda obs: -np.ones((1, 1, 4)), autoreset="disabled")
    last = play_out(env, env.policy("house:idle"))[-1]
    assert RULING in last.events["kind"]
    assert (np.isnan(last.episodes.scores).tolist(), len(last.results)) == ([True], 0)


def falling_then_nan(obs):
    return np.where(obs["racing"][:, None, None] == 1, -np.ones((1, 1, 4)), np.nan)


@pytest.mark.parametrize("seats", [1, 2])
def test_a_nan_from_a_seat_that_has_stopped_is_ignored_as_in_a_match(seats):
    settings, opponent = {"track": "straight_3", "time_limit": 2}, falling_then_nan if seats == 1 else None
    match = arena.play_match("racing", "house:idle", falling_then_nan, games=2, seed=1, settings=settings)
    assert match.outcomes["metrics"][:, 1, list(match.scenario.metrics).index("crash_rate")].all()
    env = BatchEnv("racing", 2, seats=seats, opponent=opponent, settings=settings, autoreset="disabled")
    if seats == 1:
        env.set_opponent(falling_then_nan, games=[1])  # each then sees only its own row
    idle = env.policy("house:idle")

    def policy(obs):
        views = env.split(obs)
        return np.concatenate([idle(views[0]), *map(falling_then_nan, views[1:])])

    assert by_row(play_out(env, policy), "lengths")[:2].tolist() == match.outcomes["ticks"].tolist()


def test_a_game_with_both_seats_begins_again_only_when_both_have_stopped(side_by_side):
    manual, automatic = (BatchEnv(side_by_side, seats=2, autoreset=mode) for mode in ("disabled", "same_step"))
    length = len(play_out(manual, uneven(manual)))
    steps = run(automatic, length, uneven(automatic))
    assert [step.observation.tick[0] for step in steps] == [*range(1, length), 0]
    assert automatic.active.all()


def test_a_lone_learner_has_the_episodes_that_it_has_beside_an_opponent_and_no_score(side_by_side):
    alone, beside = (BatchEnv(side_by_side, 3, opponent=opponent) for opponent in (None, "house:idle"))
    episodes = 0
    for one, other in zip(run(alone, 150, uneven(alone)), run(beside, 150, uneven(beside)), strict=True):
        assert (seen(one.observation), one.reward.tolist()) == (seen(other.observation), other.reward.tolist())
        assert not one.observation.tick[one.episodes.rows].any()
        assert np.isnan(one.episodes.scores).all()
        assert not np.any(one.events["seat"][one.events["kind"] > 0] == 1)
        episodes += len(one.episodes)
    assert episodes >= 3


def test_a_lone_learner_starts_from_states_of_either_kind_of_game(side_by_side):
    alone, both = BatchEnv(side_by_side, 2), BatchEnv(side_by_side, 2, seats=2)
    run(alone, 3), run(both, 3)
    ends = [
        by_row(play_out(BatchEnv(side_by_side, 4, starts=env.states(), autoreset="disabled")), "states")
        for env in (alone, both)
    ]
    metrics = [side_by_side.games(1).metrics(states) for states in ends]
    np.testing.assert_array_equal(metrics[0][:, 0], metrics[1][:, 0])


@pytest.mark.parametrize("options", [{"seats": 2}, {"opponent": erratic}], ids=list)
def test_states_of_a_lone_game_are_refused_where_the_other_seat_has_to_play(side_by_side, options):
    alone = BatchEnv(side_by_side)
    alone.reset()
    with pytest.raises(ArenaError, match="Seat 1 is withdrawn"):
        BatchEnv(side_by_side, starts=alone.states(), **options)
    with pytest.raises(ArenaError, match="Seat 1 is withdrawn"):
        BatchEnv(side_by_side, starts=lambda usual, rng: alone.states(), **options).reset()


def test_an_edit_does_not_hide_that_a_seat_is_withdrawn():
    alone = BatchEnv("racing")
    alone.reset(1)
    states = alone.states()
    states["runs"]["next_gate"] = 1
    with pytest.raises(ArenaError, match="Seat 1 is withdrawn"):
        BatchEnv("racing", seats=2, starts=states)


def test_a_state_in_which_a_learner_has_stopped_is_refused(side_by_side):
    env = BatchEnv(side_by_side, seats=2, autoreset="disabled")
    first = next(step.episodes for step in play_out(env, uneven(env)) if step.episodes)
    with pytest.raises(ArenaError, match=f"Seat {first.rows[0]} learns, but in a chosen state it has already stopped"):
        env.set_starts(first.states)
