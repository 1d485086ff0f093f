"""What a model is given, and what is made of its answer."""

import dataclasses
import tracemalloc

import numpy as np
import pytest
import torch
from arena_tug import Tug
from torch import nn

from arena.policies.export import export_model
from tests.models.networks import (
    BATCH,
    SPEC,
    STATE,
    VIEW,
    Recurrent,
    answer,
    load,
    module_of,
    observe,
    policy_from,
    save_onnx,
    save_pt2,
    start,
)


def assert_close(found, wanted):
    np.testing.assert_allclose(found, wanted, atol=1e-5, strict=True)


@pytest.mark.parametrize("shape", [(12,), (3, 4)])
def test_a_teams_model_takes_the_state_and_answers_flat_or_by_drone(tmp_path, shape):
    network = nn.Sequential(nn.Linear(STATE, 12), nn.Unflatten(1, shape))
    policy = policy_from(save_pt2(tmp_path / "model.pt2", network, (None, STATE)))
    for games in (1, 2, 4096):
        obs = observe(range(games))
        assert_close(policy(obs), answer(network, obs.state).reshape(games, 3, 4))


@pytest.mark.parametrize("shape", [(None, VIEW), (None, 3, VIEW)])
def test_a_shared_model_takes_each_drones_own_view(tmp_path, shape):
    network = nn.Linear(VIEW, 4)
    policy = policy_from(save_pt2(tmp_path / "model.pt2", network, shape))
    for games in (1, 5):
        obs = observe(range(games))
        assert_close(policy(obs), answer(network, obs.per_drone))


def test_an_input_named_after_a_field_gets_it_and_the_state_may_then_come_later(tmp_path):
    network = module_of(lambda self, position, state: torch.cat([position, state[:, -3:, None]], dim=2))
    obs = observe(range(5))
    actions = policy_from(save_pt2(tmp_path / "model.pt2", network, (None, 3, 3), (None, STATE)))(obs)
    assert_close(actions[..., :3], obs["position"])
    assert_close(actions[..., 3], obs.state[:, -3:])


def test_a_shared_model_gets_a_field_with_its_own_drone_first(tmp_path):
    network = module_of(lambda self, view, position: torch.cat([position[:, 0], view[:, -1:]], dim=1))
    obs = observe(range(5))
    actions = policy_from(save_pt2(tmp_path / "model.pt2", network, (None, VIEW), (None, 3, 3)))(obs)
    assert_close(actions[..., :3], obs["position"])
    assert actions[..., 3].tolist() == [[0, 0, 1]] * 5


def test_a_dict_of_inputs_may_be_passed_by_keyword_and_a_dict_returned(tmp_path):
    network = module_of(lambda self, obs: {"actions": obs["camera"][:, 0, 1, :2] * obs["state"], "value": obs["state"]})
    example = {"camera": torch.zeros((3, 4, 4, 3), dtype=torch.uint8), "state": torch.zeros(3, 1)}
    axes = {"obs": {name: {0: BATCH} for name in example}}
    torch.export.save(torch.export.export(network, (), {"obs": example}, dynamic_shapes=axes), tmp_path / "model.pt2")
    policy = policy_from(tmp_path / "model.pt2", Tug())
    for games in (1, 4):
        obs = observe(range(games), spec=Tug().spec)
        assert_close(policy(obs)[:, 0], obs["camera"][:, 0, 1, :2] * obs.state)


def test_a_model_that_squeezes_still_plays_a_lone_game(tmp_path):
    network = module_of(lambda self, x: x[None, :, :12].squeeze().softmax(dim=1))
    obs = observe([7])
    actions = policy_from(save_pt2(tmp_path / "model.pt2", network, (None, STATE)))(obs)
    assert_close(actions.ravel(), torch.tensor(obs.state[0, :12]).softmax(dim=0).numpy())


def test_a_model_that_works_in_place_leaves_the_observation_alone(tmp_path):
    policy = policy_from(save_pt2(tmp_path / "model.pt2", module_of(lambda self, x: x.mul_(2)[:, :12]), (None, STATE)))
    obs = observe(range(4))
    before = obs.state.copy()
    assert_close(policy(obs).reshape(4, 12), 2 * before[:, :12])
    assert np.array_equal(obs.state, before)


# Each tick's games, and the tick of each. Rows move, games end, ids are used again and a lone game is left.
SCHEDULE = [
    ([0, 1, 2, 3], [0, 0, 0, 0]),
    ([0, 1, 2, 3], [1, 1, 1, 1]),
    ([3, 1, 2], [2, 2, 2]),
    ([3, 1, 2], [3, 0, 3]),
    ([2, 9, 1, 0], [4, 0, 1, 0]),
    ([1], [2]),
    ([1], [3]),
    ([5, 1], [0, 4]),
]


@pytest.mark.parametrize(("layer", "shared"), [(nn.GRU, False), (nn.LSTM, True)])
def test_hidden_state_follows_its_game_and_is_zero_at_tick_0(path, layer, shared):
    network = Recurrent(layer, VIEW, 4) if shared else Recurrent(layer, STATE, 12)
    hidden = (2, None, 8) if layer is nn.GRU else [(2, None, 8)] * 2
    export_model(network, path, SPEC, inputs=["one_drone" if shared else "state"], hidden=hidden)
    policy, histories = policy_from(path), {}
    for games, ticks in SCHEDULE:
        obs = observe(games, ticks)
        for game, tick, seen, actions in zip(
            games, ticks, obs.per_drone if shared else obs.state[:, None], policy(obs), strict=True
        ):
            histories[game] = [*histories[game], seen] if tick else [seen]
            with torch.no_grad():  # the whole game so far, as one sequence
                wanted = network.head(network.layer(torch.tensor(np.stack(histories[game])))[0][-1])
            assert_close(actions, wanted.numpy().reshape(3, 4))


@pytest.fixture
def counter(tmp_path):
    """Answers with the number of ticks that it has seen. Its state has the batch first, and follows a value."""
    signature = f"(float[n, {STATE}] obs, float[n, 12] state) => (float[n, 12] y, float[n, 1] value, float[n, 12] next)"
    body = "next = Add(state, one) y = Identity(next) value = ReduceSum(obs, axis)"
    weights = {"one": np.ones(1, np.float32), "axis": np.array([1])}
    return policy_from(save_onnx(tmp_path / "counter.onnx", signature, body, weights))


def test_outputs_that_are_neither_actions_nor_hidden_state_are_ignored(counter):
    assert [counter(observe(games, ticks))[:, 0, 0].tolist() for games, ticks in SCHEDULE] == [
        [tick + 1 for tick in ticks] for _, ticks in SCHEDULE
    ]


def test_a_game_first_seen_after_tick_0_starts_from_zero(counter):
    counter(observe([4, 6]))
    assert counter(observe([3, 4, 5, 7], tick=1))[:, 0, 0].tolist() == [1, 2, 1, 1]


def test_memory_does_not_grow_with_the_games_played(counter):
    wave = observe(range(4096))
    tracemalloc.start()
    try:
        for first in range(0, 1_000_000, 4096 * 8):
            counter(dataclasses.replace(wave, games=wave.games + first))
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < 3 * 4096 * 12 * 4  # bytes: three waves' worth, of the 31 played


def test_an_onnx_model_that_samples_follows_the_seats_seed(tmp_path):
    signature = f"(float[n, {STATE}] x) => (float[n, 12] y)"
    weights = {"w": np.zeros((STATE, 12), np.float32)}
    agent = load(save_onnx(tmp_path / "a.onnx", signature, "m = MatMul(x, w) y = RandomNormalLike(m)", weights)).agent
    first, again, other = (start(agent, seed=seed)(observe([0, 1])).tolist() for seed in (1, 1, 2))
    assert first == again != other
