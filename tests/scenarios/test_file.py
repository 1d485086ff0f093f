import json

import pytest

import arena
from arena.cli.evaluate import _usual_folder
from arena.envs.options import chosen_scenario
from arena.league.file import read_league
from arena.scenarios import load_scenario, load_setup
from tests.support import agents
from tests.support.commands import ROOT, arena_cli

DOWNLOADED = """
name = "Spring"
scenario = "volleyball"
rules_version = 1
games = 6
[settings]
team_size = 1
[clock]
tick_seconds = 0.1
"""
TRACK = "start = [0, 0, 2]\n[[gate]]\nposition = [{}, 0, 2]\nyaw = 0\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spring.toml").write_text(DOWNLOADED)
    return tmp_path / "spring.toml"


def test_a_file_gives_the_sport_its_settings_its_games_and_its_clock(file):
    setup = load_setup("spring.toml", folder=file.parent)
    assert setup == (load_scenario("volleyball", {"team_size": 1}), 6, {"tick_seconds": 0.1})
    assert chosen_scenario(file, None) == setup.scenario
    result = arena.play_match(file, agents.hover, agents.hover, settings={"control": "rotors"})
    assert (result.games, result.scenario.model_dump()) == (6, {"team_size": 1, "control": "rotors"})
    assert arena.play_match(file, agents.hover, agents.hover, games=2).games == 2
    facts = json.loads(arena_cli("scenarios", "spring.toml", "--json").stdout)
    assert (facts["name"], facts["games"], facts["drones"]) == ("volleyball", 6, 1)


def test_a_league_file_will_do():
    setup = load_setup("leagues/racing-camera.toml", folder=ROOT)
    assert (setup.scenario.camera, setup.games) == (True, 8)


def test_a_files_paths_start_from_its_folder_and_an_overrides_from_the_callers(tmp_path):
    (tmp_path / "league").mkdir()
    (tmp_path / "league" / "race.toml").write_text('scenario = "racing"\n[settings]\ntrack = "own.toml"')
    (tmp_path / "league" / "own.toml").write_text(TRACK.format(7))
    (tmp_path / "own.toml").write_text(TRACK.format(9))
    for settings, x in (({}, 7), ({"contact": True}, 7), ({"track": "own.toml"}, 9)):
        assert load_scenario("league/race.toml", settings, folder=tmp_path).tracks[0].gates[0].x == x


def test_a_preset_overrides_the_settings_that_the_files_own_preset_filled_in(file):
    spelled_out = load_scenario("formation", {"preset": "hard", "damping": 0.1}).model_dump()
    lines = (f"{key} = {json.dumps(value)}" for key, value in spelled_out.items())
    file.write_text("\n".join(['scenario = "formation"', "[settings]", *lines]))
    expected = load_scenario("formation", {"preset": "base", "damping": 0.1})
    assert load_scenario(file, {"preset": "base"}, folder=file.parent) == expected


def test_only_a_user_can_name_a_file(file):
    with pytest.raises(arena.ArenaError, match=r"no scenario 'spring\.toml'"):
        load_scenario("spring.toml")
    league = (ROOT / "leagues" / "racing-camera.toml").read_text().replace('"racing"', '"spring.toml"')
    (file.parent / "league.toml").write_text(league)
    for read in (read_league, lambda path: load_scenario(path, folder=file.parent)):
        with pytest.raises(arena.ArenaError, match=r"no scenario 'spring\.toml'"):
            read(file.parent / "league.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOWNLOADED.replace("version = 1", "version = 9"), "for version 9 of the rules of volleyball"),
        (DOWNLOADED.replace("games", "gmes"), "Did you mean 'games'"),
        (DOWNLOADED.replace("team_size = 1", "team_size = 2"), "[settings]: 'team_size' should be 1, 3 or 6"),
        (DOWNLOADED + 'control = "rotors"', "'control' belongs under [settings]"),
        ('control = "rotors"' + DOWNLOADED, "'control' belongs under [settings]"),
        (DOWNLOADED + "games = 3", "'games' belongs at the top"),
        (TRACK.format(5), "the key 'scenario' is missing"),
        ("scenario = racing", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_fix(file, text, message):
    file.write_text(text)
    with pytest.raises(arena.ArenaError, match=r"spring\.toml") as refusal:
        load_scenario(file, folder=file.parent)
    assert message in str(refusal.value)


def test_an_evaluations_folder_follows_what_the_file_says(file):
    before = _usual_folder(str(file), {}, 0)
    assert before.parent.name == "runs"
    assert before.name.startswith("eval-volleyball-")
    file.write_text(DOWNLOADED.replace("team_size = 1", "team_size = 6"))
    assert _usual_folder(str(file), {}, 0) != before


def test_a_suite_of_tasks_is_that_of_the_files_sport(file):
    file.write_text('scenario = "formation"')
    with pytest.raises(arena.ArenaError, match=r"^formation has no suite .* 'paper'"):
        arena.evaluate_tasks(file, ["house:idle"], "papr")
