import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import arena
from arena.scenarios.racing import track_report
from tests.support.heat import ROW, Heat, own_track, started

ROWS = np.arange(300)


def fields(scenario, games, seat=0):
    return arena.Observation(scenario.spec, ROWS[: games.count], ROWS[: games.count], *games.observe(seat))


def test_a_run_starts_level_at_rest_facing_gate_one_with_its_rotors_holding_a_hover():
    obs = fields(*started(300, randomize=True))
    nose = Rotation.from_quat(np.roll(obs["attitude"], -1, axis=1)).apply([1, 0, 0])
    ahead = (obs["gate_offset"][:, 0] - obs["last_gate_offset"]) * (1, 1, 0)
    assert nose == pytest.approx(ahead / np.linalg.norm(ahead, axis=1, keepdims=True), abs=1e-5)
    assert obs["acceleration"] == pytest.approx(np.tile([0, 0, 9.81], (300, 1)), abs=1e-4)
    assert not obs["velocity"].any()


def test_the_coming_gates_run_on_into_the_next_lap_and_the_last_one_repeats():
    track = own_track((10, 0, 5, 0), (20, 5, 5, 90), (10, 10, 6, 180), laps=2)
    heat = Heat(track=track, gates_ahead=4).put((15, 0, 5), next_gate=1, attitude=(0.5**0.5, 0, 0, 0.5**0.5)).play(0)
    assert heat.see("gate_offset").tolist() == [[5, 5, 0], [-5, 10, 1], [-5, 0, 0], [5, 5, 0]]
    assert heat.see("gate_heading").tolist() == [[0, 1], [-1, 0], [1, 0], [0, 1]]
    assert heat.see("next_gate") == pytest.approx([5, -5, 0], abs=1e-5)
    assert (heat.see("last_gate_offset").tolist(), heat.see("gates_left")) == ([-5, 0, 0], 5)
    heat.runs["laps_done"] = 1
    assert heat.play(0).see("gate_offset").tolist() == [[5, 5, 0], *[[-5, 10, 1]] * 3]


def test_the_accelerometer_reads_the_change_of_velocity_less_gravity():
    heat = Heat(randomize=True).put((0, 0, 5), (8, 3, 0)).play(40, sticks=(0, 0, 0, 0))
    before = heat.see("velocity")
    reading = heat.play(1, sticks=(0, 0, 0, 0)).see("acceleration")
    assert reading == pytest.approx((heat.see("velocity") - before) / 0.02 + (0, 0, 9.81), abs=0.1)


@pytest.mark.parametrize(
    ("settings", "spreads"),
    [({}, (0, 0, 0, 0)), ({"level": 1}, (0.1, 0.1, 0, 0)), ({"randomize": True}, (0.1, 0.1, 0.25, 0.25))],
)
def test_both_drones_get_the_same_draw_of_the_vehicle(settings, spreads):
    drones = started(300, **settings)[1].states(ROWS)["drones"]
    lag = -0.005 / np.log1p(-drones["motor_response"].astype(float)) / 0.033
    for factor, spread in zip((drones["mass"], drones["inertia"], drones["drag"], lag), spreads, strict=True):
        assert np.array_equal(factor[:, 0], factor[:, 1])
        assert (factor.min(), factor.max()) == pytest.approx((1 - spread, 1 + spread), abs=0.04 * spread + 1e-5)


def test_level_two_shifts_gates_in_secret_and_a_stack_together():
    scenario, games = started(300, track="split_s", level=2)
    gates, obs = games.states(ROWS)["gates"], fields(scenario, games)
    shift, (cos, sin) = gates["position"] - gates["planned_position"], np.moveaxis(gates["planned_heading"], -1, 0)
    turn = np.arcsin(cos * gates["heading"][..., 1] - sin * gates["heading"][..., 0])
    along, across = cos * shift[..., 0] + sin * shift[..., 1], cos * shift[..., 1] - sin * shift[..., 0]
    assert [abs(each).max() for each in (along, across, shift[..., 2], turn)] == pytest.approx(
        [0, 0.15, 0.1, 0.2], abs=2e-3
    )
    assert shift[:, 3] == pytest.approx(shift[:, 4], abs=1e-6)
    assert turn[:, 3] == pytest.approx(turn[:, 4], abs=1e-6)
    plain = fields(*started(300, track="split_s", level=1))
    assert not obs["gate_known"].any()
    assert all(np.array_equal(obs[name], plain[name]) for name in scenario.spec.shapes if name != "gate_known")


def test_a_gates_true_pose_is_told_from_three_metres_and_then_remembered():
    heat = Heat(level=2)
    truth = heat.states["gates"]["position"][0, 0].copy()
    assert heat.put(truth - (3.01, 0, 0)).play(1).see("gate_known")[0] == 0
    assert heat.put(truth - (2.99, 0, 0)).play(1).see("gate_known").tolist() == [1, 0, 0, 0, 0]
    assert heat.put((0, 0, 5)).play(1).see("gate_offset")[0] + heat.see("position") == pytest.approx(truth)


def test_a_gate_that_a_drill_moves_is_seen_and_judged_in_its_new_place():
    heat = Heat()
    heat.states["gates"]["position"][0, 0] = 10, 30, 5
    assert heat.put((9, 30, 5), (10, 0, 0)).play(0).see("next_gate") == pytest.approx([1, 0, 0])
    assert heat.play(10).kinds() == ["gate"]


@pytest.mark.parametrize(
    ("part", "name", "value", "rule"),
    [
        ("runs", "next_gate", 3, "next gate"),
        ("runs", "laps_done", 1, "next gate"),
        ("runs", "stop", 3, "must not be over"),
        ("runs", "stop", 1, "no known kind"),
        ("heat", "gate_count", 4, "must fit"),
        ("heat", "laps", 2**31 - 1, "must fit"),
        ("gates", "heading", 2, "a cosine and a sine"),
        ("drones", "mass", 0, "factors"),
        ("drones", "velocity", np.nan, "finite"),
        ("drones", "body_rates", 300, "body rate"),
        ("drones", "attitude", 1e-30, "length 1"),
    ],
)
def test_a_state_that_the_rules_cannot_go_on_from_is_refused(part, name, value, rule):
    heat = Heat()
    heat.states[part][name] = value
    with pytest.raises(ValueError, match=rule):
        heat.games.restore(ROW, heat.states)


def test_a_replay_has_each_heats_gates_and_gives_a_report_by_track(tmp_path):
    settings = {"track": ["random_3", "straight_50"]}
    result = arena.play_match(
        "racing", "house:steady", "house:idle", games=12, seed=1, settings=settings, replay=tmp_path / "r.replay"
    )
    replay = arena.read_replay(tmp_path / "r.replay")
    for game in replay:
        passes = game.events[game.events["kind"] == replay.event_kinds.index("gate")]
        assert abs(passes["position"] - game.scenery["gate_position"][: len(passes)]).max() < 0.75
        assert game.poses["position"][-1, 0] == pytest.approx(passes["position"][-1], abs=0.01)  # even at 250 m
    report = track_report(replay)
    assert [len(track["splits"]) for track in report.values()] == [3, 50]
    overall = sum(track["runs"] * track["lap_time"] for track in report.values()) / 12
    assert overall == pytest.approx(result.metrics[0]["lap_time"])
    assert report["straight_50"]["splits"][-1]["time"] == pytest.approx(report["straight_50"]["lap_time"])
    assert track_report(replay, seat=1)["random_3"]["lap_time"] is None


def test_a_pilot_whose_run_is_over_cannot_forfeit_the_heat_with_a_nan():
    def diver(obs):
        return np.where(obs["racing"][:, None], -1, np.nan) * (1, 0, 0, 0)

    result = arena.play_match("racing", diver, "house:idle", games=4, settings={"track": "split_s"})
    assert (result.forfeits, result.metrics[0]["crash_rate"], result.game_ticks) == ((0, 0), 1, 4 * 500)


@pytest.mark.parametrize(("sport", "metric"), [("racing", "completion"), ("formation", "arrival")])
def test_a_forfeit_counts_as_a_failure_of_the_forfeiter_and_says_nothing_of_its_rival(sport, metric):
    def quitter(obs):
        return np.full((len(obs), *obs.spec.action_shape), np.nan if obs.tick[0] == 2 else 0)

    result = arena.play_match(sport, quitter, "house:idle", games=1, seed=1)
    assert (result.forfeits, result.metrics[0][metric], result.metrics[1][metric]) == ((1, 0), 0, None)


def test_gates_that_a_drill_crowds_together_cannot_flood_the_log():
    heat = Heat(track="straight_40")
    heat.states["gates"]["position"][0, :, 0] = 5 + 0.005 * np.arange(40)
    assert heat.put((4.99, 0, 2), (10, 0, 0)).play(1).kinds() == ["gate"]
