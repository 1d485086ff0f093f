"""Evaluations play the example sport, in which the harder pull wins and a game takes no time."""

import pytest

from tests.support.commands import ROOT

LOADER = """
import numpy as np

def load(path):
    force = float(path.read_text())
    return lambda obs: np.full((len(obs), 2), force)
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    """A researcher's folder, with the sport installed here and in workers, and a loader in policy.py."""
    (info := tmp_path / "site" / "tug-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: tug\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[drone_arena.scenarios]\ntug = arena_tug:Tug\n")
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setenv("PYTHONPATH", f"{info.parent}:{ROOT / 'examples' / 'tug'}")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policy.py").write_text(LOADER)
    return tmp_path


@pytest.fixture
def checkpoints(lab):
    def write(forces):
        for name, force in forces.items():
            (lab / name).parent.mkdir(parents=True, exist_ok=True)
            (lab / name).write_text(str(force))

    return write
