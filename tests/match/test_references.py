import importlib
import sys

import numpy as np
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


@pytest.mark.parametrize(
    ("source", "file"),
    [
        ("WEIGHTS = 'runs/best.pt'", "runs/best.pt"),
        ("WEIGHTS = lambda here: here / 'runs' / 'epoch=3.ckpt'", "runs/epoch=3.ckpt"),
        ("MODEL = 'ppo'", "ppo.zip"),
        ("def build():\n    import model", "model.py"),
        ("def build():\n    from runs import model", "runs/model.py"),
    ],
)
def test_a_change_to_any_file_that_an_agent_names_makes_a_new_version(tmp_path, source, file):
    (tmp_path / "team.py").write_text(f"{source}\nLOG = 'runs/log.txt'\ndef policy(obs): ...")
    (tmp_path / "runs").mkdir()
    versions = []
    for name, content in ((file, "old"), ("runs/unrelated.pt", "x"), ("runs/log.txt", "x"), (file, "new")):
        (tmp_path / name).write_text(content)
        versions.append(AgentReference("team.py:policy", tmp_path).load().version)
    assert versions[0] == versions[1] == versions[2] != versions[3]


def throttles(tmp_path, a, b):
    arena.play_match("volleyball", a, b, games=1, replay=tmp_path / "match.replay")
    return arena.read_replay(tmp_path / "match.replay").game(0).actions[0, :, 0, 0].round(2).tolist()


def test_folders_that_an_agent_puts_on_the_path_are_its_own(tmp_path):
    names, path = [], list(sys.path)
    for team, throttle in (("a", 0.25), ("b", 0.5)):
        (tmp_path / team).mkdir()
        write_team(tmp_path / team / "src", throttle)
        (tmp_path / team / "main.py").write_text(
            "import pathlib, sys\nsys.path.insert(0, str(pathlib.Path(__file__).parent / 'src'))\n"
            "from team import policy\n"
        )
        names.append(f"{tmp_path / team / 'main.py'}:policy")
    assert throttles(tmp_path, *names) == [0.25, 0.5]
    assert sys.path == path


def test_an_old_checkpoint_does_not_get_the_modules_of_the_script_that_plays_it(tmp_path, monkeypatch):
    write_team(tmp_path / "new", 0.25)
    monkeypatch.syspath_prepend(tmp_path / "new")
    try:
        mine = importlib.import_module("team")
        mine.policy(np.zeros(1))
        assert throttles(tmp_path, mine.policy, write_team(tmp_path / "old", 0.5, extra=0.25)) == [0.25, 0.75]
        assert sys.modules["team"] is mine
    finally:
        for name in ("team", "model", "late"):
            del sys.modules[name]


def test_a_network_made_at_random_is_the_same_in_every_process(tmp_path):
    (tmp_path / "team.py").write_text(
        "import numpy as np\nBIAS = np.random.normal(0, 0.1, 4)\n"
        "class Team:\n    def __init__(self, info):\n        import torch\n        self.gain = torch.rand(1).item()\n"
        "    def __call__(self, obs):\n        return np.ones((len(obs), 3, 4)) * BIAS * self.gain\n"
    )
    match = "volleyball", f"{tmp_path / 'team.py'}:Team", "house:idle"
    assert len({arena.play_match(*match, games=2, seed=1, hang_seconds=limit).digest for limit in (0, 60)}) == 1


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
        ("pro", "house:NAME, file.py:attr, package.module:attr, model.pt2 or model.onnx"),
        ("absent.onnx", "there is no file"),
        ("weights.pt", "is a checkpoint, not an agent. Export"),
        ("house:proo", "Did you mean 'pro'"),
        ("team.py", "Write team.py:policy"),
        ("absent.py:policy", "there is no file"),
        ("team.py:polcy", "Did you mean 'policy'"),
        ("team.py:NUMBER", "not a function or a class"),
        ("absent.module:policy", "there is no module 'absent'"),
        ("broken.py:policy", r'(?s)broken.py", line 1.*No module named .absent'),
        ("relative.py:policy", "as package.module:attr"),
        ("garbled.py:policy", "SyntaxError"),
    ],
)
def test_an_agent_that_does_not_load_is_an_error_and_not_a_forfeit(tmp_path, monkeypatch, name, message):
    (tmp_path / "team.py").write_text("NUMBER = 1\ndef policy(obs): ...")
    (tmp_path / "broken.py").write_text("import absent")
    (tmp_path / "relative.py").write_text("from . import team")
    (tmp_path / "garbled.py").write_text("def policy(obs)")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(arena.ArenaError, match=message):
        arena.play_match("volleyball", name, "house:idle")
