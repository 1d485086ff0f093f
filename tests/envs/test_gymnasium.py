import runpy

import numpy as np
import pytest
from arena_tug import Tug

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env, data_equivalence  # noqa: E402
from gymnasium.vector import AutoresetMode, SyncVectorEnv  # noqa: E402

import arena.envs.gymnasium  # noqa: E402
from arena import ArenaError  # noqa: E402
from arena.envs.gymnasium import ArenaEnv, ArenaVectorEnv  # noqa: E402
from arena.scenarios import BUILT_IN, find_scenario  # noqa: E402
from tests.envs.play import erratic, still  # noqa: E402

# Positions and speeds have no bounds that every sport could state.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*A Box observation space m.* value is -?infinity")

IDS = [f"arena/{name}-v{find_scenario(name).rules_version}" for name in BUILT_IN]


@pytest.mark.parametrize("name", IDS)
def test_every_sport_is_registered_and_passes_gymnasiums_checks(name):
    check_env(gymnasium.make(f"arena.envs.gymnasium:{name}", render_mode="rgb_array").unwrapped)
    assert isinstance(gymnasium.make_vec(name, 2), ArenaVectorEnv)


def test_every_variant_passes_gymnasiums_checks(scenario):
    spec = gymnasium.envs.registration.EnvSpec("variant", ArenaEnv, kwargs={"scenario": scenario, "opponent": erratic})
    check_env(gymnasium.make(spec).unwrapped, skip_render_check=True)


def comparable(value):
    """Gymnasium's own vector environment has wider types, and leaves out what no row has."""
    if not isinstance(value, dict):
        return [comparable(each) if isinstance(each, dict | np.ndarray) else each for each in value]
    masks = {key[1:]: mask for key, mask in value.items() if key.startswith("_")}
    if not masks:
        return {key: comparable(each) for key, each in value.items()}
    return {
        key: (mask.tolist(), comparable(value[key] if isinstance(value[key], dict) else value[key][mask]))
        for key, mask in masks.items()
        if mask.any()
    }


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_environment_is_gymnasiums_own_over_the_single_one(scenario, mode):
    ours = ArenaVectorEnv(scenario, 1, autoreset_mode=mode, opponent=still, max_ticks=6)
    theirs = SyncVectorEnv([lambda: ArenaEnv(scenario, opponent=still, max_ticks=6)], autoreset_mode=mode)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert data_equivalence(ours.reset(seed=4), theirs.reset(seed=4), exact=True)
    ours.action_space.seed(0)
    for _ in range(15):
        actions = ours.action_space.sample()
        step = ours.step(actions)
        assert step[0] in ours.observation_space
        assert [comparable(part) for part in step] == [comparable(part) for part in theirs.step(actions)]
        if mode == AutoresetMode.DISABLED and (over := step[2] | step[3]).any():
            assert data_equivalence(*(env.reset(options={"reset_mask": over}) for env in (ours, theirs)), exact=True)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_gymnasiums_episode_statistics_agree_with_the_infos(mode):
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(IDS[0], 4, autoreset_mode=mode))
    envs.reset(seed=1), envs.action_space.seed(1)
    infos = [info for _ in range(120) if (info := envs.step(envs.action_space.sample())[4])]
    assert len(infos) > 4
    for info in infos:
        ours, ended = info.get("final_info", info), info["_episode"]
        assert ours["_length"].tolist() == ended.tolist()
        assert ours["length"][ended].tolist() == info["episode"]["l"][ended].tolist()
        np.testing.assert_allclose(ours["return"][ended], info["episode"]["r"][ended], atol=1e-3)


def test_make_vec_takes_an_episode_limit_and_draws_every_game():
    envs = gymnasium.make_vec(IDS[0], 2, max_episode_steps=1, render_mode="rgb_array")
    envs.reset(seed=1)
    assert envs.step(envs.action_space.sample())[3].all()
    first, second = envs.render()
    assert first.shape == second.shape == (360, 640, 3)
    assert not np.array_equal(first, second)


def test_another_packages_sport_is_registered_and_a_broken_one_is_only_a_warning(tmp_path, monkeypatch):
    (folder := tmp_path / "sports-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: sports\nVersion: 1\n")
    (folder / "entry_points.txt").write_text("[drone_arena.scenarios]\ntug = arena_tug:Tug\nlost = lost:Lost\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(gymnasium.envs.registration, "registry", {})
    with pytest.warns(UserWarning, match="Cannot load the scenario 'lost'"):
        runpy.run_path(arena.envs.gymnasium.__file__, run_name="arena.envs.gymnasium")
    obs, _ = gymnasium.make("arena/tug-v1", opponent=still, settings={"image_width": 2}).reset()
    assert {name: value.shape for name, value in obs.items()} == {"state": (1,), "camera": (2, 2, 3)}


def test_only_a_sport_that_draws_offers_pictures():
    spec = gymnasium.envs.registration.EnvSpec("tug", ArenaEnv, kwargs={"scenario": Tug(), "opponent": still})
    env = gymnasium.make(spec).unwrapped
    check_env(env)
    assert env.metadata["render_modes"] == []


@pytest.mark.parametrize("option", ["autoreset", "autoreset_mode"])
@pytest.mark.parametrize("value", ["same_step", "SameStep", AutoresetMode.SAME_STEP])
def test_the_autoreset_mode_may_be_given_in_our_words_or_gymnasiums(option, value):
    envs = ArenaVectorEnv(Tug(), opponent=still, max_ticks=1, **{option: value})
    envs.reset()
    assert envs.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
    assert "final_obs" in envs.step(np.zeros((1, 2)))[4]


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (gymnasium.make, {"seats": 2}, "`seats` cannot be 2 here: Gymnasium has one agent"),
        (gymnasium.make, {"games": 2}, "Use gymnasium.make_vec"),
        (gymnasium.make, {"autoreset": "same_step"}, "waits for reset"),
        (gymnasium.make, {"team_size": 1}, "is a setting of volleyball"),
        (gymnasium.make_vec, {"seats": 2}, "Gymnasium has one agent"),
        (gymnasium.make_vec, {"games": 2}, "`num_envs` gives their number"),
        (gymnasium.make_vec, {"autoreset_mode": "same"}, "`autoreset_mode` should be an AutoresetMode"),
        (gymnasium.make_vec, {"autoreset": "disabled", "autoreset_mode": "same_step"}, "they disagree"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_explained(make, options, message):
    with pytest.raises(ArenaError, match=message):
        make(IDS[0], **options)


def test_misuse_is_explained():
    env = ArenaEnv("volleyball", opponent=still, max_ticks=1)
    env.reset()
    with pytest.raises(ArenaError, match=r"expected the shape \(12,\), got \(4, 3\)"):
        env.step(np.zeros((4, 3)))
    env.step(np.zeros(12))
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(12))
    with pytest.raises(ArenaError, match="should be 'rgb_array' or None"):
        ArenaEnv("volleyball", "human", opponent=still)
    with pytest.raises(ArenaError, match="cannot be given with a `reset_mask`"):
        ArenaVectorEnv("volleyball", opponent=still).reset(seed=1, options={"reset_mask": np.ones(1, bool)})
