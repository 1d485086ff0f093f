from itertools import pairwise

import numba
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from arena.physics.contact import NEVER
from arena.physics.vector import f32, vec3
from arena.scenarios.games import quantize
from arena.scenarios.racing import gates
from tests.support.heat import HOVER, Heat, own_track, started

seats = pytest.mark.parametrize("us", [0, 1])


@numba.njit
def crossing(start, end):
    return gates.passes(start, end, f32(0.75)), gates.hits_frame(start, end, f32(0.75))


@pytest.mark.parametrize(
    ("start", "end", "passes", "hits"),
    [
        ((-0.5, 0.5, 0), (0.5, 0.5, 0), 0.5, NEVER),
        ((-0.5, 0.6, 0), (0.5, 0.6, 0), 0.5, 0.17),
        ((-0.5, 0, -0.6), (0.5, 0, -0.6), 0.5, 0.17),
        ((-0.5, 1.6, 0), (0.5, 1.6, 0), NEVER, NEVER),
        ((0.5, 0, 0), (-0.5, 0, 0), NEVER, NEVER),
        ((0.5, 1, 0), (-0.5, 1, 0), NEVER, 0.17),
        ((0, 2.05, 0), (0, 1.05, 0), NEVER, 0.5),
        ((0.1, 0, 0), (0.1, 0, 1.1), NEVER, 0.5),
    ],
)
def test_a_move_is_swept_against_the_opening_and_the_bars(start, end, passes, hits):
    assert crossing(vec3(*start), vec3(*end)) == pytest.approx((passes, hits), abs=1e-6)


@seats
def test_no_speed_is_too_fast_for_a_gate_or_its_frame(us):
    heat = Heat(us).put((9.3, 0, 5), (70, 0, 0)).put((9.3, 1, 5), (70, 0, 0), theirs=True).play(1)
    assert (heat.kinds(), heat.kinds(theirs=True)) == (["gate"], ["frame_hit"])
    assert heat.of("gate")[0]["time"] == pytest.approx(0.01, abs=2e-4)
    assert heat.of("frame_hit", theirs=True)[0]["position"] == pytest.approx([9.67, 1, 5], abs=1e-3)


def test_only_the_next_gate_counts_and_only_forwards_but_every_frame_is_solid():
    assert Heat().put((19, 0, 5), (10, 0, 0)).play(15).kinds() == []
    assert Heat().put((11, 0, 5), (-10, 0, 0)).play(15).kinds() == []
    heat = Heat().put((31, 1, 5), (-10, 0, 0)).play(15)
    assert [event["detail"] for event in heat.of("frame_hit")] == [3]


def test_a_drone_can_pass_a_gate_and_then_clip_it_but_not_once_it_has_finished():
    slanting = (9.5, -0.3, 5), (10, 12, 0)
    assert Heat().put(*slanting).play(10).kinds() == ["gate", "frame_hit"]
    assert Heat(track=own_track((10, 0, 5, 0))).put(*slanting).play(10).kinds() == ["gate", "finish"]


def test_a_one_gate_circuit_takes_a_pass_for_each_lap():
    heat = Heat(track=own_track((10, 0, 5, 0), laps=2)).put((9, 0, 5), (10, 0, 0)).play(20)
    assert heat.kinds() == ["gate"]


@pytest.mark.parametrize(
    ("position", "velocity", "stop", "where"),
    [
        ((5, 0, 0.5), (0, 0, -5), "ground", (5, 0, 0.2)),
        ((-9.5, 0, 5), (-5, 0, 0), "out_of_bounds", (-10, 0, 5)),
        ((5, 9.5, 5), (0, 5, 0), "out_of_bounds", (5, 10, 5)),
        ((5, 0, 14.5), (0, 0, 5), "out_of_bounds", (5, 0, 15)),
    ],
)
def test_the_ground_and_the_bounds_end_a_run_where_it_meets_them(position, velocity, stop, where):
    heat = Heat().put(position, velocity).play(30)
    assert heat.kinds() == [stop]
    assert heat.see("position") == pytest.approx(where, abs=1e-3)
    assert heat.metrics()["crash_rate"] == 1


def test_a_run_ends_ten_seconds_after_its_last_gate_or_at_the_time_limit():
    heat = Heat().put((9, 0, 5), (2, 0, 0)).play(1000)
    assert heat.of("stalled", theirs=True)[0]["time"] == 10
    assert heat.of("stalled")[0]["time"] - heat.of("gate")[0]["time"] == pytest.approx(10.01, abs=0.01)
    assert heat.result == ("us", "stalled")
    assert Heat(time_limit=2).play(1000).of("time_limit")[0]["time"] == 2


@seats
@pytest.mark.parametrize(
    ("theirs", "result"),
    [
        ({"position": (28.98, 0, 5), "velocity": (10, 0, 0), "next_gate": 2}, ("us", "slower")),
        ({"position": (28.995, 0, 5), "velocity": (10, 0, 0), "next_gate": 2}, ("draw", "dead_heat")),
        ({"position": (29.5, 1, 5), "velocity": (10, 0, 0), "next_gate": 2}, ("us", "frame_hit")),
        ({"position": (29.02, 0, 5), "velocity": (10, 0, 0), "next_gate": 2}, ("them", "slower")),
    ],
)
def test_finishers_are_ranked_by_time_to_a_millisecond(us, theirs, result):
    assert Heat(us).put((29, 0, 5), (10, 0, 0), next_gate=2).put(**theirs, theirs=True).play(20).result == result


@seats
@pytest.mark.parametrize(
    ("x", "next_gate", "winner"),
    [(9, 0, "us"), (-5, 2, "them"), (14.9, 1, "us"), (15.005, 1, "draw"), (15.1, 1, "them")],
)
def test_the_rest_are_ranked_by_gates_and_then_by_how_near_they_came(us, x, next_gate, winner):
    heat = Heat(us, time_limit=1).put((15, 0, 5), next_gate=1).put((x, 0, 5), theirs=True, next_gate=next_gate)
    assert heat.play(50).result[0] == winner


def test_the_nearest_approach_counts_and_not_where_a_run_ended():
    heat = Heat(time_limit=1).put((8, 2, 5), (12, 0, 0)).put((7.9, 0, 5), theirs=True).play(50)
    assert heat.runs["closest"] == pytest.approx([2, 2.1], abs=2e-3)
    assert heat.result == ("us", "time_limit")


def test_a_drone_whose_run_is_over_stands_frozen_and_earns_nothing():
    heat = Heat().put((29.9, 0, 5), (10, 0, 0), next_gate=2).play(1)
    frozen = heat.drones[0].tobytes()
    heat.play(3, sticks=(1, 1, 1, 1))
    assert heat.drones[0].tobytes() == frozen
    assert (heat.see("racing"), heat.see("gates_left")) == (0, 0)
    assert not any(heat.rewards().values())


def test_rewards_measure_both_distances_to_the_same_gate():
    heat = Heat().put((9.85, 0, 5), (10, 0, 0)).play(1)
    expected = {"progress": 0.1, "gate": 10, "crash": 0, "time": -0.01, "jerk": 0}
    assert heat.rewards() == pytest.approx(expected, abs=2e-3)
    assert Heat().put((9.6, 1, 5), (10, 0, 0)).play(1).rewards()["crash"] == -50


def test_jerk_is_the_change_of_body_rates_from_the_second_tick_on_and_its_penalty_is_clipped():
    heat, rates = Heat(jerk_penalty=0.1, jerk_clip=1), []
    for _ in range(4):
        rates.append(heat.play(1, sticks=(0, 1, -1, 0)).see("body_rates"))
    changes = np.linalg.norm(np.diff(rates, axis=0), axis=1)
    expected = {"jerk": changes.mean(), "jerk_peak": changes.max(), "jerk_sum": changes.sum()}
    assert {name: heat.metrics()[name] for name in expected} == pytest.approx(expected)
    assert heat.metrics()["jerk_per_second"] == pytest.approx(50 * changes.mean())
    assert changes[-1] > 1
    assert heat.rewards()["jerk"] == pytest.approx(-0.1)


def test_splits_and_laps_are_the_times_of_the_passes():
    heat = Heat(track=own_track((10, 0, 5, 0), (12, 0, 5, 0), laps=2))
    for _ in range(2):
        heat.put((9, 0, 5), (10, 0, 0)).play(25)
    passes, metrics = heat.of("gate"), heat.metrics()
    times = [event["time"] for event in passes]
    assert [event["detail"] for event in passes] == [1, 2, 3, 4]
    assert [metrics[f"split_{n}"] for n in (1, 2, 3, 4)] == times
    assert [metrics["lap_1"], metrics["lap_2"], metrics["lap_time"]] == [times[1], times[3] - times[1], times[3]]
    assert metrics["gate_speed"] == pytest.approx(np.mean([event["speed"] for event in passes]))
    assert (metrics["completion"], metrics["gates_passed"]) == (1, 4)


def test_heats_go_as_a_plain_double_precision_model_of_the_rules_says():
    """With a drawn vehicle, whose rate loop keeps the nominal inertia, thrown at the first gate of random tracks."""
    count, ticks, h, rng = 400, 25, 0.005, np.random.default_rng(0)
    scenario, games = started(count, track="random_10", randomize=True)
    states = games.states(np.arange(count))
    drone, gate = states["drones"][:, 0], states["gates"][:, 0]
    drone["position"] = gate["position"] + rng.uniform((-3, -1.5, -1), (-2, 1.5, 1), (count, 3))
    drone["velocity"] = rng.uniform((8, -3, -4), (14, 3, 2), (count, 3))
    games.restore(np.arange(count), states)
    actions = np.empty((ticks, 2, count, 1, 4), np.int16)
    quantize(rng.normal((HOVER, 0, 0, 0), 0.3, actions.shape).astype(f32), actions)
    actions[:, 1] = round(HOVER * 32767), 0, 0, 0
    events = np.concatenate([games.step(each) for each in actions])

    p, v, f = (drone[name].astype(float) for name in ("position", "velocity", "rotor_thrust"))
    mass, inertia, drag, lag = (drone[name][:, None] for name in ("mass", "inertia", "drag", "motor_response"))
    attitude, rates = Rotation.from_quat(np.roll(drone["attitude"], -1, axis=1)), np.zeros((count, 3))
    nominal = np.array([0.0025, 0.0021, 0.0043])
    effect = np.array([[1, 1, 1, 1], [0.1, -0.1, 0.1, -0.1], [-0.075, -0.075, 0.075, 0.075], [1, -1, -1, 1]])
    effect[3] *= 0.022
    path = [p]
    for sticks in np.repeat(actions[:, 0, :, 0] / 32767, 4, axis=0):
        torque = nominal * (16.6, 16.6, 5) * (sticks[:, 1:] * (10, 10, 4) - rates) + np.cross(rates, nominal * rates)
        wanted = np.linalg.solve(effect, np.c_[17 * (sticks[:, 0] + 1), torque].T).T.clip(0, 8.5)
        f = f + lag * (wanted - f)
        wrench, air, moments = f @ effect.T, attitude.inv().apply(v), inertia * nominal
        resistance = drag * air * (np.array([0.26, 0.26, 0.3]) + 0.015 * np.linalg.norm(air, axis=1, keepdims=True))
        v = v + h * (attitude.apply(wrench[:, :1] * (0, 0, 1) - resistance) / (0.752 * mass) - (0, 0, 9.81))
        rates = rates + h * (wrench[:, 1:] - np.cross(rates, moments * rates)) / moments
        attitude = attitude * Rotation.from_rotvec(h * rates)
        path.append(path[-1] + h * v)

    fine = np.linspace(0, 1, 100, endpoint=False)[:, None, None]
    points = np.concatenate([a + fine * (b - a) for a, b in pairwise(path)])
    x, y, z = np.moveaxis(points - gate["position"], -1, 0)
    cos, sin = gate["heading"].T
    along, across = cos * x + sin * y, np.maximum(abs(cos * y - sin * x), abs(z))
    happened = {
        "frame_hit": (abs(along) <= 0.33) & (across >= 0.55) & (across <= 1.55),
        "ground": points[..., 2] <= 0.2,
        "gate": (along >= 0) & (np.roll(along, 1, axis=0) < 0) & (across < 0.75),
    }
    times = np.array([np.where(each.any(axis=0), each.argmax(axis=0) * h / 100, np.inf) for each in happened.values()])
    seen = set()
    for game in range(count):
        own = events[(events["game"] == game) & (events["seat"] == 0)]
        own = own[own["detail"] <= 1]  # the model knows only the first gate
        expected = list(happened)[times[:, game].argmin()] if times[:, game].min() < np.inf else None
        assert (scenario.events[own[0]["kind"]] if len(own) else None) == expected
        assert not expected or own[0]["time"] == pytest.approx(times[:, game].min(), abs=3e-4)
        seen.add(expected)
    assert seen == {*happened, None}
