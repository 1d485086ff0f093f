import numba
import numpy as np
import pytest

from arena.physics.lanes import Lanes
from arena.physics.quadrotor import DRONE, fly, place
from arena.physics.vector import vec3
from arena.scenarios.racing.state import RACER
from arena.scenarios.volleyball.state import IRIS
from tests.support.agents import HOVER


@numba.njit
def _place(craft, blocks, position):
    place(craft, blocks[0], 0, position)


@numba.njit
def _fly(craft, blocks, substeps, direct_rotors):
    for _ in range(substeps):
        fly(craft, blocks[0], 0, direct_rotors)


def flown(seconds, command, craft=IRIS, direct_rotors=False, **start):
    lanes, row = Lanes(DRONE, 1), np.array([0])
    _place(craft, lanes.blocks, vec3(0, 0, 0))
    state = lanes.read(row)
    for name, value in (start | {"command": command}).items():
        state[name] = value
    lanes.write(row, state)
    _fly(craft, lanes.blocks, round(seconds / 0.005), direct_rotors)
    return lanes.read(row)[0]


def test_hover_throttle_holds_the_drone_still():
    drone = flown(10, (HOVER, 0, 0, 0))
    assert pytest.approx(0.242, abs=5e-4) == HOVER
    assert drone["position"] == pytest.approx([0, 0, 0], abs=1e-3)
    assert drone["attitude"] == pytest.approx([1, 0, 0, 0], abs=1e-5)
    assert drone["rotor_thrust"].sum() == pytest.approx(1.52 * 9.81, rel=1e-5)


def test_free_fall_follows_the_damped_closed_form():
    drone = flown(2, (-1, -1, -1, -1), direct_rotors=True, rotor_thrust=0)
    terminal, spent = 9.81 / 0.2, 1 - np.exp(-0.2 * 2)
    assert drone["velocity"] == pytest.approx([0, 0, -terminal * spent], rel=1e-3)
    assert drone["position"] == pytest.approx([0, 0, -terminal * (2 - spent / 0.2)], rel=4e-3)


@pytest.mark.parametrize("seconds", [0.005, 0.035, 0.2])
def test_a_rotor_answers_a_step_with_a_lag_of_36_ms(seconds):
    drone = flown(seconds, (1, 0, -1, 1), direct_rotors=True, rotor_thrust=0)
    wanted = 6.0032 * np.array([1, 0.5, 0, 1])
    assert drone["rotor_thrust"] == pytest.approx(wanted * (1 - np.exp(-seconds / 0.036)), rel=1e-5)


def test_full_throttle_gives_the_iris_its_thrust_to_weight():
    assert flown(1, (1, 1, 1, 1), direct_rotors=True)["rotor_thrust"].sum() / (1.52 * 9.81) == pytest.approx(1.61, 1e-3)


def test_positive_sticks_drop_the_right_side_drop_the_nose_and_turn_left():
    assert flown(0.3, (HOVER, 0.3, 0, 0))["velocity"][1] < -0.1
    assert flown(0.3, (HOVER, 0, 0.3, 0))["velocity"][0] > 0.1
    assert flown(0.3, (HOVER, 0, 0, 0.3))["attitude"][3] > 0


def test_the_rate_loop_settles_at_pi_times_the_stick_less_damping():
    gain = 0.52 / 0.0347563
    assert flown(1, (HOVER, 0.5, 0, 0))["body_rates"][0] == pytest.approx(0.5 * np.pi * gain / (gain + 0.2), rel=1e-3)


def test_an_unpowered_spin_dies_away_at_the_damping_rate():
    drone = flown(1, (-1, -1, -1, -1), direct_rotors=True, rotor_thrust=0, body_rates=(0, 0, 2))
    assert drone["body_rates"][2] == pytest.approx(2 * np.exp(-0.2), rel=1e-3)
    angle = 2 * (1 - np.exp(-0.2)) / 0.2
    assert drone["attitude"] == pytest.approx([np.cos(angle / 2), 0, 0, np.sin(angle / 2)], abs=2e-3)


def test_the_same_model_gives_a_racing_quads_check_values():
    climb = flown(1, (1, 0, 0, 0), RACER)
    assert (climb["position"][2], climb["velocity"][2]) == pytest.approx((13.59, 24.25), rel=0.02)
    assert flown(0.1, (-0.56605, 0.5, 0, 0), RACER)["body_rates"][0] == pytest.approx(4.17, rel=0.02)
    assert flown(1, (-0.56605, 0.5, 0, 0), RACER)["body_rates"][0] == pytest.approx(5, rel=0.02)
