import numpy as np
import pytest

from arena.outcome import NOBODY
from arena.scenarios.racing.contact_rules import Fault
from arena.scenarios.racing.terms import Event
from tests.support.heat import Heat, started

seats = pytest.mark.parametrize("us", [0, 1])


def contacts(heat):
    return [(event["seat"], event["detail"]) for event in heat.events if event["kind"] == Event.CONTACT]


def test_the_drones_start_a_metre_apart_across_the_way_to_gate_one_and_ghosts_in_one_place():
    _, games = started(50, track="split_s", contact=True)
    states = games.states(np.arange(50))
    left, right = np.moveaxis(states["drones"]["position"], 1, 0)
    cos, sin = np.array([3.9, -6.1]) / np.hypot(3.9, 6.1)
    assert left - right == pytest.approx(np.tile([-sin, cos, 0], (50, 1)), abs=1e-5)
    assert 0.08 < abs((left + right) / 2 - (-5, 4.5, 1.2)).max() <= 0.1
    ghosts = started(50, track="split_s")[1].states(np.arange(50))["drones"]
    assert ghosts[:, 0].tobytes() == ghosts[:, 1].tobytes()


@seats
@pytest.mark.parametrize(
    ("ours", "theirs", "rule"),
    [
        # Slower and a little ahead, so that no other rule would blame it.
        (((2.1, 0.6, 5), (9, -3, 0)), ((2, 0, 5), (10, 0, 0)), Fault.SWERVED),
        (((1, 0, 5), (12, 0, 0)), ((1.6, 0, 5), (8, 0, 0)), Fault.RAMMED),
        (((3, 0, 5), (-8, 0, 0)), ((1, 0, 5), (5, 0, 0)), Fault.RAMMED),
        (((1, 0, 5), (5, 0, 0)), ((2, 0, 5), (-5.5, 0, 0)), Fault.CHASED),
    ],
)
def test_the_drone_at_fault_is_disqualified_and_the_other_flies_on_undisturbed(us, ours, theirs, rule):
    heat, ghosts = (
        Heat(us, contact=contact).put(*ours).put(*theirs, theirs=True).play(10) for contact in (True, False)
    )
    assert contacts(heat) == [(us, rule)]
    assert (heat.kinds(), heat.metrics()["disqualification_rate"]) == (["contact", "disqualified"], 1)
    assert heat.drones[heat.them].tobytes() == ghosts.drones[heat.them].tobytes()
    assert not ghosts.events


@seats
def test_head_on_the_drone_with_fewer_gates_is_the_chaser(us):
    heat = Heat(us, contact=True).put((11.9, 0, 5), (-5, 0, 0)).put((11, 0, 5), (5, 0, 0), theirs=True, next_gate=1)
    assert contacts(heat.play(10)) == [(us, Fault.CHASED)]


@seats
def test_a_disqualified_drone_loses_even_to_one_with_fewer_gates(us):
    heat = Heat(us, contact=True).put((10.4, 0, 5), (12, 0, 0), next_gate=1).put((11, 0, 5), (8, 0, 0), theirs=True)
    assert heat.play(600).kinds(theirs=True) == ["stalled"]
    assert heat.result == ("them", "disqualified")


def test_a_contact_that_is_nobodys_fault_is_ignored_until_they_are_a_metre_apart():
    heat = Heat(contact=True).put((1.25, 0.3, 5), (6, -2.4, 0)).put((1, -0.3, 5), (6, 1.6, 0), theirs=True).play(12)
    assert contacts(heat) == [(NOBODY, Fault.NONE)]
    assert heat.states["heat"]["excused"] == 1
    assert heat.play(15).states["heat"]["excused"] == 0
    assert contacts(heat.put((1, 0, 5), (12, 0, 0)).put((1.6, 0, 5), (8, 0, 0), theirs=True).play(5))[1:] == [(0, 1)]


@pytest.mark.parametrize("theirs", [{"velocity": (1.9, 0, 0), "next_gate": 2}, {"next_gate": 0}, {"next_gate": 1}])
def test_a_drone_that_is_parked_lapped_or_lying_in_wait_cannot_be_touched(theirs):
    heat = Heat(contact=True).put((24, 0, 5), (15, 0, 0), next_gate=2)
    assert not heat.put((25, 0, 5), theirs=True, **{"velocity": (-3, 0, 0)} | theirs).play(10).events


def test_contact_is_swept_and_a_crashed_drone_is_removed_at_once():
    heat = Heat(contact=True).put((1, 0.39, 5), (100, 0, 0)).put((3.5, 0, 5), (-90, 0, 0), theirs=True).play(1)
    assert len(contacts(heat)) == 1
    heat = Heat(contact=True).put((1, 0, 0.4), (10, 0, 0)).put((2, 0, 0.21), (0, 0, -5), theirs=True).play(10)
    assert (heat.kinds(), heat.kinds(theirs=True)) == ([], ["ground"])
    assert not np.concatenate([heat.see(f"rival_{name}").ravel() for name in ("offset", "velocity", "racing")]).any()


def test_a_rival_is_observed_in_contact_mode_and_a_ghost_leaves_no_trace():
    heat = Heat(contact=True).put((1, 0, 5)).put((12, 1, 4), (0, 0, 0), theirs=True, next_gate=1).play(0)
    assert (heat.see("rival_offset").tolist(), heat.see("rival_lead"), heat.see("rival_racing")) == ([11, 1, -1], 1, 1)
    for settings in ({"level": 2}, {"camera": True}):
        alone, passed = Heat(**settings).play(20), Heat(**settings).put((9, 0, 5), (9, 0, 0), theirs=True).play(20)
        assert passed.kinds(theirs=True) == ["gate"]
        assert all(np.array_equal(alone.see(name), passed.see(name)) for name in alone.scenario.spec.shapes)
