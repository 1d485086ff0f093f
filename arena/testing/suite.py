"""What must hold of every sport, in every one of its variants."""

import json
import os
import pickle
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest
from numpy.typing import NDArray

from arena.match.terms import Terms
from arena.outcome import DRAW, RULING, Entrant, Events
from arena.player import Policy, build
from arena.replay.verify import verify_replay
from arena.runner.match import play_match
from arena.scenarios import Scenario, find_scenario, load_scenario
from arena.scenarios.games import Games, Presence, quantize
from arena.scenarios.wave import Frame, Wave
from arena.spec import Observation

_SEEDS = np.random.default_rng(5).integers(2**64, size=70, dtype=np.uint64)  # more than a block of lanes
_DIGESTS = """
import arena, json, sys
for settings in json.loads(sys.argv[2]):
    print(arena.play_match(sys.argv[1], "house:pro", "house:rookie", games=70, seed=1, settings=settings).digest)
"""


class ScenarioSuite:
    """Subclass it in a test file, under a name that starts with Test, and give it the `name` of an installed sport."""

    name: ClassVar[str]

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "scenario" in metafunc.fixturenames:
            variants = find_scenario(self.name).variants
            scenarios = [load_scenario(self.name, settings) for settings in variants]
            metafunc.parametrize("scenario", scenarios, ids=map(str, variants))

    def test_it_declares_what_every_sport_must(self, scenario: Scenario) -> None:
        assert scenario.events[RULING] == "ruling"
        assert {"idle", "rookie", "pro"} <= scenario.house().keys()
        assert scenario.stops <= set(scenario.events[1:])
        assert scenario.truncations <= (scenario.stops or set(scenario.rulings))
        assert len(scenario.spec.shapes) == len(scenario.spec.fields) + len(scenario.spec.images)

    def test_its_settings_survive_being_stored_and_sent(self, scenario: Scenario) -> None:
        stored, sent = (json.loads(json.dumps(each)) for each in (scenario.model_dump(), scenario.public_settings))
        assert load_scenario(self.name, stored).model_dump() == stored == scenario.model_dump()
        assert (scenario.as_told(sent).spec, *scenario.as_told(sent).house()) == (scenario.spec, *scenario.house())

    def test_house_agents_leave_the_global_generators_alone(self, scenario: Scenario) -> None:
        """Training does not set those aside for them."""
        wave, before = Wave(scenario, 0, _SEEDS[:3]), pickle.dumps([random.getstate(), np.random.get_state()])
        for policy in _house(scenario, list(scenario.house())):
            assert np.isfinite(policy(wave.observe(0))).all()
        assert pickle.dumps([random.getstate(), np.random.get_state()]) == before

    def test_a_game_has_the_same_bits_alone_as_in_a_batch(self, scenario: Scenario) -> None:
        batch = Wave(scenario, 0, _SEEDS)
        together = _checksums(batch, _house(scenario))
        for game in (0, 33, 69):
            alone = Wave(scenario, game, _SEEDS[game : game + 1])
            assert _checksums(alone, _house(scenario))[game] == together[game]
            assert alone.outcomes.tobytes() == batch.outcomes[game].tobytes()
        assert len({checksums[-1] for checksums in together.values()}) == len(_SEEDS)

    def test_a_generic_cpu_gives_the_same_bits(self) -> None:
        variants = find_scenario(self.name).variants
        command = [sys.executable, "-c", _DIGESTS, self.name, json.dumps(variants)]
        environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as generic:
            native = [
                play_match(self.name, "house:pro", "house:rookie", games=70, seed=1, settings=settings).digest
                for settings in variants
            ]
            assert generic.communicate()[0].split() == native
        assert len(set(native)) == len(variants)

    @pytest.mark.parametrize("hold", [1, 20], ids=["flickering", "held"])
    def test_extreme_actions_leave_everything_finite_and_every_game_ends(self, scenario: Scenario, hold: int) -> None:
        count = 50 if scenario.spec.images else 500
        rng, wave = np.random.default_rng(hold), Wave(scenario, 0, np.arange(count, dtype=np.uint64))
        logs: list[Events] = []
        while len(wave.live):
            if wave.tick % hold == 0:
                extremes = rng.choice([-1e30, -1, 0, 1e-40, 1, 1e30], (2, count, *scenario.spec.action_shape))
            assert all(np.isfinite(wave.observe(seat).state).all() for seat in range(2))
            wave.step(_quantized(extremes[:, wave.live]), lambda frame: logs.append(frame.events))
        events = np.concatenate(logs)
        assert sorted(events["game"][events["kind"] == RULING]) == list(range(count))
        assert np.isfinite(events["position"]).all()
        assert wave.outcomes["ending"].max() < len(scenario.rulings)
        if scenario.stops:
            stops = events[np.isin(events["kind"], [scenario.events.index(stop) for stop in scenario.stops])]
            assert Counter(2 * stops["game"] + stops["seat"]) == Counter(range(2 * count))

    def test_swapping_the_seats_mirrors_the_game_exactly(self, scenario: Scenario) -> None:
        waves = Wave(scenario, 0, _SEEDS), Wave(scenario, 1, _SEEDS)  # the second gives the first side to the other
        policies = _house(scenario)
        while len(waves[0].live):
            observations = [waves[0].observe(seat) for seat in range(2)]
            for seat, obs in enumerate(observations):
                mirrored = waves[1].observe(1 - seat)
                assert np.array_equal(obs.state, mirrored.state)
                assert all(np.array_equal(image, mirrored.images[name]) for name, image in obs.images.items())
            actions = _act(policies, observations)
            waves[0].step(actions)
            waves[1].step(actions[::-1].copy())
        first, second = (wave.outcomes for wave in waves)
        assert np.array_equal(np.where(first["winner"] == DRAW, DRAW, 1 - first["winner"]), second["winner"])
        assert np.array_equal(first["ending"], second["ending"])
        assert np.array_equal(first["metrics"], second["metrics"][:, ::-1], equal_nan=True)

    def test_a_reset_or_restored_row_forgets_its_past(self, scenario: Scenario) -> None:
        games, actions = _started(scenario, 3)
        fresh, states = games.checksums(), games.states(np.arange(3))
        games.step(actions + 1000)
        games.reset(np.array([0]), _SEEDS[2:3], np.zeros(1, np.uint8))
        games.restore(np.array([1, 2]), states[:2])
        assert games.checksums().tolist() == fresh[[2, 0, 1]].tolist()

    def test_the_smallest_change_to_any_action_changes_the_checksum(self, scenario: Scenario) -> None:
        games, actions = _started(scenario, 1)
        states, checksums = games.states(np.array([0])), set()
        for index in range(actions.size + 1):
            games.restore(np.array([0]), states)
            games.step((np.arange(actions.size) == index).astype(np.int16).reshape(actions.shape))
            checksums.add(int(games.checksums()[0]))
        assert len(checksums) == actions.size + 1

    def test_a_seat_that_can_play_alone_is_ruled_on_when_it_stops(self, scenario: Scenario) -> None:
        games, actions = _started(scenario, 1)
        if not scenario.stops:
            with pytest.raises(NotImplementedError):
                games.withdraw(np.array([0]), 1)
            return
        games.withdraw(np.array([0]), 1)
        assert games.presence(games.states(np.array([0]))).tolist() == [[Presence.PLAYING, Presence.WITHDRAWN]]
        events = games.step(actions)
        while RULING not in events["kind"]:
            assert np.isfinite(games.rewards()).all()
            assert not games.rewards()[:, 1].any()
            events = games.step(actions)
        assert [event["seat"] for event in events if scenario.events[event["kind"]] in scenario.stops] == [0]
        assert games.presence(games.states(np.array([0])))[0, 0] == Presence.STOPPED

    def test_wrong_rows_and_shapes_are_refused_before_they_reach_a_kernel(self, scenario: Scenario) -> None:
        games, actions = _started(scenario, 2)
        with pytest.raises(IndexError):
            games.reset(np.array([2]), _SEEDS[:1], np.zeros(1, np.uint8))
        with pytest.raises(ValueError, match="side"):
            games.reset(np.array([0]), _SEEDS[:1], np.array([2], np.uint8))
        with pytest.raises(ValueError, match="shape"):
            games.step(actions[:, :1])

    def test_a_recorded_match_verifies(self, scenario: Scenario, tmp_path: Path) -> None:
        replay, settings = tmp_path / "match.replay", scenario.model_dump()
        result = play_match(self.name, "house:rookie", "house:pro", games=3, settings=settings, replay=replay, seed=2)
        assert result.forfeits == (0, 0)
        assert verify_replay(replay).digest == result.digest


def _house(scenario: Scenario, names: Sequence[str] = ("pro", "rookie")) -> list[Policy]:
    info = Terms(scenario, (Entrant("", ""), Entrant("", "")), games=len(_SEEDS), key=b"").info(0)
    return [build(scenario.house()[name], info) for name in names]


def _quantized(actions: NDArray[np.floating]) -> NDArray[np.int16]:
    rounded = np.empty(actions.shape, np.int16)
    assert quantize(actions.astype(np.float32), rounded)
    return rounded


def _act(policies: Sequence[Policy], observations: Sequence[Observation]) -> NDArray[np.int16]:
    actions = np.array([policy(obs) for policy, obs in zip(policies, observations, strict=True)])
    return _quantized(actions.reshape(2, -1, *observations[0].spec.action_shape))


def _checksums(wave: Wave, policies: Sequence[Policy]) -> dict[int, list[int]]:
    """Plays the wave, and returns each game's checksum at every tick."""
    history: dict[int, list[int]] = {game: [] for game in wave.live.tolist()}

    def camera(frame: Frame) -> None:
        for game, checksum in zip(frame.games.tolist(), frame.checksums.tolist(), strict=True):
            history[game].append(checksum)

    while len(wave.live):
        wave.step(_act(policies, [wave.observe(seat) for seat in range(2)]), camera)
    return history


def _started(scenario: Scenario, count: int) -> tuple[Games, NDArray[np.int16]]:
    games = scenario.games(count)
    games.reset(np.arange(count), _SEEDS[:count], np.zeros(count, np.uint8))
    return games, np.zeros((2, count, *scenario.spec.action_shape), np.int16)
