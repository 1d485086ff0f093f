import copy
import gc
import pickle
import random
import weakref

import numpy as np
import pytest
from arena_tug import Tug

from arena import ArenaError
from arena.envs import BatchEnv
from tests.envs.play import run, seen, still
from tests.support.agents import AGENTS, crash, hover, jittery, nan, wrong_shape


def witness():
    """A class whose every instance keeps each (id, tick) that it is shown, and the list of those instances."""
    built = []

    class Witness:
        def __init__(self, info):
            self.info, self.shown = info, []
            built.append(self)

        def __call__(self, obs):
            self.shown += zip(obs.games.tolist(), obs.tick.tolist(), strict=True)
            return still(obs)

    return Witness, built


@pytest.mark.parametrize(
    ("autoreset", "ticks", "games"), [("same_step", 15, 6), ("next_step", 18, 6), ("disabled", 9, 2)]
)
def test_an_opponent_is_built_once_and_sees_each_tick_once_under_a_new_id_for_each_game(autoreset, ticks, games):
    opponent, built = witness()
    run(BatchEnv(Tug(), 2, opponent=opponent, autoreset=autoreset), ticks)
    (only,) = built
    assert sorted(only.shown) == [(game, tick) for game in range(games) for tick in range(5)]


def test_an_opponents_ids_stay_below_its_number_of_games():
    opponent, built = witness()
    run(BatchEnv("volleyball", 1500, opponent=opponent, max_ticks=1), 7, still)
    assert {game for game, _ in built[0].shown} == set(range(built[0].info.games))


def test_only_a_seeded_reset_builds_the_opponent_anew():
    opponent, built = witness()
    env = BatchEnv(Tug(), opponent=opponent)
    for seed in (1, None, 1, 2):
        run(env, 1, seed=seed)
    assert len(built) == 3
    assert built[0].info.seed == built[1].info.seed != built[2].info.seed


def test_a_new_opponent_takes_over_its_rows_only_as_their_games_end():
    (old, olds), (new, news) = witness(), witness()
    env = BatchEnv(Tug(), 3, opponent=old)
    obs = run(env, 2)[-1].observation
    env.set_opponent(new, games=[1])
    for _ in range(8):
        env.step(still(obs))
    assert sorted(olds[0].shown) == [(game, tick) for game in (0, 1, 2, 3, 5) for tick in range(5)]
    assert news[0].shown == [(4, tick) for tick in range(5)]


def test_an_opponent_with_no_game_left_is_let_go():
    def old(obs):
        return still(obs)

    env, trace = BatchEnv(Tug(), 2, opponent=old), weakref.ref(old)
    del old
    env.set_opponent(still)
    env.reset()
    gc.collect()
    assert trace() is None


def test_an_opponent_plays_alike_by_name_and_in_person():
    named, given = (run(BatchEnv("volleyball", 2, opponent=each), 5)[-1] for each in (f"{AGENTS}:jittery", jittery))
    assert seen(named.observation) == seen(given.observation)


def test_an_opponent_from_a_python_file_is_pickled_by_its_name_and_version_until_it_plays(tmp_path):
    (tmp_path / "puller.py").write_text("def pull(obs): return [[1, 0]]")
    saved = pickle.dumps(BatchEnv(Tug(), opponent=f"{tmp_path}/puller.py:pull"))
    assert run(pickle.loads(saved), 1, still)[0].observation["rope"] == -1
    (tmp_path / "puller.py").write_text("def pull(obs): return [[0, 0]]")
    with pytest.raises(ArenaError, match="its files have changed"):
        pickle.loads(saved)


def test_an_opponent_from_a_python_file_that_has_played_can_be_copied_but_not_pickled():
    env = BatchEnv("volleyball", opponent=f"{AGENTS}:jittery")
    actions = hover(run(env, 1)[0].observation)
    assert seen(copy.deepcopy(env).step(actions).observation) == seen(env.step(actions).observation)
    with pytest.raises(ArenaError, match=r"cannot be pickled.* pass the function or the class itself"):
        pickle.dumps(env)


def test_an_agent_in_the_learners_place_is_treated_as_an_opponent_is():
    agent, built = witness()
    env = BatchEnv(Tug(), 2, seats=2)
    own, other = env.policy(agent), env.policy(agent, seat=1)
    run(env, 10, own), run(env, 1, own), run(env, 1, other)
    assert sorted(built[0].shown) == [(game, tick) for game in range(8) for tick in range(5)]
    assert built[0].info.seed == built[1].info.seed == env.info.seed != built[2].info.seed
    with pytest.raises(ArenaError, match="`seat` should be a seat that learns"):
        BatchEnv("racing").policy(agent, seat=1)


def test_an_opponents_exception_reaches_the_trainer_and_no_game_has_moved():
    env = BatchEnv("volleyball", opponent=crash)
    obs = run(env, 5)[-1].observation
    with pytest.raises(RuntimeError, match="a bug in the policy"):
        env.step(hover(obs))
    assert seen(env.observe()) == seen(obs)


@pytest.mark.parametrize(("opponent", "message"), [(nan, "not finite"), (wrong_shape, "malformed")])
def test_an_opponents_bad_actions_are_blamed_on_it(opponent, message):
    with pytest.raises(ArenaError, match=f"The opponent's actions are {message}"):
        run(BatchEnv("volleyball", opponent=opponent), 1)


def reseeding(obs):
    np.random.seed(0), random.seed(0)
    return jittery(obs)


@pytest.mark.parametrize(
    ("name", "opponent"), [("volleyball", jittery), ("volleyball", reseeding), ("racing", "house:rookie")]
)
def test_an_opponent_and_the_trainer_do_not_share_random_numbers(name, opponent):
    def train(seed, ticks):
        np.random.seed(seed), random.seed(seed)
        np.random.normal()  # normals come in pairs, and the second is now kept
        steps = run(BatchEnv(name, 2, opponent=opponent), ticks)
        return [np.random.normal(), np.random.normal(), random.random()], [seen(step.observation) for step in steps]

    draws, games = train(1, 3)
    assert draws == train(1, 0)[0]
    assert games == train(2, 3)[1]


def test_a_torch_module_plays_as_its_outputs_would():
    torch = pytest.importorskip("torch")
    module = torch.nn.Linear(1, 2)
    env = BatchEnv(Tug(), 2, opponent=module)
    obs = env.reset(1)
    wanted = module(torch.tensor(obs.state)).detach().numpy()
    np.testing.assert_allclose(env.policy(module)(obs)[:, 0], wanted, atol=1e-6)
    assert env.step(wanted).observation["rope"].tolist() == [0, 0]


def test_an_opponent_leaves_torchs_generator_alone():
    torch = pytest.importorskip("torch")
    before = torch.get_rng_state()
    run(BatchEnv("volleyball", opponent=lambda obs: torch.randn(len(obs), 3, 4)), 2)
    assert torch.equal(torch.get_rng_state(), before)
