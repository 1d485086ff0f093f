"""`device`. Every machine has "cpu:0", which is not the default's name."""

import pytest
import torch

import arena
from tests.models.networks import STATE, save_pt2

TEAM = """
import torch

class Team:
    def __init__(self, info, device="unset"):
        assert (device, info.games) == ("cpu:0", 2)

    def __call__(self, obs):
        return torch.zeros(len(obs), 3, 4)

def load(path, device):
    assert device == "cpu:0"
    return torch.load(path, weights_only=False)
"""


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "team.py").write_text(TEAM)
    save_pt2(tmp_path / "model.pt2", torch.nn.Linear(STATE, 12), (None, STATE))


def test_a_class_is_told_the_device_and_a_model_plays_there():
    result = arena.play_match("volleyball", "team.py:Team", "model.pt2", games=2, device="cpu:0")
    assert result.forfeits == (0, 0)


def test_a_loader_is_told_the_device():
    torch.save(torch.nn.Linear(STATE, 12), "a.pt")
    options = {"loader": "team.py:load", "games": 2, "workers": 0, "device": "cpu:0"}
    assert arena.gate("volleyball", "a.pt", "house:idle", **options).games == 2


@pytest.mark.parametrize("agent", ["team.py:Team", "model.pt2"])
@pytest.mark.parametrize("device", ["gpu", "cuda:99", "meta"])
def test_a_device_that_cannot_be_used_is_an_error_and_no_forfeit(agent, device):
    with pytest.raises(arena.ArenaError, match=f"Cannot play on the device '{device}'"):
        arena.play_match("volleyball", agent, "house:idle", games=2, device=device)
