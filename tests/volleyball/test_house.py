from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import arena
from arena.scenarios.volleyball.house import TEAMS
from arena.scenarios.volleyball.house.controller import _play
from arena.scenarios.volleyball.scenario import Event

STARTER = f"{Path(__file__).parents[2] / 'agents' / 'starter' / 'numpy_policy.py'}:policy"
PLAYING_TEAMS = [name for name in TEAMS if name != "idle"]
OTHER_SETTINGS = [(1, "rates"), (6, "rates"), (1, "rotors"), (3, "rotors"), (6, "rotors")]
FLYING_FAULTS = ("drone_too_low", "drone_at_net", "drones_too_close", "drone_strayed")
SEED = 41


@cache
def match(a, b, games=1000, team_size=3, control="rates"):
    a, b = (f"house:{name}" if name in TEAMS else name for name in (a, b))
    settings = {"team_size": team_size, "control": control}
    return arena.play_match("volleyball", a, b, games=games, seed=SEED, settings=settings)


def win_share(result):
    return result.wins[0] / result.games


def crossings_per_rally(result):
    return sum(seat["crossings"] for seat in result.metrics)


def per_possession(result, *metrics):
    return sum(result.metrics[0][metric] for metric in metrics) / result.metrics[0]["possessions"]


def share_returned(result):
    return per_possession(result, "one_touch_attacks", "two_touch_attacks", "three_touch_attacks")


def rallies_against_itself(name, folder):
    arena.play_match("volleyball", f"house:{name}", f"house:{name}", games=16, seed=SEED, replay=folder / name)
    replay = arena.read_replay(folder / name)
    return [replay.game(game) for game in range(replay.games)]


def upper_height(name, kind, folder):
    """Of the ball at the higher events of this kind, leaving out the serve and its crossing."""
    events = np.concatenate([rally.events[2:] for rally in rallies_against_itself(name, folder)])
    return np.percentile(events["position"][events["kind"] == kind, 2], 80)


def test_there_are_six_teams_and_each_describes_itself():
    assert set(TEAMS) == {"idle", "rookie", "lobber", "placer", "spiker", "pro"}
    assert len({team.__doc__.splitlines()[0] for team in TEAMS.values()}) == len(TEAMS)


def test_pro_beats_idle_in_98_percent():
    assert win_share(match("pro", "idle")) >= 0.98


def test_pro_beats_rookie_in_75_percent():
    assert win_share(match("pro", "rookie")) >= 0.75


def test_rookie_clearly_beats_idle():
    assert win_share(match("rookie", "idle")) >= 0.9


def test_rookie_returns_most_gentle_balls():
    assert share_returned(match("rookie", "rookie")) > 0.5


def test_idle_never_touches_the_ball():
    result = match("pro", "idle")
    assert result.metrics[1]["touches"] == 0
    assert set(result.losses(1)) == {"ball_in", "missed_serve"}


def test_pro_against_itself_averages_three_crossings():
    assert crossings_per_rally(match("pro", "pro")) >= 3


def test_pro_against_itself_draws_under_15_percent():
    assert match("pro", "pro").draws < 150


def test_pro_against_itself_shows_no_seat_bias():
    first, second = match("pro", "pro").wins
    assert abs(first - second) < 3 * np.sqrt(first + second)  # standard deviations of a fair coin


def test_pro_against_itself_favours_neither_server_nor_receiver():
    result = match("pro", "pro")
    server_wins = np.count_nonzero(result.outcomes["winner"] == result.outcomes["side"])
    assert 0.25 <= server_wins / sum(result.wins) <= 0.75


@pytest.mark.parametrize("opponent", PLAYING_TEAMS)
def test_spiker_attacks_with_three_touches_in_most_possessions(opponent):
    assert per_possession(match("spiker", opponent), "three_touch_attacks") > 0.5


@pytest.mark.parametrize("name", PLAYING_TEAMS)
def test_rallies_seldom_end_in_a_flying_fault(name):
    result = match(name, "pro")
    assert sum(result.endings.get(ending, 0) for ending in FLYING_FAULTS) < 0.05 * result.games


@pytest.mark.parametrize(
    ("name", "attack"),
    [("lobber", "one_touch_attacks"), ("placer", "two_touch_attacks"), ("pro", "two_touch_attacks")],
)
def test_a_team_attacks_with_the_touches_of_its_style(name, attack):
    result = match(name, "rookie")
    assert per_possession(result, attack) > 0.8 * share_returned(result)


def test_lobber_crosses_the_net_far_higher_than_placer(tmp_path):
    assert upper_height("lobber", Event.CROSSING, tmp_path) > upper_height("placer", Event.CROSSING, tmp_path) + 2


def test_spiker_attacks_from_higher_than_pro_and_pro_from_higher_than_placer(tmp_path):
    spiker, pro, placer = (upper_height(name, Event.TOUCH, tmp_path) for name in ("spiker", "pro", "placer"))
    assert spiker - 0.5 > pro > placer + 0.5


@pytest.mark.parametrize(("team_size", "control"), OTHER_SETTINGS)
@pytest.mark.parametrize("name", PLAYING_TEAMS)
def test_every_team_serves_and_returns_in_every_setting(name, team_size, control):
    assert win_share(match(name, "idle", 64, team_size, control)) >= 0.85
    assert share_returned(match(name, "rookie", 64, team_size, control)) > 0.5


@pytest.mark.parametrize("name", TEAMS)
def test_an_action_depends_on_its_own_game_and_not_on_the_batch(name):
    class Checked(TEAMS[name]):
        def __call__(self, obs):
            actions = super().__call__(obs)
            for rows in (np.arange(len(obs))[::-1], [len(obs) - 1]):
                others = arena.Observation(obs.spec, obs.games[rows], obs.tick[rows], obs.state[rows])
                assert_array_equal(super().__call__(others), actions[rows])
            return actions

    assert arena.play_match("volleyball", Checked, "house:pro", games=8, seed=SEED).faults == (None, None)


def test_one_compilation_serves_every_style_setting_and_batch_size():
    for name, (team_size, control) in zip(PLAYING_TEAMS, OTHER_SETTINGS, strict=True):
        match(name, "idle", 1, team_size, control)
    assert len(_play.signatures) == 1


def test_the_numpy_starter_lands_most_serves_and_clearly_beats_idle():
    result = match(STARTER, "idle", 200)
    assert result.metrics[0]["serve_won"] > 0.8
    assert win_share(result) > 0.9


def test_the_numpy_starter_returns_balls():
    assert share_returned(match(STARTER, "rookie", 100)) > 0.5


@pytest.mark.parametrize("team_size", [1, 6])
def test_the_numpy_starter_plays_other_team_sizes(team_size):
    assert win_share(match(STARTER, "idle", 100, team_size)) > 0.75
