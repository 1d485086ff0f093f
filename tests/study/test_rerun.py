import json
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import arena
from arena import ArenaError
from arena.cli.replay import app
from arena.study.account import account
from tests.study.recording import SPORTS, Spy, older_rules, rewritten, wild
from tests.support import agents
from tests.support.agents import AGENTS, hover
from tests.support.commands import ARENA


def record(folder, a, b, sport="volleyball", games=3, **chosen):
    arena.play_match(sport, a, b, games=games, seed=1, settings=chosen, replay=folder / "m.replay")
    return folder / "m.replay"


def told(comparison):
    return "\n".join(account(comparison, has_seed=False, all_games=False))


@pytest.fixture(scope="module")
def hovering(tmp_path_factory):
    return record(tmp_path_factory.mktemp("hovering"), hover, "house:idle")


@pytest.mark.parametrize("name", SPORTS)
def test_an_agent_sees_what_it_saw_and_acts_the_same(name, tmp_path):
    (sport, chosen), played, again = SPORTS[name], Spy(), Spy()
    comparison = arena.rerun(record(tmp_path, "house:idle", played, sport, **chosen), again, 1, tolerance=0)
    assert (comparison.same, comparison.seat, comparison.largest) == (True, 1, None)
    np.testing.assert_equal(dict(again.seen), {1: played.seen[1]})
    assert "Same: " in told(comparison)


@settings(max_examples=10)
@given(
    ticks=st.sets(st.integers(0, 20), min_size=1),
    drone=st.integers(0, 2),
    control=st.integers(1, 3),
    size=st.floats(0.01, 3),
)
def test_every_difference_is_found_as_it_would_be_applied(hovering, ticks, drone, control, size):
    def nudged(obs):
        actions = hover(obs)
        actions[:, drone, control] = size * (obs.tick[0] in ticks)
        return actions

    comparison = arena.rerun(hovering, nudged, 2, seat="hover")
    first, stretches = comparison.first, comparison.stretches
    assert {tick for each in stretches for tick in range(each.first_tick, each.last_tick + 1)} == ticks
    assert len(stretches) == sum(tick - 1 not in ticks for tick in ticks)
    assert (first.tick, first.drone, first.control) == (min(ticks), drone, comparison.replay.spec.controls[control])
    assert (first.time, first.recorded, first.size) == pytest.approx((min(ticks) * 0.02, 0, min(size, 1)), abs=2e-5)
    assert f"Different: {len(ticks)} of " in told(comparison)
    assert arena.rerun(hovering, nudged, 2, seat=0, tolerance=min(size, 1) + 1e-4).same


def test_what_a_seat_does_after_it_has_stopped_is_not_compared(tmp_path):
    def careless(obs):
        return np.where(obs["flying"][:, None, None], wild(obs), np.nan)

    comparison = arena.rerun(record(tmp_path, wild, "house:pro", "formation"), careless, 0, seat=0)
    assert comparison.same
    assert comparison.ticks < len(comparison.recorded.actions)


@pytest.mark.parametrize(("name", "tick"), [("crash", 5), ("nan", 0), ("wrong_shape", 0)])
def test_a_forfeit_happens_again_until_the_agent_is_mended(name, tick, tmp_path):
    path = record(tmp_path, hover, getattr(agents, name))
    again, mended = arena.rerun(path, getattr(agents, name), 1), arena.rerun(path, lambda obs: hover(obs), 1)
    assert (again.seat, again.same, again.failure.tick) == (1, True, tick)
    assert ("a bug in the policy" in again.failure.traceback) == (name == "crash")
    assert (mended.seat, mended.same, mended.failure, len(mended.actions)) == (1, False, None, tick + 1)
    assert f"It does not fail at tick {tick}" in told(mended)
    assert arena.rerun(path, hover, 1).same


def test_a_random_policy_is_the_same_with_the_seed_and_the_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.scenarios.wave.MAX_WAVE_GAMES", 2)
    path, before = record(tmp_path, hover, agents.jittery, games=5), np.random.get_state()[1].copy()
    assert not arena.rerun(path, agents.jittery, 3, seed=1).same
    assert arena.rerun(path, agents.jittery, 3, seed=1, all_games=True, tolerance=0).same
    assert np.array_equal(np.random.get_state()[1], before)


def test_mistakes_are_explained(hovering, tmp_path):
    for options, message in [
        ({"seat": "hoover"}, "Did you mean 'hover'"),
        ({"seat": 2}, "no seat '2'"),
        ({"seed": 2}, "not played with the seed 2"),
        ({"tolerance": float("nan")}, "tolerance"),
        ({"game": -1}, "games 0 to 2"),
        ({"path": rewritten(hovering, tmp_path / "old.replay", older_rules)}, "version 0 of the rules"),
    ]:
        with pytest.raises(ArenaError, match=message):
            arena.rerun(**{"path": hovering, "agent": hover, "game": 0} | options)


def test_the_command_prints_json_and_its_status_is_the_verdict(hovering):
    same, crash = (
        CliRunner().invoke(app, ["rerun", str(hovering), f"{AGENTS}:{name}", "--game", "1", "--seat", "0", "--json"])
        for name in ("chatty", "crash")
    )
    assert (same.exit_code, crash.exit_code) == (0, 1)
    assert json.loads(crash.stdout)["failure"]["tick"] == 5


def test_a_breakpoint_in_a_policy_works(hovering, tmp_path):
    (tmp_path / "team.py").write_text("def policy(obs):\n    breakpoint()\n    raise KeyError('oops')\n")
    command = [*ARENA, "replay", "rerun", hovering, "team.py:policy", "--game", "2"]
    run = subprocess.run(command, input="p obs.games + 40\nc\n", cwd=tmp_path, capture_output=True, text=True)
    assert "[42]" in run.stderr
    assert run.returncode == 1
    assert 'team.py", line 3' in run.stdout
    assert "It fails at tick 0, unlike the seat." in run.stdout
