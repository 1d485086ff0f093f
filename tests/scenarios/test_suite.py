"""What must hold of every sport, in every one of its variants."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import arena
from arena.outcome import DRAW, RULING
from arena.scenarios import BUILT_IN, find_scenario, load_scenario
from arena.scenarios.games import quantize
from arena.scenarios.wave import Wave

VARIANTS = [(name, settings) for name in BUILT_IN for settings in find_scenario(name).variants]
SEEDS = np.random.default_rng(5).integers(2**64, size=70, dtype=np.uint64)  # more than a block of lanes


@pytest.fixture(params=VARIANTS, ids=str)
def scenario(request):
    return load_scenario(*request.param)


def house(scenario, name):
    info = arena.MatchInfo(scenario.name, scenario.rules_version, scenario.model_dump(), scenario.spec, 70, seed=3)
    return scenario.house()[name](info)


def act(policies, observations):
    actions = np.empty((2, len(observations[0]), *observations[0].spec.action_shape), np.int16)
    for policy, obs, out in zip(policies, observations, actions, strict=True):
        assert quantize(np.asarray(policy(obs), np.float32), out)
    return actions


def play(wave, policies):
    """Each game's checksum at every tick."""
    history = {game: [] for game in wave.live.tolist()}

    def camera(frame):
        for game, checksum in zip(frame.games.tolist(), frame.checksums.tolist(), strict=True):
            history[game].append(checksum)

    while len(wave.live):
        wave.step(act(policies, [wave.observe(seat) for seat in range(2)]), camera)
    return history


def test_a_game_has_the_same_bits_alone_as_in_a_batch(scenario):
    batch = Wave(scenario, 0, SEEDS)
    together = play(batch, [house(scenario, "pro"), house(scenario, "rookie")])
    for game in (0, 33, 69):
        alone = Wave(scenario, game, SEEDS[game : game + 1])
        assert play(alone, [house(scenario, "pro"), house(scenario, "rookie")])[game] == together[game]
        assert alone.outcomes.tobytes() == batch.outcomes[game].tobytes()
    assert len({checksums[-1] for checksums in together.values()}) == len(SEEDS)


def test_a_generic_cpu_gives_the_same_bits():
    script = """
import arena, json, sys
for name, settings in json.loads(sys.argv[1]):
    print(arena.play_match(name, "house:pro", "house:rookie", games=70, seed=1, settings=settings).digest)
"""
    native, generic = (
        subprocess.check_output([sys.executable, "-c", script, json.dumps(VARIANTS)], env=os.environ | cpu).split()
        for cpu in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert len(set(native)) == len(VARIANTS)
    assert generic == native


@pytest.mark.parametrize("hold", [1, 20], ids=["flickering", "held"])
def test_extreme_actions_leave_everything_finite_and_every_game_ends(scenario, hold):
    rng, wave = np.random.default_rng(hold), Wave(scenario, 0, np.arange(500, dtype=np.uint64))
    rulings = []
    while len(wave.live):
        if wave.tick % hold == 0:
            extremes = rng.choice([-1e30, -1, 0, 1e-40, 1, 1e30], (2, 500, *scenario.spec.action_shape))
        observations = [wave.observe(seat) for seat in range(2)]
        assert all(np.isfinite(obs.state).all() for obs in observations)
        actions = act([lambda obs, each=each: each[obs.games] for each in extremes], observations)
        wave.step(actions, lambda frame: rulings.extend(frame.events[frame.events["kind"] == RULING]))
    assert sorted(ruling["game"] for ruling in rulings) == list(range(500))
    assert np.isfinite([ruling["position"] for ruling in rulings]).all()
    assert wave.outcomes["ending"].max() < len(scenario.rulings)


def test_swapping_the_seats_mirrors_the_game_exactly(scenario):
    waves = Wave(scenario, 0, SEEDS), Wave(scenario, 1, SEEDS)  # the second gives each first side to the other seat
    policies = house(scenario, "pro"), house(scenario, "rookie")
    while len(waves[0].live):
        observations = [waves[0].observe(seat) for seat in range(2)]
        for seat, obs in enumerate(observations):
            assert np.array_equal(obs.state, waves[1].observe(1 - seat).state)
        actions = act(policies, observations)
        waves[0].step(actions)
        waves[1].step(actions[::-1].copy())
    first, second = (wave.outcomes for wave in waves)
    assert np.array_equal(np.where(first["winner"] == DRAW, DRAW, 1 - first["winner"]), second["winner"])
    assert np.array_equal(first["ending"], second["ending"])
    assert np.array_equal(first["metrics"], second["metrics"][:, ::-1], equal_nan=True)


def started(scenario, count):
    games = scenario.games(count)
    games.reset(np.arange(count), SEEDS[:count], np.zeros(count, np.uint8))
    return games, np.zeros((2, count, *scenario.spec.action_shape), np.int16)


def test_a_reset_or_restored_row_forgets_its_past(scenario):
    games, actions = started(scenario, 3)
    fresh, states = games.checksums(), games.states(np.arange(3))
    games.step(actions + 1000)
    games.reset(np.array([0]), SEEDS[2:3], np.zeros(1, np.uint8))
    games.restore(np.array([1, 2]), states[:2])
    assert games.checksums().tolist() == fresh[[2, 0, 1]].tolist()


def test_the_smallest_change_to_any_action_changes_the_checksum(scenario):
    games, actions = started(scenario, 1)
    states, checksums = games.states(np.array([0])), set()
    for index in range(actions.size + 1):
        games.restore(np.array([0]), states)
        games.step((np.arange(actions.size) == index).astype(np.int16).reshape(actions.shape))
        checksums.add(int(games.checksums()[0]))
    assert len(checksums) == actions.size + 1


def test_arrays_have_the_declared_shapes(scenario):
    games, actions = started(scenario, 5)
    games.step(actions)
    assert games.observe(1)[0].shape == (5, scenario.spec.state_size)
    assert games.poses().shape == (5, sum(field.size for field in scenario.poses))
    assert games.rewards().shape == (5, 2, scenario.spec.drones, len(scenario.reward_terms))
    assert games.metrics(games.states(np.arange(5))).shape == (5, 2, len(scenario.metrics))
    assert scenario.events[RULING] == "ruling"
    assert {"idle", "rookie", "pro"} <= scenario.house().keys()


def test_wrong_rows_and_shapes_are_refused_before_they_reach_a_kernel(scenario):
    games, actions = started(scenario, 2)
    with pytest.raises(IndexError):
        games.reset(np.array([2]), SEEDS[:1], np.zeros(1, np.uint8))
    with pytest.raises(ValueError, match="side"):
        games.reset(np.array([0]), SEEDS[:1], np.array([2], np.uint8))
    with pytest.raises(ValueError, match="shape"):
        games.step(actions[:, :1])
