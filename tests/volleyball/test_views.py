"""What a rally shows: observations, rewards, metrics and starts."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from arena.scenarios import load_scenario
from arena.scenarios.volleyball.court import COURTS
from arena.scenarios.wave import Wave
from tests.support.rally import ROW, Rally

HALF_TURN = Rotation.from_euler("z", 180, degrees=True)


def rotation(quaternions):
    return Rotation.from_quat(np.roll(quaternions, -1, axis=-1))


@pytest.mark.parametrize("team_size", [1, 3, 6])
@pytest.mark.parametrize("us", [0, 1])
def test_each_field_shows_the_state_in_the_seats_own_frame(us, team_size):
    rally, rng = Rally(us, team_size).at_time(5, held_for=2).ball((1, 2, 3), (4, 5, 6)), np.random.default_rng(0)
    for name in ("position", "attitude", "velocity", "body_rates", "rotor_thrust"):
        rally.drones[name] = rng.normal(size=rally.drones[name].shape)
    rally.drones["attitude"] /= np.linalg.norm(rally.drones["attitude"], axis=-1, keepdims=True)
    rally.games.restore(ROW, rally.states)
    ours, theirs = rally.drones[us], rally.drones[1 - us]

    for name in ("position", "velocity", "body_rates", "rotor_thrust"):
        assert np.array_equal(rally.see(name), ours[name])
    assert rally.see("opponent_position") == pytest.approx(HALF_TURN.apply(theirs["position"]))
    assert rally.see("opponent_velocity") == pytest.approx(HALF_TURN.apply(theirs["velocity"]))
    assert np.array_equal(rally.see("opponent_body_rates"), theirs["body_rates"])
    assert rotation(rally.see("attitude")).approx_equal(rotation(ours["attitude"])).all()
    assert rotation(rally.see("opponent_attitude")).approx_equal(HALF_TURN * rotation(theirs["attitude"])).all()
    assert (rally.see("attitude")[:, 0] >= 0).all()
    assert [*rally.see("ball_position"), *rally.see("ball_velocity")] == [1, 2, 3, 4, 5, 6]
    scalars = {"possession": 1, "serving": 0, "touches": 0, "crossings": 1, "possession_time": 2, "time": 5}
    assert {name: rally.see(name) for name in scalars} == pytest.approx(scalars)


@pytest.mark.parametrize(
    ("rally", "expected"),
    [
        (lambda: Rally(serve=True), [0, 0, 1]),
        (lambda: Rally(serve=True).touched_by(2), [0, 0, 0]),
        (lambda: Rally().touched_by(1), [1, 0, 1]),
        (lambda: Rally(0, 6).touched_by(0, 1, 2), [0] * 6),
    ],
)
def test_may_touch_marks_the_drones_whose_touch_would_be_legal(rally, expected):
    rally = rally()
    rally.play(1)
    assert rally.see("may_touch").tolist() == expected
    assert not rally.see("opponent_may_touch").any()


def test_each_drones_view_lists_it_first_and_says_which_it_is():
    obs = Wave(load_scenario("volleyball"), 0, np.arange(4, dtype=np.uint64)).observe(0)
    views, columns = obs.per_drone, obs.spec.columns
    assert views.shape == (4, 3, obs.spec.state_size + 3)
    assert np.array_equal(views[:, 1, columns["position"]], obs["position"][:, [1, 2, 0]].reshape(4, -1))
    assert np.array_equal(views[:, 2, columns["ball_position"]], obs["ball_position"])
    assert np.array_equal(views[0, :, -3:], np.eye(3))


def test_a_mistyped_field_is_answered_with_the_right_name():
    with pytest.raises(KeyError, match="Did you mean 'ball_position'"):
        Wave(load_scenario("volleyball"), 0, np.zeros(1, np.uint64)).observe(0)["ball_pos"]


@pytest.mark.parametrize("team_size", [1, 3, 6])
def test_starts_are_near_the_posts_and_all_different(team_size):
    court = COURTS[team_size]
    obs = Wave(load_scenario("volleyball", {"team_size": team_size}), 0, np.arange(200, dtype=np.uint64)).observe(0)
    assert abs(obs["position"] - court.posts).max() <= 0.25
    assert len(np.unique(obs["position"], axis=0)) == len(np.unique(obs["ball_position"], axis=0)) == 200
    assert obs["possession"].tolist() == [1, 0] * 100
    toss = obs["ball_position"][::2] - obs["position"][::2, court.server]
    assert abs(toss - [0, 0, court.toss_height]).max() <= 0.1001


def test_a_tick_lasts_as_long_as_the_spec_says():
    rally = Rally()
    rally.play(10)
    assert rally.see("time") == pytest.approx(10 * rally.scenario.spec.tick_seconds)


def test_a_ball_far_out_is_posed_at_the_limit_and_not_on_the_other_side():
    rally = Rally().touched_by(0).ball((4, 0.7, 4), (-18, 0, 11))
    assert rally.play() == ("them", "ball_out")
    assert rally.games.poses()[0, 0] == -32767


def rewards(rally):
    return dict(zip(rally.scenario.reward_terms, np.moveaxis(rally.games.rewards()[0], -1, 0), strict=True))


def test_a_touch_is_rewarded_to_the_whole_team_for_one_tick():
    rally = Rally().ball((3, 1.5, 2.16), (0, 0, -5))
    rally.play(1)
    assert rewards(rally)["touch"].tolist() == [[10] * 3, [0] * 3]
    rally.play(1)
    assert not rewards(rally)["touch"].any()


def test_the_result_goes_to_both_teams_and_a_fault_to_its_drone():
    rally = Rally().drone(1, (3, 1.5, 0.31), velocity=(0, 0, -1))
    rally.play()
    assert rewards(rally)["result"].tolist() == [[-100] * 3, [100] * 3]
    assert rewards(rally)["fault"].tolist() == [[0, -100, 0], [0] * 3]


def test_nearness_to_the_ball_pays_only_a_drone_that_may_touch_it():
    rally = Rally().touched_by(1).drone(0, (3, -2.5, 2)).ball((3, -2.5, 5))
    rally.play(1)
    terms = rewards(rally)
    assert terms["ball"][0, :2] == pytest.approx([0.5 / 4, 0], abs=1e-3)
    assert not terms["ball"][1].any()
    assert terms["post"][0] == pytest.approx([0.025, 0.05, 0.05], abs=1e-4)
    assert not terms["result"].any()


def test_metrics_tell_the_story_of_a_rally():
    rally = Rally(1, serve=True).drone(2, (2, 0, 2), attitude=(0.985, 0, -0.174, 0)).ball((1.94, 0, 2.15), (0, 0, -8))
    rally.play(1)
    rally.drone(2, (6, 0, 2), attitude=(1, 0, 0, 0), velocity=0)
    assert rally.play() == ("us", "ball_in")
    ours, theirs = rally.metrics(), rally.metrics(theirs=True)
    assert (ours["touches"], ours["crossings"], ours["possessions"], ours["serve_won"]) == (1, 1, 0, 1)
    assert ours["fastest_shot"] == rally.events[0]["speed"]
    assert ours["one_touch_attacks"] == 0
    assert (theirs["touches"], theirs["crossings"], theirs["possessions"]) == (0, 0, 1)
    assert np.isnan([theirs["fastest_shot"], theirs["serve_won"]]).all()
