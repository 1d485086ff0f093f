import sys

import pytest

import arena
from arena.policies import AgentReference

TEAM = """
import numpy as np
import model

def policy(obs):
    import late
    return np.full((len(obs), 3, 4), model.THROTTLE + late.EXTRA)
"""


def write_team(folder, throttle, extra=0.0, newline="\n"):
    folder.mkdir(exist_ok=True)
    (folder / "team.py").write_text(TEAM, newline=newline)
    (folder / "model.py").write_text(f"THROTTLE = {throttle}")
    (folder / "late.py").write_text(f"EXTRA = {extra}")
    return f"{folder / 'team.py'}:policy"


def test_two_teams_may_have_modules_of_the_same_name(tmp_path):
    path = list(sys.path)
    a, b = write_team(tmp_path / "a", 0.25), write_team(tmp_path / "b", -0.25, extra=-0.25)
    arena.play_match("volleyball", a, b, games=1, replay=tmp_path / "match.replay")
    actions = arena.read_replay(tmp_path / "match.replay").game(0).actions
    assert actions[:, 0] == pytest.approx(0.25, abs=1e-4)
    assert actions[:, 1] == pytest.approx(-0.5, abs=1e-4)
    assert sys.path == path
    assert not {"team", "model", "late"} & sys.modules.keys()


@pytest.mark.parametrize("name", ["pack/counter.py:policy", "pack.counter:policy"])
def test_an_agent_that_plays_itself_does_not_share_its_globals(tmp_path, monkeypatch, name):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack" / "counter.py").write_text(
        "import numpy as np\ncalls = []\n"
        "def policy(obs):\n    assert len(calls) == obs.tick[0]\n    calls.append(1)\n"
        "    return np.zeros((len(obs), 3, 4))\n"
    )
    monkeypatch.chdir(tmp_path)
    assert arena.play_match("volleyball", name, name, games=2).forfeits == (0, 0)


def test_the_version_follows_the_code_and_not_its_place_or_line_endings(tmp_path):
    def version(*arguments, **options):
        return AgentReference(write_team(*arguments, **options)).load().version

    first = version(tmp_path / "a", 0.25)
    assert version(tmp_path / "b", 0.25, newline="\r\n") == first
    assert version(tmp_path / "c", 0.5) != first


def test_retraining_the_weights_that_an_agent_names_makes_a_new_version(tmp_path):
    (tmp_path / "team.py").write_text("WEIGHTS = 'runs/best.pt'\ndef policy(obs): ...")
    (tmp_path / "runs").mkdir()
    versions = []
    for file, content in (("best.pt", "old"), ("unrelated.pt", "other"), ("best.pt", "new")):
        (tmp_path / "runs" / file).write_text(content)
        versions.append(AgentReference("team.py:policy", tmp_path).load().version)
    assert versions[0] == versions[1] != versions[2]


def test_a_file_may_define_dataclasses_and_bear_a_librarys_name(tmp_path):
    (tmp_path / "json.py").write_text(
        "from __future__ import annotations\nfrom dataclasses import dataclass\nimport numpy as np\n"
        "@dataclass\nclass Team:\n    info: object\n"
        "    def __call__(self, obs):\n        return np.zeros((len(obs), 3, 4))\n"
    )
    assert arena.play_match("volleyball", f"{tmp_path / 'json.py'}:Team", "house:idle", games=1).forfeits == (0, 0)
    assert hasattr(sys.modules["json"], "dumps")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pro", "house:NAME, file.py:attr or package.module:attr"),
        ("house:proo", "Did you mean 'pro'"),
        ("team.py", "Write team.py:policy"),
        ("absent.py:policy", "there is no file"),
        ("team.py:polcy", "Did you mean 'policy'"),
        ("team.py:NUMBER", "not a function or a class"),
        ("absent.module:policy", "there is no module 'absent'"),
        ("broken.py:policy", r'(?s)broken.py", line 1.*No module named .absent'),
        ("garbled.py:policy", "SyntaxError"),
    ],
)
def test_an_agent_that_does_not_load_is_an_error_and_not_a_forfeit(tmp_path, monkeypatch, name, message):
    (tmp_path / "team.py").write_text("NUMBER = 1\ndef policy(obs): ...")
    (tmp_path / "broken.py").write_text("import absent")
    (tmp_path / "garbled.py").write_text("def policy(obs)")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(arena.ArenaError, match=message):
        arena.play_match("volleyball", name, "house:idle")
