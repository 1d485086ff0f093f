"""The house pilots, through whole heats."""

from dataclasses import replace

import numpy as np
import pytest

import arena
from arena.scenarios import load_scenario
from arena.scenarios.games import quantize
from arena.scenarios.racing.house.memory import Memory
from arena.scenarios.wave import Wave
from tests.support.heat import own_track, started

REPORT_TRACKS = ["straight_3", "straight_5", "straight_10", "slalom_3", "slalom_5", "random_5"]
AWKWARD_TRACKS = {
    "hairpins": own_track((12, 0, 2, 0), (12, 4, 2, 180), (0, 4, 2, 180), (0, 8, 2, 0), start=(0, 0, 2)),
    "stack": own_track((8, 0, 1, 0), (8, 0, 3.7, 180), (8, 0, 6.4, 0), start=(0, 0, 1), laps=2),
    "from behind": own_track((6, 0, 2, 180), (14, 0, 2, 180), (22, 3, 2, 200), start=(0, 0, 2)),
    "climb and dive": own_track((4, 0, 14, 0), (7, 2, 1, 90), (7, 6, 20, -90), start=(0, 0, 0.5)),
    "one gate": own_track((5, 0, 2, 30), start=(0, 0, 2), laps=4),
    "long legs": own_track((150, 0, 3, 0), (150, 8, 3, 180), (-20, 8, 3, 90), start=(0, 0, 2)),
    "blocked line": own_track((20, 1, 2, 0), (10, 1.5, 2, 180), start=(0, 0, 2)),
}


def race(a, b="idle", games=32, **settings):
    return arena.play_match("racing", f"house:{a}", f"house:{b}", games=games, seed=11, settings=settings)


def solo(pilot, games=32, **settings):
    return race(pilot, games=games, **settings).metrics[0]


def score(result):
    return (result.wins[0] + result.draws / 2) / result.games


def built(scenario, name, games=1):
    return scenario.house()[name](arena.MatchInfo("racing", 1, scenario.public_settings, scenario.spec, games, 3))


def fly(scenario, games, pilot, ticks):
    """Both seats fly the first one's sticks, which are returned."""
    ids, flown = np.arange(games.count, dtype=np.int32), []
    for tick in range(ticks):
        obs = arena.Observation(scenario.spec, ids, np.full_like(ids, tick), *games.observe(0))
        if not obs["racing"].all():
            break
        flown.append(pilot(obs))
        actions = np.empty((2, *flown[-1].shape), np.int16)
        assert quantize(np.stack([flown[-1]] * 2), actions)
        games.step(actions)
    return np.array(flown)


@pytest.mark.parametrize("track", REPORT_TRACKS)
def test_pro_completes_99_percent_of_each_report_track(track):
    assert solo("pro", 200, track=track)["completion"] >= 0.99


@pytest.mark.parametrize(
    ("track", "seconds"), [("straight_3", 1.2), ("split_s", 17.5), ("alphapilot", 10), ("random_10", 5.5)]
)
def test_pro_is_sure_and_near_the_limit_of_the_vehicle(track, seconds):
    """The report flies straight_3 in 1.58 s, and a flat-out dash over its 15 m takes 1.14 s."""
    metrics = solo("pro", track=track)
    assert metrics["completion"] >= 0.95
    assert metrics["lap_time"] < seconds


def test_pro_finishes_the_longest_straight_within_the_time_limit():
    assert solo("pro", 2, track="straight_200")["completion"] == 1


@pytest.mark.parametrize("name", AWKWARD_TRACKS)
def test_pro_flies_an_organizers_own_track(name):
    assert solo("pro", 10, track=AWKWARD_TRACKS[name])["completion"] >= 0.9


@pytest.mark.parametrize(
    "settings",
    [{"level": 2, "randomize": True}, {"level": 3}, {"gates_ahead": 1}, {"gates_ahead": 2}, {"gate_opening": 0.9}],
    ids=str,
)
def test_pro_stays_sure_in_other_settings(settings):
    assert solo("pro", 64, **settings)["completion"] >= 0.95


@pytest.mark.parametrize(("pilot", "camera"), [("pro", False), ("vision", True)])
def test_a_pilot_that_starts_beyond_a_missed_gate_comes_round_again(pilot, camera):
    scenario, games = started(1, track=own_track((10, 0, 5, 0)), camera=camera)
    states = games.states(np.array([0]))
    states["drones"]["position"], states["drones"]["velocity"] = (11, 3, 5), (8, 0, 0)
    games.restore(np.array([0]), states)
    fly(scenario, games, built(scenario, pilot), 500)
    metrics = dict(zip(scenario.metrics, games.metrics(games.states(np.array([0])))[0, 0], strict=True))
    assert metrics["completion"] == 1


def test_daredevil_beats_pro_when_it_finishes_and_often_crashes():
    result = race("daredevil", "pro", games=300)
    finished = result.outcomes["metrics"][:, 0, list(result.scenario.metrics).index("completion")] == 1
    assert 0.4 < finished.mean() < 0.8
    assert (result.outcomes["winner"][finished] == 0).mean() > 0.9


@pytest.mark.parametrize(("better", "worse"), [("pro", "steady"), ("steady", "rookie"), ("rookie", "idle")])
def test_each_pilot_beats_the_next(better, worse):
    assert score(race(better, worse, track=REPORT_TRACKS)) > 0.9


@pytest.mark.parametrize("camera", [False, True])
def test_idle_hovers_until_it_is_stopped(camera):
    metrics = solo("idle", 2, camera=camera, randomize=True)
    assert (metrics["timeout_rate"], metrics["gates_passed"]) == (1, 0)


def test_two_pros_on_one_track_seldom_touch():
    result = race("pro", "pro", games=100, contact=True)
    assert result.endings.get("disqualified", 0) <= 3
    assert min(seat["completion"] for seat in result.metrics) >= 0.9


@pytest.mark.parametrize(
    ("track", "width"), [("straight_5", 160), ("slalom_5", 160), ("random_5", 160), ("slalom_5", 64), ("slalom_5", 320)]
)
def test_vision_completes_90_percent_from_pixels(track, width):
    assert solo("vision", 20, track=track, camera=True, image_width=width)["completion"] >= 0.9


def test_vision_searches_for_a_gate_that_is_out_of_view():
    track = own_track((6, 0, 3, 0), (4, -8, 3, -110), (-3, -6, 5, 120), start=(0, 0, 3))
    assert solo("vision", 10, track=track, camera=True)["completion"] >= 0.9


@pytest.mark.parametrize(("better", "worse"), [("pro", "vision"), ("vision", "rookie")])
def test_each_camera_pilot_beats_the_next(better, worse):
    assert score(race(better, worse, games=24, camera=True, track=["straight_5", "slalom_5", "random_5"])) > 0.75


@pytest.mark.parametrize("camera", [False, True])
def test_a_reused_id_is_flown_as_by_a_new_pilot(camera):
    settings = {"track": "random_5", "camera": camera, "randomize": True}
    scenario, earlier = started(3, seeds=[7, 8, 9], **settings)
    used = built(scenario, "rookie", 3)
    fly(scenario, earlier, used, 90)
    again, afresh = (fly(*started(3, **settings), pilot, 90) for pilot in (used, built(scenario, "rookie", 3)))
    assert np.array_equal(again, afresh)


def test_memory_follows_the_games_that_are_shown_and_not_their_ids():
    memory, later = Memory(), np.ones(10, np.int32)
    stayer = memory.recall(np.array([999_999], np.int32), later[:1])
    memory.minds["passed"][stayer] = 4
    for wave in range(50):
        games = np.array([*range(9 * wave, 9 * wave + 9), 999_999], np.int32)
        slots = memory.recall(games, later)
        assert memory.minds["passed"][slots].tolist() == [0] * 9 + [4]
        memory.minds["passed"][slots] = 4
    assert len(memory.minds) <= 20


@pytest.mark.parametrize("camera", [False, True])
def test_actions_are_finite_whatever_is_observed(camera):
    scenario, rng = load_scenario("racing", {"camera": camera, "contact": True}), np.random.default_rng(0)
    pilot, obs = built(scenario, "pro", 40), Wave(scenario, 0, np.arange(40, dtype=np.uint64)).observe(0)
    for tick in range(30):
        wild = rng.choice(np.float32([0, 1, -1, 1e-40, 2000, -3e38, np.inf, np.nan]), obs.state.shape)
        state = np.where(rng.random(obs.state.shape) < 0.05, wild, obs.state)
        noise = {
            name: np.where(rng.random(image.shape) < 0.01, np.uint8(255), image) for name, image in obs.images.items()
        }
        assert np.isfinite(pilot(replace(obs, tick=obs.tick + tick, state=state, images=noise))).all()
