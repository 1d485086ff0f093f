import runpy
import shutil

import pytest
import torch

import arena
from arena.scenarios import load_scenario
from tests.support.commands import ROOT

STARTER = ROOT / "agents" / "starter" / "torch_policy.py"


@pytest.mark.parametrize("team_size", [1, 6])
def test_the_untrained_starter_hovers(team_size):
    result = arena.play_match("volleyball", f"{STARTER}:Team", "house:pro", games=4, settings={"team_size": team_size})
    assert result.forfeits == (0, 0)
    assert not any(ending.startswith("drone") for ending in result.losses(0))


def test_a_copy_plays_its_saved_weights_alike_in_a_worker_and_over_grpc(tmp_path):
    copy = shutil.copy(STARTER, tmp_path)

    def play(**host):
        return arena.play_match("volleyball", f"{copy}:Team", "house:idle", games=4, seed=1, **host)

    untrained = play()
    network = runpy.run_path(copy)["make_network"](load_scenario("volleyball").spec)
    torch.nn.init.normal_(network[-1].weight, std=0.01, generator=torch.Generator().manual_seed(0))
    torch.save(network.state_dict(), tmp_path / "weights.pt")
    worker, remote = play(hang_seconds=60), play(remote=True)
    assert (worker.forfeits, worker.digest) == ((0, 0), remote.digest)
    assert worker.digest != untrained.digest
    assert worker.entrants[0].version != untrained.entrants[0].version
