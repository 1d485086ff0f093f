import csv
import io
import json
import subprocess
import sys

import pytest

import arena
from arena.scenarios import BUILT_IN
from tests.support.commands import arena_cli
from tests.support.leagues import agent, write_league


def test_match_prints_json_alone_whatever_the_agents_print_and_the_same_on_every_host():
    match = "match", "volleyball", agent("chatty"), "house:rookie", "--games", 6, "--seed", 3, "--json"
    settings = "--set", "team_size=1", "--set", "control=rotors"
    runs = [arena_cli(*match, *settings, *host) for host in ([], ["--remote"], ["--hang-seconds", 0])]
    results = [json.loads(run.stdout) for run in runs]
    assert all("thinking" in run.stderr for run in runs)
    assert {"games", "wins", "draws", "endings", "metrics", "game_ticks", "seconds", "digest"} <= results[0].keys()
    assert sum(results[0]["wins"]) + results[0]["draws"] == sum(results[0]["endings"].values()) == 6
    options = {"games": 6, "seed": 3, "settings": {"team_size": 1, "control": "rotors"}}
    expected = arena.play_match("volleyball", agent("hover"), "house:rookie", **options).digest
    assert {result["digest"] for result in results} == {expected}


@pytest.mark.parametrize("host", [[], ["--remote"]])
def test_a_forfeit_is_a_result_and_its_author_sees_the_traceback(host):
    run = arena_cli("match", "volleyball", agent("crash"), agent("hover"), *host)
    assert run.returncode == 0
    assert "forfeited by crash: RuntimeError: a bug in the policy" in run.stdout
    assert 'agents.py", line' in run.stderr


def test_a_league_can_be_run_read_and_verified(tmp_path):
    write_league(tmp_path, {"[b]pro": "house:pro", "idle": "house:idle"})
    run = arena_cli("run", "league.toml", cwd=tmp_path)
    assert run.returncode == 0
    assert run.stderr.endswith(" Matches: 1 of 1\nTo see the site again: arena view runs/league\n")
    assert all(text in run.stdout for text in ("[b]pro", "OpenSkill", "Win rate of row", "runs/league/replays"))

    folder = tmp_path / "runs" / "league"
    as_json, as_csv = (arena_cli("standings", folder, form).stdout for form in ("--json", "--csv"))
    best = json.loads(as_json)[0]
    assert (best["rank"], best["entrant"], best["win_rate"], best["nash_weight"]) == (1, "[b]pro", 1, 1)
    assert next(csv.DictReader(io.StringIO(as_csv))) == {
        key: "" if value is None else str(value) for key, value in best.items()
    }

    replay = folder / "replays" / "000001.replay"
    good = arena_cli("replay", "verify", folder, replay.parent, replay)
    assert (good.returncode, good.stdout) == (0, "Verified 12 games in 3 replays.\n")
    replay.write_bytes(replay.read_bytes()[:-9])
    bad = arena_cli("replay", "verify", folder)
    assert (bad.returncode, "000001.replay: the file is cut short" in bad.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run typo.toml", "typo.toml: there is no key 'gmaes'. Did you mean 'games'?"),
        ("run absent.toml", "Cannot read the league file absent.toml"),
        ("run league.toml --plaintext --tls", "--plaintext goes with neither"),
        ("run league.toml --out league.toml", "Cannot make the league's folder"),
        ("demo voleyball", "Did you mean 'volleyball'?"),
        ("match volleyball house:pro house:pro --set team_size", "KEY=VALUE"),
        ("match volleyball house:pro house:pro --set control=rotor", "should be 'rates' or 'rotors'"),
        ("match volleyball house:pro house:pro --replay .", "Cannot write the replay"),
        ("match racing house:vision house:pro", "no house agent 'vision' in racing with these settings"),
        ("match racing house:pro house:pro --set track=league.toml", "league.toml: the key 'start' is missing"),
        ("scenarios raceing", "Did you mean 'racing'?"),
        ("scenarios --set camera=true", "Name the sport"),
        ("connect house:pro", "Give the league's address"),
        ("replay verify .", "holds neither a league nor any .replay file"),
        ("standings .", "not a league's folder"),
    ],
)
def test_a_mistake_gets_one_clear_error_and_no_traceback(tmp_path, arguments, message):
    entrants = {"a": "house:pro", "b": "house:idle"}
    write_league(tmp_path, entrants)
    write_league(tmp_path, entrants, top="gmaes = 4", name="typo.toml")
    run = arena_cli(*arguments.split(), cwd=tmp_path)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr
    assert "Traceback" not in run.stderr
    assert not (tmp_path / "runs").exists()


def test_a_sport_is_described_from_its_specs_under_the_settings_given():
    assert [line.split()[0] for line in arena_cli("scenarios").stdout.splitlines()[3:6]] == list(BUILT_IN)
    options = "scenarios", "racing", "--set", "camera=true", "--set", "track=[straight_3, slalom_5]"
    text, facts = arena_cli(*options).stdout, json.loads(arena_cli(*options, "--json").stdout)
    assert facts["settings"]["track"]["value"] == ["straight_3", "slalom_5"]
    assert (facts["games"], facts["settings"]["level"]["values"]) == (8, "0, 1, 2, 3")
    assert all(name in text for name in ("gate_opening", "0.6 to 3", "frame_age", "[90, 160, 3]", "house:vision"))
    assert "gate_offset" not in text


def test_help_loads_no_heavy_library():
    script = "import sys, arena.cli; print(*sys.modules)"
    assert not {"numpy", "grpc", "pydantic"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )
