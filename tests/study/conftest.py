import pytest

import arena


@pytest.fixture(scope="session")
def rallies(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "rallies.replay"
    arena.play_match("volleyball", "house:rookie", "house:idle", games=4, seed=1, replay=path)
    return path
