"""What the adapter for `.pt2` and `.onnx` agents costs, against calling each runtime bare, on one thread."""

import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import nn

from arena.player import build
from arena.policies import AgentReference
from arena.policies.export import export_model
from arena.scenarios import load_scenario
from arena.spec import MatchInfo, Observation

WIDTH = 64
SCENARIO = load_scenario("volleyball")
SPEC = SCENARIO.spec


class Recurrent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cell, self.head = nn.GRUCell(SPEC.state_size, WIDTH), nn.Linear(WIDTH, 12)

    def forward(self, state: torch.Tensor, hidden: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.cell(state, hidden)
        return self.head(hidden), hidden


def bare(path: Path, games: int) -> Callable[[], object]:
    arrays = [np.zeros((games, size), np.float32) for size in (SPEC.state_size, WIDTH)]
    if path.suffix == ".onnx":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(path, options)
        feed = {each.name: array for each, array in zip(session.get_inputs(), arrays, strict=False)}
        return partial(session.run, None, feed)
    program = torch.export.load(path)
    state, *hidden = map(torch.from_numpy, arrays[: len(program.graph_signature.user_inputs)])
    return partial(torch.inference_mode()(program.module()), {"state": state}, hidden)


def adapted(path: Path, games: int) -> Callable[[], object]:
    """The rows change places on every tick, which is the worst case for hidden state."""
    info = MatchInfo(SCENARIO.name, SCENARIO.rules_version, {}, SPEC, games, 0)
    policy = build(AgentReference(str(path)).load(SCENARIO).agent, info)
    ids, state = np.arange(games, dtype=np.int32), np.zeros((games, SPEC.state_size), np.float32)
    ticks = cycle([Observation(SPEC, np.roll(ids, shift), np.ones_like(ids), state) for shift in (0, 1)])
    return lambda: policy(next(ticks))


def microseconds(call: Callable[[], object], calls: int = 20) -> float:
    return min(timeit.repeat(call, number=calls, repeat=25)) / calls * 1e6


def main() -> None:
    torch.set_num_threads(1)
    layers = nn.Linear(SPEC.state_size, WIDTH), nn.Tanh(), nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 12)
    print("Microseconds a tick, the best of 25: bare, then as an agent")
    with tempfile.TemporaryDirectory() as folder:
        for name, network, hidden in (("mlp", nn.Sequential(*layers), ()), ("gru", Recurrent(), (None, WIDTH))):
            for path in (Path(folder, name + suffix) for suffix in (".pt2", ".onnx")):
                export_model(network, path, SPEC, hidden=hidden)
                for games in (32, 4096):
                    times = (f"{microseconds(make(path, games)):7,.0f}" for make in (bare, adapted))
                    print(*times, f" {path.name}, {games:,} games")


if __name__ == "__main__":
    main()
