import numpy as np
import pytest
import torch
from arena_tug import Tug
from torch import nn

from arena import ArenaError
from arena.policies.export import export_model
from arena.scenarios import load_scenario
from tests.models.networks import SPEC, STATE, answer, load, module_of, observe, policy_from, start


def test_a_module_in_training_is_exported_in_eval_mode_and_left_as_it_was(tmp_path):
    network = nn.Sequential(nn.Linear(STATE, 12), nn.BatchNorm1d(12), nn.Dropout(0.5))
    network.last_output = network(torch.randn(8, STATE))  # has a history, so deepcopy alone would fail
    obs, stream = observe(range(4)), torch.get_rng_state()
    export_model(network, tmp_path / "new" / "model.pt2", SPEC)
    assert network.training
    assert torch.equal(stream, torch.get_rng_state())
    actions = policy_from(tmp_path / "new" / "model.pt2")(obs)
    np.testing.assert_allclose(actions.reshape(4, 12), answer(network.eval(), obs.state), atol=1e-5)


def test_a_module_is_given_the_inputs_that_are_named_in_their_order(path):
    network = module_of(lambda self, pixels, rope: pixels[:, 1, 2, :2] / 255 + rope[:, None])
    export_model(network, path, Tug().spec, inputs=["camera", "rope"])
    obs = observe(range(4), spec=Tug().spec)
    actions = policy_from(path, Tug())(obs)
    np.testing.assert_allclose(actions[:, 0], answer(network, obs["camera"], obs["rope"]), atol=1e-5)


def test_per_drone_is_the_whole_teams_views_as_an_observation_has_them(tmp_path):
    network = module_of(lambda self, views: (views - views.mean(1, keepdim=True))[..., :4])
    export_model(network, tmp_path / "model.pt2", SPEC, inputs=["per_drone"])
    obs = observe(range(4))
    np.testing.assert_allclose(policy_from(tmp_path / "model.pt2")(obs), answer(network, obs.per_drone), atol=1e-5)


def test_a_model_is_refused_under_other_settings_of_the_same_size(tmp_path):
    path = tmp_path / "model.pt2"
    made, other = (load_scenario("racing", settings) for settings in ({"gates_ahead": 7}, {"contact": True}))
    assert made.spec.state_size == other.spec.state_size
    export_model(module_of(lambda self, x: x[:, :4]), path, made.spec)
    agent = load(path, made).agent
    for play in (lambda: load(path, other), lambda: start(agent, other)):
        with pytest.raises(ArenaError, match=r"other settings: field \d+ was gate_offset\[7, 3\], but here it is"):
            play()


def test_a_model_of_named_fields_needs_only_those_and_its_controls(tmp_path):
    path, network = tmp_path / "model.pt2", module_of(lambda self, x: x * 2)
    export_model(network, path, load_scenario("racing").spec, inputs=["attitude"])
    assert load(path, load_scenario("racing", {"contact": True})).version
    export_model(network, path, SPEC, inputs=["attitude"])
    with pytest.raises(ArenaError, match="control 1 was throttle, but here it is rotor_0"):
        load(path, load_scenario("volleyball", {"control": "rotors"}))


def test_the_same_weights_export_to_the_same_version(tmp_path):
    network, versions = nn.Linear(STATE, 12), []
    for name in ("a.pt2", "b.pt2"):
        export_model(network, tmp_path / name, SPEC)
        versions.append(load(tmp_path / name).version)
    assert versions[0] == versions[1]


def test_a_module_may_sample(tmp_path):
    export_model(module_of(lambda self, x: torch.randn_like(x[:, :12])), tmp_path / "model.pt2", SPEC)
    assert policy_from(tmp_path / "model.pt2")(observe(range(100))).std() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (nn.Linear(5, 12), {}, rf"fails on state as float32 \[3, {STATE}\]"),
        (nn.Linear(STATE, 5), {}, r"first output is \[2, 5\]"),
        (nn.Linear(STATE, 12), {"inputs": ["positon"]}, "Did you mean 'position'"),
        (nn.Linear(STATE, 12), {"hidden": (1, 64)}, "one None, for the batch"),
        (nn.Linear(STATE, 12).state_dict(), {}, "takes a torch.nn.Module"),
        (module_of(lambda self, x: x[:, :12] if x.sum() > 0 else x[:, 1:13]), {}, "torch cannot export"),
        (module_of(lambda self, x: x[:, :12] + np.random.uniform(0, 1e6)), {}, "differs from the module's"),
    ],
)
def test_a_module_that_would_not_play_as_written_replaces_nothing(tmp_path, network, options, message):
    (tmp_path / "model.pt2").write_text("the last good one")
    with pytest.raises(ArenaError, match=f"Cannot export .*model.pt2: .*{message}"):
        export_model(network, tmp_path / "model.pt2", SPEC, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the last good one"]


def test_the_suffix_must_name_a_format(tmp_path):
    with pytest.raises(ArenaError, match=r"ends in \.pt2 or \.onnx"):
        export_model(nn.Linear(STATE, 12), tmp_path / "model.pt", SPEC)
