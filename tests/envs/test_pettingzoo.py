import numpy as np
import pytest

pytest.importorskip("pettingzoo")

from pettingzoo.test import parallel_api_test, parallel_seed_test, state_test
from pettingzoo.utils import parallel_to_aec

from arena import ArenaError
from arena.envs import BatchEnv
from arena.envs.pettingzoo import ArenaParallelEnv
from arena.scenarios import BUILT_IN
from tests.envs.play import erratic, play_out

# Positions and speeds have no bounds that every sport could state.
pytestmark = pytest.mark.filterwarnings("error", "ignore:Environment's m.* state space value is -?infinity")


def seeded(scenario, **options):
    env = ArenaParallelEnv(scenario, **options)
    for index, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(index)
    return env


@pytest.mark.parametrize("opponent", [None, erratic])
def test_pettingzoos_api_and_seed_checks_pass(scenario, opponent):
    parallel_api_test(seeded(scenario, opponent=opponent, max_ticks=80), num_cycles=100)
    parallel_seed_test(lambda: seeded(scenario, opponent=opponent, max_ticks=30))


@pytest.mark.parametrize("name", BUILT_IN)
def test_pettingzoos_state_check_passes_and_a_game_is_drawn(name):
    env = seeded(name, render_mode="rgb_array")
    state_test(parallel_to_aec(seeded(name)), env)
    picture = env.render()
    assert (picture.dtype, picture.ndim, picture.shape[2]) == (np.uint8, 3, 3)


def test_each_agent_has_its_drones_part_of_the_batched_environment(scenario):
    batch, env = BatchEnv(scenario, seats=2, autoreset="disabled"), ArenaParallelEnv(scenario)
    places = dict(zip(env.possible_agents, np.ndindex(2, scenario.spec.drones), strict=True))
    obs, _ = batch.reset(1), env.reset(seed=1)
    for step in play_out(batch):
        actions = erratic(obs)
        views, rewards, terminated, truncated, infos = env.step({name: actions[places[name]] for name in env.agents})
        obs = step.observation
        assert list(views) == [name for name, (seat, _) in places.items() if step.played[seat]]
        assert np.array_equal(env.state(), obs.state.ravel())
        for name, view in views.items():
            seat, drone = places[name]
            assert view in env.observation_space(name)
            assert np.array_equal(view["state"] if obs.images else view, obs.per_drone[seat, drone])
            assert all(np.array_equal(view[key], image[seat]) for key, image in obs.images.items())
            assert rewards[name] == step.drone_rewards[seat, drone]
            assert (terminated[name], truncated[name]) == (step.terminated[seat], step.truncated[seat])
            returns = step.episodes.drone_returns[step.episodes.rows == seat, drone].tolist()
            assert ([infos[name]["return"]] if infos[name] else []) == returns
    assert not env.agents
    assert env.scores == dict(zip(("blue", "orange"), step.results.scores[0], strict=True))
    env.reset()
    assert not env.scores


def test_misuse_is_explained():
    env = ArenaParallelEnv("volleyball", settings={"team_size": 1})
    with pytest.raises(ArenaError, match=r"Call reset\(\) first"):
        env.step({})
    with pytest.raises(ArenaError, match="`games` cannot be 2 here"):
        ArenaParallelEnv("volleyball", games=2)
    env.reset()
    with pytest.raises(ArenaError, match="no action for 'orange_0'"):
        env.step({"blue_0": np.zeros(4)})
    with pytest.raises(ArenaError, match=r"'orange_0' should have the shape \(4,\), not \(\)"):
        env.step({"blue_0": np.zeros(4), "orange_0": 0.5})
