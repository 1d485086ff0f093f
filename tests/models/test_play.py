"""Models in matches and leagues."""

import pickle
import shutil
import subprocess
import sys

import numpy as np
from torch import nn

import arena
from arena.envs import BatchEnv
from arena.policies.export import export_model
from tests.envs.play import run, seen
from tests.models.networks import SPEC, STATE, Recurrent, load, module_of, observe, save_linear_onnx, save_pt2, start
from tests.support.leagues import rows, write_league

WEIGHTS = np.random.default_rng(0).normal(0, 0.05, (STATE, 12))


def test_a_recurrent_model_plays_the_same_games_here_and_in_a_worker(tmp_path):
    export_model(Recurrent(nn.GRU, STATE, 12), tmp_path / "gru.pt2", SPEC, hidden=(2, None, 8))
    match = "volleyball", str(tmp_path / "gru.pt2"), str(save_linear_onnx(tmp_path / "linear.onnx", WEIGHTS))
    here, worker = (arena.play_match(*match, games=8, seed=1, hang_seconds=limit) for limit in (0, 60))
    assert (here.forfeits, here.digest, here.entrants) == ((0, 0), worker.digest, worker.entrants)


def test_models_play_in_an_environment_by_their_paths_and_are_pickled_with_their_memory(tmp_path):
    network = module_of(lambda self, x, hidden: (hidden + x[:, :12] / 10, hidden + 0.1))
    env = BatchEnv("volleyball", 2, opponent=save_pt2(tmp_path / "a.pt2", network, (None, STATE), (None, 12)))
    policy = env.policy(save_linear_onnx(tmp_path / "a.onnx", WEIGHTS))
    obs = run(env, 3, policy)[-1].observation
    np.testing.assert_allclose(policy(obs).reshape(2, 12), obs.state @ WEIGHTS, atol=1e-5)
    twin, twins_policy = pickle.loads(pickle.dumps((env, policy)))
    assert seen(twin.step(twins_policy(obs)).observation) == seen(env.step(policy(obs)).observation)


def test_a_league_finds_a_model_from_its_file_and_a_competitor_connects_with_one(tmp_path):
    (tmp_path / "models").mkdir()
    version = load(save_linear_onnx(tmp_path / "models" / "team.onnx", WEIGHTS)).version
    connect = [sys.executable, "-m", "arena", "connect", "models/team.onnx"]
    standings = arena.run_league(write_league(tmp_path, {"worker": "models/team.onnx", "connected": connect}))
    assert [(row.version, row.games, row.forfeits) for row in rows(standings).values()] == [(version, 4, 0)] * 2


def test_the_version_follows_the_weights_wherever_they_are_kept(tmp_path):
    def save(folder, weights):
        (tmp_path / folder).mkdir()
        return save_linear_onnx(tmp_path / folder / "a.onnx", weights, save_as_external_data=True, location="a.data")

    first, other = save("first", WEIGHTS), save("other", -WEIGHTS)
    moved = shutil.copytree(first.parent, tmp_path / "moved") / "a.onnx"
    assert first.read_bytes() == other.read_bytes()
    assert load(moved).version == load(first).version != load(other).version


def test_saving_over_a_loaded_model_does_not_change_the_agent(tmp_path):
    agent, obs = load(save_linear_onnx(tmp_path / "a.onnx", WEIGHTS), None).agent, observe(range(3))
    save_linear_onnx(tmp_path / "a.onnx", -WEIGHTS)
    np.testing.assert_allclose(start(agent)(obs).reshape(3, 12), obs.state @ WEIGHTS, atol=1e-5)


def test_a_models_nan_loses_the_game_like_any_other(tmp_path):
    path = save_linear_onnx(tmp_path / "a.onnx", WEIGHTS * np.nan)
    assert arena.play_match("volleyball", str(path), "house:idle", games=2).endings == {"non_finite_action": 2}


def test_an_onnx_competitor_imports_neither_torch_nor_the_simulator(tmp_path):
    save_linear_onnx(tmp_path / "a.onnx", WEIGHTS)
    code = (
        "import sys, arena.policies as p; p.AgentReference('a.onnx').load(); print({'torch', 'numba'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "set()\n"
