import re
from dataclasses import replace

import pytest
from arena_tug import Tug
from typer.testing import CliRunner

import arena
from arena.cli import make_app
from arena.league.file import read_league
from arena.match.local import play_local
from arena.policies import AgentReference
from arena.scenarios import BUILT_IN, load_scenario
from arena.templates import agent_template
from tests.support.matches import make_terms


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(make_app(), ["init", *arguments], catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("sport", "settings", "metric", "least"),
    [
        ("volleyball", {}, "crossings", 0.5),
        ("volleyball", {"control": "rotors"}, "crossings", 0.5),
        ("racing", {"track": "slalom_3"}, "completion", 1),
        ("racing", {"track": "straight_3", "camera": True, "image_width": 64}, "completion", 1),
        ("formation", {"preset": "base"}, "arrival", 0.75),
    ],
)
def test_a_starter_plays_its_sport_and_passes_the_check(init, sport, settings, metric, least):
    assert f"arena check {sport} team.py:policy" in init("agent", sport)
    agent = AgentReference("team.py:policy").load().agent
    result = arena.play_match(sport, agent, "house:idle", games=4, seed=1, settings=settings)
    assert result.metrics[0][metric] >= least
    assert arena.check(sport, agent, games=4, settings=settings, seconds=0.05).findings == ()


def test_another_packages_sport_gets_a_starter_that_lists_its_fields(tmp_path):
    (tmp_path / "team.py").write_text(text := agent_template(Tug()))
    assert 'obs["rope"]: [games], in m. Toward this seat.' in text
    assert 'obs["camera"]: [games, 4, 4, 3]' in text
    agent = AgentReference("team.py:policy", tmp_path).load().agent
    assert play_local(make_terms(2, scenario=Tug()), [agent, agent]).draws == 2


@pytest.mark.parametrize(("kind", "name"), [("agent", "team.py"), ("league", "league.toml")])
def test_nothing_is_overwritten(init, tmp_path, kind, name):
    (tmp_path / name).write_text("precious")
    with pytest.raises(arena.ArenaError, match="exists already"):
        init(kind)
    assert (tmp_path / name).read_text() == "precious"


def test_a_league_file_is_valid_and_serves_as_a_scenario(init, tmp_path):
    assert "arena run cup/spring.toml" in init("league", "racing", "--out", "cup/spring.toml")
    assert read_league(tmp_path / "cup" / "spring.toml").scenario.name == "racing"
    init("agent", "cup/spring.toml")
    assert (tmp_path / "team.py").read_text() == agent_template(load_scenario("racing"))


@pytest.mark.parametrize("sport", BUILT_IN)
def test_the_commented_keys_of_a_league_file_show_their_defaults(init, tmp_path, sport):
    init("league", sport)
    file = tmp_path / "league.toml"
    written = read_league(file)
    text, keys = re.subn(r"^# (?!replay_gigabytes|rank_by)(?=\w+ = )", "", file.read_text(), flags=re.MULTILINE)
    file.write_text(text)
    assert keys > 10
    assert read_league(file) == replace(written, text=text)
