"""Settings, shapes and layouts, and what is recorded and drawn of them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.scenarios import load_scenario
from arena.scenarios.canvas import SEAT_COLOURS
from tests.formation.flying import HOME, fly_alone, formation, look, started

SHAPES = ("polygon", "line", "wedge")


def first_look(count=1, **settings):
    scenario = formation(**settings)
    return look(scenario, started(scenario, count))


def test_a_preset_fills_in_only_what_is_not_set():
    assert load_scenario("formation") == formation(preset="expert")
    scenario = formation(preset="hard", team_size=5)
    assert (scenario.team_size, scenario.obstacles, scenario.obstacle_speed, scenario.shape) == (5, 12, 0.06, "polygon")
    assert load_scenario("formation", scenario.model_dump()) == scenario


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("team_size", 1),
        ("team_size", 9),
        ("team_size", True),
        ("obstacles", -1),
        ("obstacles", 129),
        ("obstacle_speed", 0.31),
        ("obstacle_speed", float("nan")),
        ("damping", 0.6),
        ("shape", "ring"),
        ("preset", "easy"),
        ("preset", ["base"]),
    ],
)
def test_a_setting_out_of_range_is_refused_by_name(key, value):
    with pytest.raises(arena.ArenaError, match=f"'{key}' should be"):
        formation(**{key: value})


@pytest.mark.parametrize("size", range(2, 9))
def test_a_polygon_is_regular_with_a_corner_to_the_north(size):
    radius = max(0.15, 0.1 / np.sin(np.pi / size))
    corners = 1j * radius * np.exp(2j * np.pi * np.arange(size) / size)
    assert first_look(team_size=size)["slot"][0] @ [1, 1j] == pytest.approx(corners, abs=1e-6)


def test_a_line_and_a_wedge_face_the_far_corner():
    line, wedge = (first_look(team_size=5, shape=shape)["slot"][0] @ [1, 1] / 2**0.5 for shape in ("line", "wedge"))
    assert line == pytest.approx(np.zeros(5), abs=1e-6)
    assert wedge - wedge.min() == pytest.approx([0, 0.125, 0.25, 0.125, 0], abs=1e-6)


@given(st.integers(2, 8), st.sampled_from(SHAPES), st.integers(1, 128), st.floats(0, 0.3))
def test_every_accepted_setting_gives_a_fair_start(size, shape, obstacles, speed):
    obs = first_look(30, team_size=size, shape=shape, obstacles=obstacles, obstacle_speed=speed)
    slots, trips = obs["slot"][0], np.linalg.norm(obs["target"] - HOME, axis=1)
    assert slots.sum(axis=0) == pytest.approx([0, 0], abs=1e-6)
    assert np.allclose(obs["position"], HOME + slots)
    assert np.abs(obs["position"]).max() < 2
    assert not obs["velocity"].any()
    assert np.linalg.norm(slots[:, None] - slots, axis=2)[np.triu_indices(size, 1)].min() > 0.12
    assert 2 <= trips.min() <= trips.max() <= 3.5
    assert np.abs(obs["target"][:, None] + slots).max() <= 2
    assert np.linalg.norm(obs["obstacle_position"][:, :, None] - obs["position"][:, None], axis=3).min() > 0.3499
    assert np.abs(obs["obstacle_position"]).max() <= 1.97
    assert np.abs(obs["obstacle_velocity"]).max() <= 10 * speed + 1e-6


def test_targets_and_obstacles_cover_their_ranges_evenly():
    obs = first_look(2000, preset="hard")
    assert np.abs(obs["target"]).max() == pytest.approx(1.7, abs=0.01)
    assert (obs["target"] @ [1, -1]).mean() == pytest.approx(0, abs=0.15)
    velocities = obs["obstacle_velocity"].reshape(-1, 2)
    assert np.quantile(velocities, [0, 0.25, 0.5, 0.75, 1]) == pytest.approx([-0.6, -0.3, 0, 0.3, 0.6], abs=0.01)
    assert np.corrcoef(velocities.T)[0, 1] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("damping", [0, 0.5])
def test_every_team_can_reach_every_target_in_time_and_in_shape(shape, damping):
    for size in range(2, 9):
        flights = fly_alone(formation(team_size=size, shape=shape, damping=damping, obstacles=0), "rookie")
        assert flights["arrival"].all()
        assert flights["score"].min() > 95


@pytest.mark.parametrize("obstacles", [0, 8])
def test_a_replay_holds_the_layout_and_can_be_drawn(tmp_path, obstacles):
    scenario, path = formation(obstacles=obstacles), tmp_path / "match.replay"
    arena.play_match(
        "formation", "house:pro", "house:idle", games=2, seed=1, settings=scenario.model_dump(), replay=path
    )
    game = arena.read_replay(path).game(1)
    centres = game.poses["position"][-1].mean(axis=1)
    assert np.linalg.norm(centres[0] - game.scenery["target"]) < 0.2
    assert centres[1] == pytest.approx(HOME, abs=1e-3)
    assert game.poses["obstacle_position"].shape[1:] == (obstacles, 2)

    last = scenario.draw(game.poses, game.scenery)
    assert all((last == colour).all(axis=2).any() for colour in SEAT_COLOURS)
    assert scenario.draw({name: poses[:1] for name, poses in game.poses.items()}, game.scenery).shape == last.shape
