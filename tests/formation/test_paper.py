"""The observation and the reward, against the paper's formulas written out in float64."""

import numpy as np
import pytest

from tests.formation.flying import Position, formation, look, rounded, started

GAMES = 300


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def angles(obs):
    """[games, drones], in degrees."""
    course = (obs["target"] - obs["position"].mean(axis=1, dtype=float))[:, None] @ [1, 1j]
    return np.abs(np.angle(obs["velocity"] @ [1, 1j] / course, deg=True))


def nearness(distances, contact, safe):
    return -(0.08 * (1 / distances - 1 / safe) ** 2 * ((contact < distances) & (distances < safe))).sum(axis=1)


def paper_reward(obs, mode_switch):
    drones, target = obs["position"].astype(float), obs["target"]
    centre, (first, second) = drones.mean(axis=1), np.triu_indices(drones.shape[1], 1)
    each = norm(drones - target[:, None])
    mates = norm(drones[:, first] - drones[:, second])
    others = norm(drones[:, :, None] - obs["obstacle_position"][:, None]).reshape(len(obs), -1)
    normal = ~((others.min(axis=1) < 0.3) & mode_switch)
    return {
        "target": -norm(centre - target),
        "boundary": ((10 * np.sin(1.25 * np.pi * (each + 3) / 8) + 10) * (each < 0.5)).sum(axis=1),
        "success": 3000 * (norm(centre - target) < 0.2),
        "formation": -(norm(drones - centre[:, None] - obs["slot"]) ** 2).sum(axis=1) * normal,
        "heading": -(np.maximum(angles(obs) - 20, 0) ** 2 / 100).mean(axis=1) * normal,
        "near_teammate": nearness(mates, 0.04, 0.07),
        "near_obstacle": nearness(others, 0.05, 0.08),
        "collision": -10 * ((mates <= 0.04).sum(axis=1) + (others <= 0.05).sum(axis=1)),
    }


def scrambled(scenario):
    """Games one random tick on from a huddle near the target, among obstacles."""
    games, rows, rng = started(scenario, GAMES), np.arange(GAMES), np.random.default_rng(1)
    states = games.states(rows)
    drones, obstacles, target = states["drones"], states["obstacles"], states["layout"]["target"]
    huddle = 0.8 * target + rng.normal(0, 0.15, target.shape)
    drones["position"] = (huddle[:, None, None] + rng.normal(0, 0.08, drones["position"].shape)).clip(-2, 2)
    drones["velocity"] = rng.normal(0, 0.4, drones["velocity"].shape)
    obstacles["position"][::2, :2] = (huddle[::2, None] + rng.normal(0, 0.1, (GAMES // 2, 2, 2))).clip(-1.9, 1.9)
    games.restore(rows, states)
    games.step(rounded(rng.uniform(-1, 1, (2, GAMES, *scenario.spec.action_shape))))
    return games, states


@pytest.mark.parametrize("settings", [{}, {"mode_switch": False}, {"team_size": 6, "shape": "wedge"}], ids=str)
@pytest.mark.parametrize("seat", [0, 1])
def test_every_drone_gets_the_papers_reward_term_by_term(settings, seat):
    scenario = formation(rules="paper", **settings)
    games, _ = scrambled(scenario)
    expected, terms = paper_reward(look(scenario, games, seat), scenario.mode_switch), games.rewards()[:, seat]
    assert list(expected) == list(scenario.reward_terms)
    for paid, (name, due) in zip(terms.T, expected.items(), strict=True):
        assert np.count_nonzero(due) >= 10, name
        assert np.allclose(paid, due, rtol=1e-3, atol=2e-3), name


def test_the_least_clearance_is_that_of_the_whole_tick():
    scenario = formation(preset="expert", rules="paper")
    games, before = scrambled(scenario)
    after = games.states(np.arange(GAMES))

    def path(part):
        return np.linspace(before[part]["position"], after[part]["position"], 60)

    drones, obstacles, (first, second) = path("drones")[:, :, 0], path("obstacles"), np.triu_indices(7, 1)
    to_obstacles = norm(drones[:, :, :, None] - obstacles[:, :, None]).min(axis=(2, 3)) - 0.05
    gaps = np.minimum(to_obstacles, norm(drones[:, :, first] - drones[:, :, second]).min(axis=2) - 0.04)
    within = gaps.argmin(axis=0) > 0  # the start of a tick counts with the tick before
    assert within.mean() > 0.5
    assert after["flights"]["clearance"][within, 0] == pytest.approx(gaps.min(axis=0)[within], abs=3e-3)


@pytest.mark.parametrize("aside", [0.2, 0.9])
def test_an_obstacle_counts_for_clearance_however_far_it_is_when_teammates_are_farther(aside):
    game = Position(team_size=2, shape="line").obstacle((-0.6, aside))
    game.drones["position"][0] = (-0.6, 0), (0.6, 0)
    assert game.play().metrics()["least_clearance"] == pytest.approx(aside - 0.05, abs=1e-6)


@pytest.mark.parametrize(("distance", "bonus"), [(0, 19.95), (0.2, 20), (0.499, 19.89), (0.501, 0)])
def test_the_boundary_bonus_peaks_on_the_circle_of_arrival(distance, bonus):
    game = Position()
    game.drones["position"][0, 0] = (1.7 - distance, -1.5)
    assert game.play().reward()["boundary"] == pytest.approx(bonus, abs=0.005)


def test_flying_backwards_costs_256_a_tick():
    assert Position().team((0, -1.5), (-1, 0)).play().reward()["heading"] == pytest.approx(-256)


def test_the_nearest_miss_costs_less_than_a_collision():
    game = Position().team((0, 0)).obstacle((0, 0.20001))
    game.drones["position"][0, 2] = game.drones["position"][0, 1] + (0.04001, 0)
    reward = game.play().reward()
    assert (reward["near_teammate"], reward["near_obstacle"]) == pytest.approx((-9.18, -4.5), abs=0.02)
    assert reward["collision"] == 0


@pytest.mark.parametrize(("distance", "avoiding"), [(0.299, True), (0.301, False)])
def test_one_obstacle_near_one_drone_relaxes_the_reward_but_not_the_shape_error(distance, avoiding):
    game = Position().team((0, 0), errors=[(0, 0.1), (0, -0.05), (0, -0.05)]).obstacle((0, 0.25 + distance))
    assert game.at_tick(44).play().reward()["formation"] == pytest.approx(0 if avoiding else -0.015)
    assert game.metrics()["avoidance_share"] == avoiding
    assert game.metrics()["shape_error"] == pytest.approx(0.1 * (0.015 / 3) ** 0.5, rel=1e-4)


@pytest.mark.parametrize(("settings", "size"), [({}, 29), ({"team_size": 8, "obstacles": 12}, 47)], ids=str)
def test_each_drones_own_view_begins_with_the_papers_vector(settings, size):
    scenario = formation(rules="paper", **settings)
    obs = look(scenario, scrambled(scenario)[0], seat=1)
    assert obs["paper_view"].shape == (GAMES, scenario.team_size, size)
    assert np.array_equal(obs.per_drone[..., :size], obs["paper_view"])
    for drone in range(scenario.team_size):
        team = np.roll(obs["position"], -drone, axis=1)
        points = [obs["target"][:, None], team[:, 1:], team.mean(axis=1, keepdims=True), obs["obstacle_position"]]
        offsets = (np.concatenate(points, axis=1) - team[:, :1]).reshape(GAMES, -1)
        angle = np.radians(angles(obs)[:, drone, None])
        expected = np.hstack([team[:, 0], obs["velocity"][:, drone], offsets, angle])
        assert np.allclose(obs["paper_view"][:, drone], expected, atol=1e-4)


def test_a_drone_at_rest_has_no_heading_error():
    game = Position().play()
    assert not game.see("paper_view")[:, -1].any()
    assert game.reward()["heading"] == 0


def test_the_papers_view_leaves_the_other_fields_as_they_are():
    full, plain = (started(formation(paper_view=wanted), 70).observe(0)[0] for wanted in (True, False))
    assert np.array_equal(full[:, 3 * 29 :], plain)
