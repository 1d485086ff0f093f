"""From Stable-Baselines3 to a league. The docs' example takes the same path through the command line."""

import shutil
from contextlib import nullcontext

import gymnasium
import numpy as np
import pytest
import torch
from arena_tug import Tug
from gymnasium.wrappers import NormalizeObservation, TransformAction, TransformReward
from stable_baselines3 import A2C, PPO, SAC, TD3
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack, VecNormalize, VecTransposeImage

import arena
from arena.envs import BatchEnv
from arena.envs.gymnasium import ArenaEnv
from arena.envs.sb3 import ArenaVecEnv, export
from arena.envs.spaces import as_arrays
from arena.policies.sb3_wrappers import check_wrappers
from arena.scenarios import BUILT_IN, load_scenario
from tests.models.networks import load, policy_from, save_linear_onnx
from tests.support.leagues import rows, write_league

ON_POLICY = {"n_steps": 4}
OFF_POLICY = {"buffer_size": 64, "learning_starts": 8, "batch_size": 8}


def volleyball(games=4, **options):
    return ArenaVecEnv("volleyball", games, **{"opponent": "house:idle"} | options)


def lone():
    return ArenaEnv("volleyball", opponent="house:idle")


class Shaped(gymnasium.Wrapper):
    """A user's own, which might do anything."""


def tug(games=4, **options):
    """With an image just large enough for the default convolutions."""
    return ArenaVecEnv(Tug(image_width=36), games, opponent=lambda obs: np.zeros((len(obs), 1, 2)), **options)


def test_the_environment_plays_the_games_of_the_native_one_and_reports_each_episode():
    env, native = volleyball(8, max_ticks=40), BatchEnv("volleyball", 8, opponent="house:idle", max_ticks=40)
    env.seed(3)
    assert np.array_equal(env.reset(), native.reset(3).state)
    actions, returns, truncations = np.zeros((8, 12), np.float32), np.zeros(8), set()
    actions[:, ::4] = np.linspace(-1, 0.25, 8)[:, None]  # some fall at once, and some hover
    for _ in range(90):
        obs, rewards, dones, infos = env.step(actions)
        step = native.step(actions.reshape(8, 3, 4))
        assert np.array_equal(obs, step.observation.state)
        assert np.array_equal(rewards, step.reward)
        assert np.flatnonzero(dones).tolist() == step.episodes.rows.tolist() == [row for row in range(8) if infos[row]]
        returns += rewards
        for index, row in enumerate(step.episodes.rows):
            info = infos[row]
            assert np.array_equal(info["terminal_observation"], step.episodes.observation.state[index])
            assert info["TimeLimit.truncated"] == (info["ending"] == "max_ticks")
            assert info["episode"]["r"] == pytest.approx(returns[row], abs=1e-4)
            assert info["episode"]["l"] == step.episodes.lengths[index]
            truncations.add(info["TimeLimit.truncated"])
        returns[dones] = 0
    assert truncations == {True, False}


def test_a_seed_counts_for_one_reset():
    env = volleyball()
    env.seed(3)
    assert not np.array_equal(env.reset(), env.reset())


def test_an_evaluation_sees_returns_that_no_wrapper_scaled_and_the_last_image():
    env = VecNormalize(tug(), norm_obs_keys=["state"])
    model, finals = A2C("MultiInputPolicy", env), []
    with torch.no_grad():
        model.policy.action_net.bias.fill_(5)  # pulls on every tick
    returns, lengths = evaluate_policy(
        model, env, 4, return_episode_rewards=True, callback=lambda here, _: finals.append(here["info"])
    )
    assert (returns, lengths) == ([1 + 2 + 3 + 4 + 5] * 4, [5] * 4)
    assert (finals[-1]["terminal_observation"]["camera"] == 5).all()


def test_both_seats_can_learn_unless_one_can_stop_before_the_other():
    assert volleyball(opponent=None, seats=2).reset().shape[0] == 8
    with pytest.raises(arena.ArenaError, match="Train one seat"):
        ArenaVecEnv("formation", seats=2)
    with pytest.raises(arena.ArenaError, match="`autoreset` cannot be 'disabled' here"):
        volleyball(autoreset="disabled")


def test_a_wrapped_environment_renders_and_can_be_given_a_model_as_its_opponent(tmp_path):
    env = VecNormalize(volleyball(2, render_mode="rgb_array"))
    broken = save_linear_onnx(tmp_path / "broken.onnx", np.full((env.batch.spec.state_size, 12), np.nan))
    env.env_method("set_opponent", str(broken))
    env.reset()
    assert env.render().shape[2] == 3
    with pytest.raises(arena.ArenaError, match="opponent's actions are not finite"):
        env.step(np.zeros((2, 12)))
    with pytest.raises(arena.ArenaError, match="one batch"):
        env.env_method("set_opponent", "house:pro", indices=[0])


@pytest.mark.parametrize(
    ("algorithm", "options", "make_env", "suffix"),
    [
        (PPO, ON_POLICY | {"batch_size": 16}, lambda: VecNormalize(volleyball(), clip_obs=2), "onnx"),
        (PPO, ON_POLICY | {"batch_size": 16}, lambda: VecNormalize(tug(), norm_obs_keys=["state"]), "pt2"),
        (A2C, ON_POLICY | {"use_sde": True, "policy_kwargs": {"squash_output": True}}, volleyball, "pt2"),
        (A2C, ON_POLICY, lambda: VecNormalize(tug()), "pt2"),
        (SAC, OFF_POLICY, lambda: VecNormalize(volleyball(), norm_obs=False), "pt2"),
        (TD3, OFF_POLICY, lambda: VecNormalize(VecTransposeImage(tug()), norm_obs_keys=["state"]), "pt2"),
    ],
)
def test_an_exported_model_acts_as_predict_does(tmp_path, algorithm, options, make_env, suffix):
    env = make_env()
    model = algorithm("MultiInputPolicy" if env.batch.spec.images else "MlpPolicy", env, seed=0, **options).learn(16)
    if algorithm is PPO:
        with torch.no_grad():
            model.policy.action_net.weight.mul_(200)  # from nearly zero to beyond the bounds
    export(model, tmp_path / f"model.{suffix}")

    obs = env.batch.observe()
    for image in obs.images.values():
        image[:] = np.random.default_rng(0).integers(256, size=image.shape)  # the sport's own are of one colour
    seen = env.normalize_obs(as_arrays(obs)) if isinstance(env, VecNormalize) else as_arrays(obs)
    wanted = model.predict(seen, deterministic=True)[0]
    actions = policy_from(tmp_path / f"model.{suffix}", env.batch.scenario)(obs)
    np.testing.assert_allclose(actions.reshape(wanted.shape), wanted, atol=1e-5)
    assert np.ptp(wanted, axis=0).max() > 1e-4


def test_a_saved_model_needs_its_statistics_and_then_plays_in_a_league(tmp_path):
    env = VecNormalize(volleyball())
    PPO("MlpPolicy", env, n_steps=4, batch_size=16).learn(16).save(tmp_path / "ppo")
    env.save(tmp_path / "stats.pkl")
    with pytest.raises(arena.ArenaError, match="trained with VecNormalize"):
        export(PPO.load(tmp_path / "ppo"), tmp_path / "ppo.onnx")
    with pytest.raises(arena.ArenaError, match="it is a Stable-Baselines3 model"):
        load(shutil.copy(tmp_path / "ppo.zip", tmp_path / "renamed.pt2"))

    export(PPO.load(tmp_path / "ppo", VecNormalize.load(tmp_path / "stats.pkl", volleyball())), tmp_path / "ppo.onnx")
    with pytest.raises(arena.ArenaError, match="made for other settings"):
        load(tmp_path / "ppo.onnx", load_scenario("volleyball", {"control": "rotors"}))
    row = rows(arena.run_league(write_league(tmp_path, {"ppo": "ppo.onnx", "idle": "house:idle"}), workers=1))["ppo"]
    assert (row.games, row.forfeits, row.version) == (4, 0, load(tmp_path / "ppo.onnx").version)


@pytest.mark.parametrize(
    ("make_env", "message"),
    [
        (lambda: VecFrameStack(volleyball(), 2), "VecFrameStack"),
        (lambda: VecNormalize(VecNormalize(volleyball())), "wrapper VecNormalize would be missing"),
        (lambda: NormalizeObservation(lone()), "wrapper NormalizeObservation would be missing"),
        (lambda: TransformAction(lone(), np.negative, None), "wrapper TransformAction would be missing"),
        (lambda: Shaped(lone()), r"harmless=\[Shaped\]"),
        (lambda: gymnasium.make("CartPole-v1"), "actions are Discrete"),
        (lambda: gymnasium.make("Pendulum-v1"), "Box from -1 to 1"),
    ],
)
def test_a_model_that_would_act_otherwise_in_a_match_is_not_exported(tmp_path, make_env, message):
    with pytest.raises(arena.ArenaError, match=message):
        export(A2C("MlpPolicy", make_env()), tmp_path / "model.pt2")


def test_harmless_wrappers_are_passed_over_and_the_file_knows_its_settings(tmp_path):
    env = Shaped(TransformReward(gymnasium.make("arena/volleyball-v1"), abs))
    export(A2C("MlpPolicy", env), tmp_path / "model.pt2", harmless=[Shaped])
    with pytest.raises(arena.ArenaError, match="made for other settings"):
        load(tmp_path / "model.pt2", load_scenario("volleyball", {"control": "rotors"}))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_wrapper_in_another_process_is_found(tmp_path):
    env = SubprocVecEnv([lambda: NormalizeObservation(gymnasium.make("arena/volleyball-v1"))], start_method="fork")
    try:
        with pytest.raises(arena.ArenaError, match="wrapper NormalizeObservation would be missing"):
            export(A2C("MlpPolicy", env), tmp_path / "model.pt2")
        check_wrappers(A2C("MlpPolicy", env), harmless=[NormalizeObservation])
    finally:
        env.close()


@pytest.mark.parametrize("sport", BUILT_IN)
@pytest.mark.parametrize("options", [{"norm_obs": False}, {}, {"clip_obs": 1}], ids=str)
def test_a_saved_model_needs_no_statistics_if_only_its_rewards_were_normalized(tmp_path, sport, options):
    model = A2C("MlpPolicy", VecNormalize(ArenaVecEnv(sport, 2, opponent="house:idle"), **options)).learn(10)
    model.save(tmp_path / "model")
    needs_them = pytest.raises(arena.ArenaError, match="whose statistics it needs")
    with needs_them if options.get("norm_obs", True) else nullcontext():
        check_wrappers(A2C.load(tmp_path / "model"), harmless=())
