"""Motion, the three ways that a flight ends, the score and the ruling."""

import numpy as np
import pytest

from arena.outcome import RULING
from tests.formation.flying import HOME, ROW, Position, formation, house, look, rounded, started


def test_a_drone_moves_with_its_new_velocity():
    game = Position().play(action=(1, -0.5))
    assert game.see("velocity")[0] == pytest.approx([0.5, -0.25], abs=1e-4)
    assert game.see("position").mean(axis=0) == pytest.approx([-1.45, -1.525], abs=1e-5)


def test_speed_is_capped_by_its_norm():
    assert Position().play(3, action=(1, 1)).see("velocity")[0] == pytest.approx([0.5**0.5] * 2)


def test_damping_takes_its_share_before_the_action_adds():
    game = Position(damping=0.25).team(HOME, (0.8, 0)).play(action=(0.2, 0))
    assert game.see("velocity")[0] == pytest.approx([0.7, 0], abs=1e-4)


def test_the_edge_stops_a_drone_on_that_axis_alone():
    game = Position().team((0, 1.82), (0.6, 0.8)).play()
    assert game.see("position")[0] == pytest.approx([0.06, 2])
    assert game.see("velocity")[:2] == pytest.approx(np.array([[0.6, 0], [0.6, 0.8]]))


def test_the_edge_reflects_an_obstacle():
    game = Position().obstacle((1.95, -1), (0.6, 0.2)).play()
    assert game.see("obstacle_position")[0] == pytest.approx([1.93, -0.98])
    assert game.see("obstacle_velocity")[0] == pytest.approx([-0.6, 0.2])


@pytest.mark.parametrize(("aside", "stops"), [(0.049, ["contact"]), (0.051, [])])
def test_contact_with_an_obstacle_is_found_between_ticks(aside, stops):
    game = Position().team((0, 0), (1, 0)).obstacle((0.2, 0.15 + aside), (-3, 0)).play()
    assert np.linalg.norm(game.see("position") - game.see("obstacle_position"), axis=1).min() > 0.1
    assert game.stops() == stops
    assert game.flights["clearance"][0] == pytest.approx(aside - 0.05, abs=1e-5)


@pytest.mark.parametrize(("aside", "stops"), [(0.039, ["contact"]), (0.041, [])])
def test_contact_between_teammates_is_found_between_ticks(aside, stops):
    game = Position()
    game.drones["position"][0, 1:], game.drones["velocity"][0, 1:] = [(0, 0), (0.1, aside)], [(1, 0), (-1, 0)]
    assert game.play().stops() == stops


def test_a_contact_names_its_drone_and_what_it_touched():
    game = Position().team((0, 0))
    game.obstacle(game.slots[2] + (0.04, 0)).play()
    (event,) = game.events
    assert (event["drone"], event["detail"]) == (2, 1)
    assert event["position"] == pytest.approx([*game.slots[2], 0])


def test_contact_overrules_an_arrival_in_the_same_tick():
    game = Position().team((1.45, -1.5), (1, 0)).obstacle((1.58, -1.35)).play()
    assert game.stops() == ["contact"]
    assert (game.metrics()["score"], game.reward()["success"]) == (0, 0)


@pytest.mark.parametrize(("error", "stops"), [(0.049, ["arrival"]), (0.051, [])])
def test_a_team_arrives_only_with_every_drone_at_its_slot(error, stops):
    errors = [(0, error), (0, -error / 2), (0, -error / 2)]
    assert Position().team((1.6, -1.5), errors=errors).play().stops() == stops


def test_a_team_that_was_already_in_the_circle_arrives_at_the_end_of_the_tick():
    assert Position().team((1.55, -1.5), (1, 0)).at_tick(30).play().metrics()["arrival_time"] == pytest.approx(3.1)


def test_an_arrival_is_timed_within_its_tick_and_pays_for_shape_error_in_seconds():
    game = Position().team((1.475, -1.5), (1, 0)).at_tick(31)
    assert game.play().metrics()["arrival_time"] == pytest.approx(3.125)

    game = Position().team((1.4001, -1.5), (1, 0)).at_tick(31)  # a trip of 3.2 m that takes 3.2 s
    game.flights["shape_error"] = 0.03
    assert game.play().metrics()["score"] == pytest.approx(92.857, abs=0.005)


def test_a_flight_that_runs_out_of_time_scores_its_progress():
    game = Position().team((0, -1.5)).at_tick(43)
    game.flights["shape_error"] = 0.1
    assert game.play().stops() == []
    assert game.play().stops() == ["time_up"]
    assert game.metrics()["score"] == pytest.approx(20 * (1.5 / 3) / 2, abs=1e-4)


def test_the_worst_arrival_beats_the_best_flight_that_runs_out_of_time():
    game = Position().team((1.6, -1.5)).team((1.499, -1.5), seat=1).at_tick(44)
    game.flights["shape_error"][0] = 10
    assert game.play().ruling == (0, "out_of_time")
    assert game.metrics(0)["score"] > 50 > 20 > game.metrics(1)["score"] > 19.9


@pytest.mark.parametrize(("behind", "ruling"), [(0.06, ("draw", "dead_heat")), (0.07, (0, "outflown"))])
def test_a_lead_of_under_a_point_is_a_draw(behind, ruling):
    game = Position().team((1.49, -1.5), (1, 0)).team((1.49 - behind, -1.5), (1, 0), seat=1).at_tick(31)
    assert game.play().ruling == ruling
    assert (game.metrics(0)["score"] - game.metrics(1)["score"] < 1) == (ruling[0] == "draw")


def test_the_ruling_waits_for_both_flights_and_says_why_the_loser_lost():
    game = Position().team((0, -1.5), (1, 0), seat=1).obstacle(np.add(HOME, (0, 0.15))).play(45)
    assert (game.stops(0), game.stops(1), game.ruling) == (["contact"], ["arrival"], (1, "hit_obstacle"))
    assert game.events[-1]["drone"] == 0

    game = Position().team((1.6, -1.5), seat=1)
    assert game.play(45, action=-game.slots).ruling == (1, "hit_teammate")


def test_two_teams_that_get_nowhere_draw():
    assert Position().play(45).ruling == ("draw", "both_failed")


def test_a_team_that_has_stopped_stays_where_it_is_and_earns_nothing():
    game = Position().team((1.6, -1.5), (1, 0)).play()
    assert game.reward()["success"] == 3000
    place, metrics = game.see("position"), game.metrics()
    game.play(3, action=(1, 1))
    assert not any(game.reward().values())
    assert np.array_equal(game.see("position"), place)
    assert (game.see("flying"), game.metrics(), game.stops()) == (0, metrics, ["arrival"])


def test_under_the_papers_rules_a_team_flies_on_from_contact_and_arrives_out_of_shape_but_scores_nothing():
    game = Position(rules="paper").team((1, -1.5), (1, 0), errors=[(0, 0.2), (0, -0.1), (0, -0.1)])
    game.obstacle((1.2, -1.15)).play(2)
    assert (game.stops(), game.reward()["collision"]) == ([], -10)
    assert game.play(10).stops() == ["arrival"]
    assert [game.metrics()[name] for name in ("arrival", "contact", "score")] == [1, 1, 0]


def test_a_withdrawn_seat_has_no_stop_and_no_metrics_and_the_others_stop_brings_the_ruling():
    game = Position().team((1.6, -1.5)).team((1.6, -1.5), seat=1)
    game.games.restore(ROW, game.states)
    game.games.withdraw(ROW, 1)
    with pytest.raises(ValueError, match="while the other is still flying"):
        game.games.withdraw(ROW, 0)
    game.states[:] = game.games.states(ROW)
    assert (game.play().stops(0), game.stops(1), game.ruling) == (["arrival"], [], (0, "unopposed"))
    assert np.isnan(list(game.metrics(1).values())).all()


def test_nothing_that_a_seat_sees_or_earns_depends_on_its_rival():
    scenario, rows = formation(preset="expert", paper_view=True), np.arange(70)
    batches, ours = [started(scenario, 70) for _ in range(3)], house(scenario, "potential")
    batches[2].withdraw(rows, 1)
    rivals, live = [house(scenario, name) for name in ("pro", "rookie", "idle")], np.ones((3, 70), bool)
    for _ in range(45):
        seen = []
        for games, rival, playing in zip(batches, rivals, live, strict=True):
            events = games.step(rounded([ours(look(scenario, games, 0)), rival(look(scenario, games, 1))]))
            seen.append((np.hstack([games.observe(0)[0], games.rewards()[:, 0, 0]]), playing.copy()))
            playing[events["game"][events["kind"] == RULING]] = False
            games.reset(rows[~playing], np.zeros((~playing).sum(), np.uint64), np.zeros((~playing).sum(), np.uint8))
        for view, playing in seen[1:]:
            assert np.array_equal(view[playing & seen[0][1]], seen[0][0][playing & seen[0][1]])


@pytest.mark.parametrize(
    ("part", "field", "value", "rule"),
    [
        ("drones", "position", 2.1, "on the map"),
        ("obstacles", "velocity", 50, "velocity"),
        ("layout", "target", -1.5, "from the start"),
        ("layout", "target", 3, "target must be on the map"),
        ("layout", "ticks", 45, "0 to 44 ticks"),
        ("flights", "status", 1, "still be flying"),
        ("flights", "status", 9, "status"),
        ("flights", "touched", 1, "culprit"),
        ("flights", "culprit", 3, "culprit"),
        ("flights", "shape_error", -0.1, "negative"),
    ],
)
def test_a_state_that_the_rules_cannot_go_on_from_is_refused(part, field, value, rule):
    game = Position()
    game.states[part][field] = value
    with pytest.raises(ValueError, match=rule):
        game.play()
