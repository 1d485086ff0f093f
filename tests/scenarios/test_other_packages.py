import json
import os
import shutil
import subprocess
import sys
from typing import ClassVar

import arena_tug
import numpy as np
import pytest

import arena
from arena.envs import BatchEnv
from arena.scenarios import Scenario, find_scenario
from tests.support.commands import ROOT, arena_cli


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The example's source, and an environment in which pip has installed it."""
    folder = tmp_path_factory.mktemp("tug")
    source = shutil.copytree(ROOT / "examples" / "tug", folder / "source")
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--quiet"
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", source], check=True)
    return source, {"PYTHONPATH": str(folder / "site")}


def test_another_packages_sport_passes_the_shared_suite(installed):
    source, env = installed
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=source, env=os.environ | env, capture_output=True)
    assert run.returncode == 0, run.stdout.decode()


def test_it_is_listed_and_plays_a_league_over_grpc_whose_replays_verify(installed, tmp_path):
    _, env = installed
    assert json.loads(arena_cli("scenarios", "--json", env=env).stdout)["tug"].startswith("Two drones pull")
    demo = arena_cli("demo", "tug", "--out", tmp_path, env=env)
    assert demo.returncode == 0, demo.stderr
    assert [row.entrant for row in arena.standings(tmp_path).rows] == ["pro", "rookie", "idle"]
    assert arena_cli("replay", "verify", tmp_path, env=env).stdout == "Verified 1600 games in 50 replays.\n"


class Bare(Scenario):
    name: ClassVar = "rope"


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (["rope = absent:Rope"], "Cannot load the scenario 'rope' from absent:Rope: ModuleNotFoundError"),
        (["rope = arena_tug:Tug"], "with the name 'rope'"),
        (["rope = arena_tug:TICKS"], "should be a subclass"),
        (["rope = arena_tug:Bare"], "does not define `rules_version`, `rulings`, .*`games`"),
        (["rope = one:Rope", "rope = other:Rope"], "claimed by both one:Rope and other:Rope"),
    ],
)
def test_a_broken_entry_point_is_explained_and_cannot_replace_a_built_in_sport(tmp_path, monkeypatch, entries, cause):
    for index, entry in enumerate(entries):
        (folder := tmp_path / f"sports{index}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: sports{index}\nVersion: 1\n")
        (folder / "entry_points.txt").write_text(f"[drone_arena.scenarios]\n{entry}\nracing = arena_tug:Tug\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(arena_tug, "Bare", Bare, raising=False)
    with pytest.raises(arena.ArenaError, match=cause):
        find_scenario("rope")
    assert find_scenario("racing").name == "racing"


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"rules_version": "1.0"}, "`rules_version` should be a whole number"),
        ({"events": ("fall", "ruling")}, "begins with 'ruling'"),
        ({"stops": frozenset({"fall"})}, r"`stops` \['fall'\] are not among its `events`"),
        ({"truncations": frozenset({"late"})}, r"`truncations` \['late'\] are not among its `rulings`"),
    ],
)
def test_a_mistake_in_a_sports_attributes_is_named_before_a_game_begins(monkeypatch, attributes, cause):
    for name, value in attributes.items():
        monkeypatch.setattr(arena_tug.Tug, name, value)
    with pytest.raises(arena.ArenaError, match=f"arena_tug:Tug cannot be played: .*{cause}"):
        BatchEnv(arena_tug.Tug(), seats=2)


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ([("rope", "f8")], r"state\['rope'\] is float64"),
        ([("teams", [("fallen", "?", (4,))], (2,))], r"state\['teams'\]\['fallen'\] is bool"),
        ({"names": ["rope"], "formats": ["f4"], "itemsize": 8}, "has padding"),
        ("f4", "a numpy record with named fields"),
    ],
)
def test_a_state_that_is_not_made_of_four_byte_numbers_is_refused(state, cause):
    with pytest.raises(arena.ArenaError, match=cause):
        arena_tug.TugGames(arena_tug.Tug(), np.dtype(state), 1, most_events=1)
