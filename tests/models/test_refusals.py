"""A model that cannot play is refused when it is loaded, with the cause and the fix."""

import sys

import numpy as np
import pytest
import torch
from arena_tug import Tug
from torch import nn

from arena import ArenaError
from arena.scenarios import load_scenario
from tests.models.networks import STATE, VIEW, load, module_of, save_linear_onnx, save_onnx, save_pt2, start

X = f"float[n, {STATE}] x"
ACT = "y = MatMul(x, w)"
WEIGHTS = {"w": np.zeros((STATE, 12), np.float32), "k": np.ones(12, np.float32)}


def assert_refused(path, message, *scenario):
    with pytest.raises(ArenaError, match=f"(?s)^Cannot load .*{path.name}: .*{message}"):
        load(path, *scenario)


@pytest.mark.parametrize(
    ("signature", "body", "message"),
    [
        (f"(float[1, {STATE}] x) => (float[1, 12] y)", ACT, rf"fixed shape \[1, {STATE}\].*dynamic batch"),
        (f"(float[n, t, {STATE}] x) => (float[n, t, 12] y)", ACT, "2 dynamic axes"),
        ("() => (float[] y)", "y = Constant<value_float = 0.0>()", "no inputs"),
        (f"(double[n, {STATE}] d) => (float[n, 12] y)", f"x = Cast<to = 1>(d) {ACT}", "'d' is float64. Export it"),
        ("(float[n, 3] ball) => (float[n, 3] y)", "y = Identity(ball)", "must bear its name: .*ball_position"),
        ("(float[n, 9] position) => (float[n, 9] y)", "y = Identity(position)", r"float32 \[batch, 3, 3\] here"),
        (f"({X}) => (float[n, {STATE}] y)", "y = Identity(x)", r"team's model are \[batch, 3, 4\] or \[batch, 12\]"),
        (f"(float[n, {VIEW}] x) => (float[n, {VIEW}] y)", "y = Identity(x)", r"drones share are \[batch, 4\]"),
        (f"({X}) => (int64[n, 1] y)", "y = ArgMax<axis = 1>(x)", "floating-point"),
        (f"({X}, float[n, 8] h) => (float[n, 12] y)", ACT, r"'h' \[batch, 8\] count as hidden state"),
        (f"({X}, bool[n] done) => (float[n, 12] y)", ACT, "'done' counts as hidden state.* it is bool"),
        (
            f"({X}, float[n, 8] h) => (float[n, 12] y, float[n, 8] a, float[n, 8] b)",
            f"{ACT} a = Neg(h) b = Abs(h)",
            "exactly one",
        ),
        (
            f"({X}) => (float[n, 12] y)",
            "m = MatMul(x, w) s = Constant<value_ints = [2, 12]>() y = Reshape(m, s)",
            "fails on a batch of 13 games. Is a batch size built into it?",
        ),
        (f"(float[n, {VIEW}] per_drone) => (float[n, {VIEW}] y)", "y = Neg(per_drone)", "'one_drone' is .* Name it"),
        (
            f"({X}) => (float[n, 12] y)",
            "m = MatMul(x, w) y, u, v = BatchNormalization<training_mode = 1>(m, k, k, k, k)",
            r"BatchNorm in training mode.*\.eval\(\)",
        ),
        (
            f"({X}) => (float[n, 12] y)",
            "m = MatMul(x, w) a = Constant<value_ints = [0]>() u = ReduceMean<keepdims = 0>(m, a)"
            " y = BatchNormalization(m, k, k, u, k)",
            "leave track_running_stats on",
        ),
        (f"({X}) => (float[n, 12] y)", "y = Telepathy(x)", "onnxruntime .* cannot run it.*Telepathy"),
    ],
)
def test_a_model_outside_the_convention_is_refused(tmp_path, signature, body, message):
    assert_refused(save_onnx(tmp_path / "model.onnx", signature, body, WEIGHTS), message)


@pytest.mark.parametrize("declared", ["float[n, 4, 4, 3]", "uint8[n, 3, 4, 4]"])
def test_an_image_is_never_converted_on_a_guess(tmp_path, declared):
    path = save_onnx(tmp_path / "model.onnx", f"({declared} camera) => ({declared} y)", "y = Identity(camera)")
    assert_refused(path, r"uint8 \[batch, 4, 4, 3\] here. Scale and permute", Tug())


def test_a_model_for_other_settings_is_refused_as_soon_as_they_are_known(tmp_path):
    path, singles = save_linear_onnx(tmp_path / "a.onnx", WEIGHTS["w"]), load_scenario("volleyball", {"team_size": 1})
    message = rf"\[batch, {STATE}\], but here a team's state is \[batch, {singles.spec.state_size}\].*settings"
    assert_refused(path, message, singles)
    agent = load(path, None).agent
    with pytest.raises(ArenaError, match=message):
        start(agent, singles)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": torch.export.Dim.STATIC}, "fixed shape"),
        ({"batch": torch.export.Dim("batch", max=64)}, "limited to 64 rows"),
        ({"dtype": torch.bfloat16}, "is bfloat16. Export it with float32"),
    ],
)
def test_a_torch_export_with_the_wrong_options_is_refused(tmp_path, options, message):
    network = module_of(lambda self, x: x[:, :12])
    assert_refused(save_pt2(tmp_path / "model.pt2", network, (None, STATE), **options), message)


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (nn.BatchNorm1d(12), "BatchNorm in training mode"),
        (nn.BatchNorm1d(12, track_running_stats=False).eval(), "BatchNorm in training mode"),
        (nn.Dropout(0.1), "dropout in training mode"),
    ],
)
def test_a_torch_export_in_training_mode_is_refused(tmp_path, layer, message):
    path = save_pt2(tmp_path / "model.pt2", nn.Sequential(nn.Linear(STATE, 12), layer), (None, STATE))
    assert_refused(path, rf"{message}.*Call \.eval\(\)", None)


def test_layers_that_act_alike_in_either_mode_are_not_refused(tmp_path):
    layers = nn.Dropout(0), nn.LayerNorm(12), nn.Unflatten(1, (3, 4)), nn.InstanceNorm1d(3)
    assert load(save_pt2(tmp_path / "model.pt2", nn.Sequential(nn.Linear(STATE, 12), *layers), (None, STATE))).version
    body = "m = MatMul(x, w) y = BatchNormalization(m, k, k, k, k)"
    assert load(save_onnx(tmp_path / "model.onnx", f"({X}) => (float[n, 12] y)", body, WEIGHTS)).version


def test_an_argument_that_is_not_a_tensor_is_refused(tmp_path):
    program = torch.export.export(module_of(lambda self, x, deterministic: x), (torch.zeros(3, STATE), True))
    torch.export.save(program, tmp_path / "model.pt2")
    assert_refused(tmp_path / "model.pt2", "an argument that is not a tensor")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda network, path: torch.jit.script(network).save(path), "TorchScript file. Export"),
        (lambda network, path: torch.save(network.state_dict(), path), "written by torch.save.* Export"),
    ],
)
def test_another_kind_of_torch_file_is_named_for_what_it_is(tmp_path, save, message):
    save(nn.Linear(STATE, 12), tmp_path / "model.pt2")
    assert_refused(tmp_path / "model.pt2", message, None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "git lfs pull"),
        (b"<!DOCTYPE html><title>Not found</title>", "it is damaged, or"),
    ],
)
def test_a_file_that_holds_no_model_is_refused_without_knowing_the_sport(path, content, message):
    path.write_bytes(content)
    assert_refused(path, message, None)


def test_damage_to_a_pt2s_weights_is_noticed(tmp_path):
    network = nn.Linear(STATE, 12)
    content = save_pt2(tmp_path / "model.pt2", network, (None, STATE)).read_bytes()
    bias = network.bias.detach().numpy().tobytes()
    (tmp_path / "model.pt2").write_bytes(content.replace(bias, bytes(len(bias))))
    assert_refused(tmp_path / "model.pt2", "damaged.*fails its checksum")


@pytest.mark.parametrize("spoil", [lambda file: file.unlink(), lambda file: file.write_bytes(b"cut short")])
def test_an_onnx_model_needs_the_file_that_holds_its_weights(tmp_path, spoil):
    path = save_linear_onnx(tmp_path / "model.onnx", WEIGHTS["w"], save_as_external_data=True, location="model.data")
    spoil(tmp_path / "model.data")
    assert_refused(path, "weights are in another file")


@pytest.mark.parametrize(("suffix", "library", "extra"), [("pt2", "torch", "torch"), ("onnx", "onnxruntime", "onnx")])
def test_a_missing_runtime_says_what_to_install(tmp_path, monkeypatch, suffix, library, extra):
    monkeypatch.delitem(sys.modules, f"arena.policies.models.{suffix}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    (tmp_path / f"model.{suffix}").write_bytes(b"anything")
    assert_refused(tmp_path / f"model.{suffix}", rf"needs {library}.*pip install 'drone-arena\[{extra}\]'")
