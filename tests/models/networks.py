"""Small networks, and the means to export them as a user would without our helper."""

import numpy as np
import onnx
import torch
from torch import nn

from arena.player import build
from arena.policies import AgentReference
from arena.scenarios import load_scenario
from arena.spec import MatchInfo, Observation

VOLLEYBALL = load_scenario("volleyball")
SPEC = VOLLEYBALL.spec
STATE, VIEW = SPEC.state_size, SPEC.state_size + SPEC.drones
BATCH = torch.export.Dim("batch")


class Recurrent(nn.Module):
    """Around an nn.GRU or nn.LSTM, whose state has the batch second."""

    def __init__(self, layer, inputs, outputs):
        super().__init__()
        self.layer, self.head = layer(inputs, 8, num_layers=2), nn.Linear(8, outputs)

    def forward(self, obs, hidden):
        features, hidden = self.layer(obs[None], hidden)
        return self.head(features[0]), hidden


def module_of(forward):
    """A module with no weights. `forward` takes self first."""
    return type("Module", (nn.Module,), {"forward": forward})()


def save_pt2(path, module, *shapes, dtype=torch.float32, batch=BATCH):
    """A shape has None for the batch."""
    example = tuple(torch.zeros([size or 3 for size in shape], dtype=dtype) for shape in shapes)
    axes = tuple({axis: batch for axis, size in enumerate(shape) if size is None} for shape in shapes)
    torch.export.save(torch.export.export(module, example, dynamic_shapes=axes), path)
    return path


def save_onnx(path, signature, body, weights=None, **options):
    """From ONNX's text form, as an exporter other than torch's would write it."""
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18]> agent {signature} {{ {body} }}')
    for name, array in (weights or {}).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    onnx.save(model, path, **options)
    return path


def save_linear_onnx(path, weights, batch="batch", **options):
    signature = f"(float[{batch}, {len(weights)}] x) => (float[{batch}, {weights.shape[1]}] y)"
    return save_onnx(path, signature, "y = MatMul(x, w)", {"w": weights.astype(np.float32)}, **options)


def load(path, scenario=VOLLEYBALL):
    return AgentReference(str(path)).load(scenario)


def start(agent, scenario=VOLLEYBALL, seed=0):
    return build(agent, MatchInfo(scenario.name, scenario.rules_version, {}, scenario.spec, 1, seed))


def policy_from(path, scenario=VOLLEYBALL):
    return start(load(path, scenario).agent, scenario)


def observe(games, tick=0, spec=SPEC):
    """Random numbers for the games with these ids."""
    rows = len(games)
    state = torch.randn(rows, spec.state_size).numpy()
    images = {each.name: torch.randint(256, (rows, *each.shape), dtype=torch.uint8).numpy() for each in spec.images}
    return Observation(spec, np.array(games, np.int32), np.full(rows, tick, np.int32), state, images)


@torch.no_grad()
def answer(module, *arrays):
    return module(*map(torch.tensor, arrays)).numpy()
