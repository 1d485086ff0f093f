"""A torch policy to copy: one small network that every drone of the team shares.

    arena match volleyball agents/starter/torch_policy.py:Team house:idle

It only hovers until you save a trained `state_dict` as weights.pt beside this file.
"""

from pathlib import Path

import torch
from torch import nn

import arena

WEIGHTS = Path(__file__).with_name("weights.pt")
HOVER_THROTTLE = 0.242


def make_network(spec: arena.Spec) -> nn.Module:
    """From one drone's view to its four controls."""
    output = nn.Linear(64, len(spec.controls))
    nn.init.zeros_(output.weight)
    output.bias.data = torch.tensor([HOVER_THROTTLE, 0, 0, 0])
    return nn.Sequential(nn.Linear(spec.state_size + spec.drones, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), output)


class Team:
    """Built once per match, before the clock starts: the place to load a model. `--device` fills in `device`."""

    def __init__(self, info: arena.MatchInfo, device: str = "cpu") -> None:
        self.device = device
        self.network = make_network(info.spec).eval().to(device)
        if WEIGHTS.exists():
            self.network.load_state_dict(torch.load(WEIGHTS, map_location="cpu", weights_only=True))

    @torch.inference_mode()
    def __call__(self, obs: arena.Observation) -> torch.Tensor:
        views = torch.from_numpy(obs.per_drone).to(self.device)  # [games, drones, features]: every live game at once
        actions: torch.Tensor = self.network(views)  # [games, drones, 4]; the server clips them to [-1, 1]
        return actions
