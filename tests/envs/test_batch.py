import copy
import hashlib
import pickle
import subprocess
import sys

import numpy as np
import pytest
from arena_tug import Tug
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena import ArenaError
from arena.envs import BatchEnv
from arena.match.local import play_local
from arena.outcome import RULING
from arena.scenarios import BUILT_IN, load_scenario
from tests.envs.play import by_row, erratic, play_out, run, seen, still
from tests.support.agents import hover, jittery
from tests.support.matches import make_terms


def digest(steps):
    """As a match's, of a game in each row."""
    rulings = np.concatenate([step.events[step.events["kind"] == RULING] for step in steps])
    rulings = rulings[np.argsort(rulings["game"])]
    last = {
        row % len(rulings): state for s in steps for row, state in zip(s.episodes.rows, s.episodes.states, strict=True)
    }
    parts = [*(last[game] for game in range(len(rulings))), *(rulings[key].astype("u1") for key in ("seat", "detail"))]
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()


def test_both_seats_play_the_games_of_a_match_bit_for_bit(scenario):
    match = play_local(make_terms(5, scenario=scenario, seed=3), [erratic, erratic])
    steps = play_out(BatchEnv(scenario, 5, seats=2, autoreset="disabled"), seed=3)
    assert digest(steps) == match.digest
    assert by_row(steps, "lengths").reshape(2, 5).max(axis=0).tolist() == match.outcomes["ticks"].tolist()
    results = sorted(
        (game, scores.tolist(), ruling)
        for step in steps
        for game, scores, ruling in zip(step.results.games, step.results.scores, step.results.rulings, strict=True)
    )
    assert results == [
        (game, ([1, 0], [0, 1], [0.5, 0.5])[outcome["winner"]], scenario.endings[outcome["ending"]])
        for game, outcome in enumerate(match.outcomes)
    ]


def test_a_game_that_is_over_stands_as_it_ended_while_others_go_on_and_in_a_copy(scenario):
    env = BatchEnv(scenario, 2, seats=2, autoreset="disabled")
    run(env, 2)
    env.restart([1])
    while not env.over.any():
        last = env.step(erratic(env.observe()))
    game, rows = np.flatnonzero(env.over)[:1], np.flatnonzero(env.over)[0] + np.array([0, 2])
    end, view = last.episodes.states[last.episodes.rows % 2 == game][0].tobytes(), seen(last.observation, rows)
    assert seen(env.step(erratic(env.observe())).observation, rows) == view
    for each in (env, pickle.loads(pickle.dumps(env))):
        assert (each.states(game).tobytes(), seen(each.observe(), rows)) == (end, view)
    env.restart(env.over)
    assert not env.over.any()


def test_a_step_can_be_pickled_without_its_environment():
    step = run(BatchEnv(Tug(), 2, opponent=lambda obs: -np.ones((2, 1, 2))), 5, still)[-1]
    twin = pickle.loads(pickle.dumps(step))
    assert twin.episodes.metrics["rope"].tolist() == twin.terms["rope"][:, 0].tolist() == [5, 5]
    assert (seen(twin.observation), twin.results.scores.tolist()) == (seen(step.observation), [[1, 0]] * 2)


@pytest.mark.parametrize("opponent", ["house:rookie", jittery])
def test_one_seat_against_an_opponent_plays_the_games_of_a_match_bit_for_bit(opponent):
    games = 6 if isinstance(opponent, str) else 1  # noise that is drawn for a whole batch follows the order of its rows
    match = arena.play_match("volleyball", "house:lobber", opponent, games=games, seed=2)
    env = BatchEnv("volleyball", games, opponent=opponent, autoreset="disabled")
    steps = play_out(env, env.policy("house:lobber"), seed=2)
    assert digest(steps) == match.digest
    assert by_row(steps, "scores").tolist() == [(1, 0, 0.5)[winner] for winner in match.outcomes["winner"]]
    assert by_row(steps, "endings").tolist() == [env.scenario.endings[each] for each in match.outcomes["ending"]]
    for step in steps:
        for index, values in enumerate(step.episodes.metrics.values()):
            np.testing.assert_array_equal(values, match.outcomes["metrics"][step.episodes.rows, 0, index])


def test_a_learners_part_in_a_game_with_stops_is_its_part_in_a_match(side_by_side):
    match = arena.play_match(side_by_side.name, "house:rookie", "house:idle", games=4, seed=2)
    env = BatchEnv(side_by_side, 4, autoreset="disabled")
    states = by_row(play_out(env, env.policy("house:rookie"), seed=2), "states")
    np.testing.assert_array_equal(side_by_side.games(1).metrics(states)[:, 0], match.outcomes["metrics"][:, 0])


def test_a_rows_games_do_not_depend_on_the_size_of_the_batch(scenario):
    many = 20 if scenario.spec.images else 520  # enough for new games to be observed apart from the rest
    small, large = (run(BatchEnv(scenario, games, opponent=still, max_ticks=9), 20) for games in (2, many))
    for few, all_of_them in zip(small, large, strict=True):
        assert seen(few.observation) == seen(all_of_them.observation, slice(2))
        assert few.reward.tobytes() == all_of_them.reward[:2].tobytes()


@pytest.mark.parametrize("seats", [1, 2])
def test_the_step_that_ends_an_episode_has_its_last_observation_and_the_next_ones_first(scenario, seats):
    options = {"max_ticks": 4, "seats": seats, "opponent": None if seats == 2 or scenario.stops else still}
    automatic, manual = (BatchEnv(scenario, 3, autoreset=mode, **options) for mode in ("same_step", "disabled"))
    ended, halted = run(automatic, 4, still)[-1], run(manual, 4, still)[-1]
    assert seen(ended.episodes.observation) == seen(halted.observation)
    assert seen(ended.observation) == seen(manual.restart([0, 1, 2])) == seen(automatic.observe())
    assert ended.observation.tick.tolist() == [0] * automatic.rows
    assert ended.observation.games.tolist() == list(range(automatic.info.games))


def test_a_next_step_reset_spends_one_unplayed_tick_between_the_same_games():
    same, following = (run(BatchEnv(Tug(), 2, seats=2, autoreset=mode), 12) for mode in ("same_step", "next_step"))
    assert [step.observation.tick[0] for step in following] == [1, 2, 3, 4, 5, 0] * 2
    assert [step.played.all() for step in following] == [True, True, True, True, True, False] * 2
    assert [step.reward.tolist() for step in following if step.played.all()] == [s.reward.tolist() for s in same[:10]]
    assert (following[5].reward.any(), len(following[5].episodes), len(following[5].events)) == (False, 0, 0)


@settings(max_examples=25)
@given(
    name=st.sampled_from(list(BUILT_IN)),
    seed=st.integers(0, 2**40),
    seats=st.sampled_from([1, 2]),
    max_ticks=st.none() | st.integers(1, 40),
    autoreset=st.sampled_from(["same_step", "next_step", "disabled"]),
)
def test_an_episode_ends_once_and_adds_up_its_ticks(name, seed, seats, max_ticks, autoreset):
    opponent = erratic if seats == 1 else None
    env = BatchEnv(name, 3, seats=seats, opponent=opponent, max_ticks=max_ticks, autoreset=autoreset)
    returns, lengths = np.zeros(env.rows), np.zeros(env.rows, int)
    for step in run(env, 90, seed=seed):
        returns, lengths, rows = returns + step.reward, lengths + step.played, step.episodes.rows
        assert rows.tolist() == np.flatnonzero(step.terminated ^ step.truncated).tolist()
        assert step.played[rows].all()
        assert not step.drone_rewards[~step.played].any()
        np.testing.assert_allclose(sum(step.terms.values()), step.drone_rewards, atol=1e-3)
        np.testing.assert_allclose(step.episodes.returns, returns[rows], rtol=1e-4, atol=1e-3)
        assert step.episodes.lengths.tolist() == lengths[rows].tolist()
        cut_short = [ending in {"max_ticks", *env.scenario.truncations} for ending in step.episodes.endings]
        assert step.truncated[rows].tolist() == step.episodes.truncated.tolist() == cut_short
        returns[rows], lengths[rows] = 0, 0


def test_sides_alternate_across_rows_and_from_game_to_game_unless_one_is_fixed():
    env, fixed = BatchEnv("volleyball", 3, opponent=hover), BatchEnv("volleyball", 3, opponent=hover, side=1)
    assert [env.reset(seed)["possession"].tolist() for seed in (1, None)] == [[1, 0, 1], [0, 1, 0]]
    assert [fixed.reset(seed)["possession"].tolist() for seed in (1, None)] == [[0, 0, 0]] * 2


def test_only_a_seed_repeats_a_run():
    env = BatchEnv("volleyball", 2, opponent=jittery)
    first, again, other, unseeded = (seen(run(env, 110, hover, seed)[-1].observation) for seed in (1, 1, 2, None))
    assert first == again
    assert other != first != unseeded
    assert seen(BatchEnv("volleyball", seats=2).reset()) != seen(BatchEnv("volleyball", seats=2).reset())


def test_weights_scale_the_reward_and_leave_its_terms_alone():
    plain, weighted = (run(BatchEnv("volleyball", 2, seats=2, weights=w), 1)[0] for w in (None, {"ball": 0, "post": 3}))
    assert plain.terms["ball"].any()
    assert np.array_equal(weighted.terms["ball"], plain.terms["ball"])
    assert np.array_equal(weighted.drone_rewards, 3 * plain.terms["post"])


def test_the_rules_own_time_limit_is_a_truncation_with_a_score():
    def late_return(states, rng):
        rally = states["rally"]
        rally["substeps"], rally["possession_began"], rally["crossings"], rally["touches"] = 6000, 29, 8, 1
        rally["ball_position"], rally["ball_velocity"] = (0.05, 0, 4), (-4, 0, 0)

    (step,) = run(BatchEnv("volleyball", opponent=hover, side=0, starts=late_return), 1, hover)
    assert (step.truncated[0], step.terminated[0]) == (True, False)
    assert (step.episodes.endings[0], step.episodes.scores[0]) == ("time_limit", 0.5)


def test_split_gives_each_seat_its_own_view_with_a_matchs_ids():
    env = BatchEnv("volleyball", 3, seats=2)
    first, second = env.split(env.reset(1))
    assert first.games.tolist() == second.games.tolist() == [0, 1, 2]
    assert np.array_equal(first["ball_position"], second["ball_position"] * (-1, -1, 1))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(scenario, clone):
    env = BatchEnv(scenario, 2, opponent=jittery, max_ticks=5, autoreset="next_step")
    run(env, 2)
    env.restart([0])
    for _ in range(3):  # after which one game is over, and the other is not
        obs = env.step(erratic(env.observe())).observation
    twin = clone(env)
    for _ in range(8):
        step, other = env.step(erratic(obs)), twin.step(erratic(obs))
        assert (seen(step.observation), step.reward.tolist()) == (seen(other.observation), other.reward.tolist())
        obs = step.observation


def test_a_copy_can_be_made_before_the_first_game(scenario):
    env = BatchEnv(scenario, seats=2)
    assert seen(copy.deepcopy(env).reset()) == seen(env.reset())


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (np.zeros((2, 12)), r"expected actions of shape \(2, 3, 4\), got \(2, 12\)"),
        (None, "expected an array of real numbers"),
        ([np.zeros((3, 4)), np.full((3, 4), np.inf)], "not finite: row 1"),
        (np.full((2, 3, 4), np.nan, np.float32), "not finite: row 0"),
    ],
)
def test_a_bad_action_is_an_error_that_changes_nothing(actions, message):
    env, untouched = (BatchEnv("volleyball", 2, opponent=jittery) for _ in range(2))
    obs = env.reset(1)
    with pytest.raises(ArenaError, match=message):
        env.step(actions)
    assert seen(env.step(erratic(obs)).observation) == seen(run(untouched, 1)[0].observation)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seats": 1}, "needs two seats. Give an opponent"),
        ({"opponent": hover}, "one seat and an opponent"),
        ({"seats": 1, "opponent": "house:por"}, "Did you mean 'pro'"),
        ({"seats": 1, "opponent": 3}, "a name, a function or a class, not 3"),
        ({"team_size": 1}, r"is a setting of volleyball. Write settings=\{'team_size': 1\}"),
        ({"max_tick": 1}, "no option `max_tick`. Did you mean 'max_ticks'"),
        ({"settings": "x"}, "`settings` should be a dictionary"),
        ({"scenario": Tug}, "an instance of a Scenario"),
        ({"seats": 3}, "`seats` should be 1 or 2"),
        ({"games": 0}, "`games` should be from 1"),
        ({"games": 2.0}, "`games` should be from 1"),
        ({"side": 2}, "`side` should be 0, 1 or None"),
        ({"max_ticks": 0}, "`max_ticks` should be 1 or more"),
        ({"autoreset": True}, "`autoreset` should be one of"),
        ({"weights": {"tuch": 1}}, "Did you mean 'touch'"),
        ({"weights": {"touch": np.nan}}, "should be a finite number"),
        ({"weights": [1, 1, 1, 1, 1]}, "`weights` should be a dictionary"),
        ({"settings": {"team_size": 2}}, "'team_size' should be 1, 3 or 6"),
        ({"scenario": load_scenario("volleyball"), "settings": {"team_size": 1}}, "has its settings already"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ArenaError, match=message):
        BatchEnv(**{"scenario": "volleyball", "seats": 2} | options)


@pytest.mark.parametrize("games", [[2], [-1], [0, 0], [0.5], [True], [[0]]], ids=str)
def test_a_bad_choice_of_games_is_refused(games):
    env = BatchEnv("volleyball", 2, seats=2)
    env.reset()
    with pytest.raises(ArenaError, match="distinct numbers from 0 to 1, or by a mask of 2"):
        env.restart(games)


def test_a_step_needs_a_reset_first():
    with pytest.raises(ArenaError, match=r"Call reset\(\) first"):
        BatchEnv("volleyball", seats=2).step(np.zeros((2, 3, 4)))


def test_only_the_adapters_need_the_extra_and_they_say_so():
    script = """
import sys
sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
import arena.envs
for name in ("gymnasium", "pettingzoo"):
    try:
        __import__(f"arena.envs.{name}")
    except ModuleNotFoundError as error:
        print(error)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.count("pip install 'drone-arena[gym]'") == 2
