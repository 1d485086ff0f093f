"""From a Stable-Baselines3 model to a file that plays."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from arena.errors import ArenaError
from arena.player import Agent
from arena.policies.export import exporting_to, frozen_copy, write_model
from arena.policies.models.inputs import STATE
from arena.policies.models.session import Input
from arena.policies.module import agent_taking
from arena.policies.sb3_wrappers import check_wrappers
from arena.spec import Spec


def export(model: BaseAlgorithm, path: str | PathLike[str], *, harmless: Collection[type] = ()) -> None:
    """Write a PPO, A2C, SAC or TD3 model as a `.pt2` or `.onnx` agent that acts as `predict(deterministic=True)` does.

    If the model's environment has a VecNormalize, its statistics as they are now go into the file. So load a saved
    model with that environment: `PPO.load("ppo", env=VecNormalize.load("stats.pkl", env))`. Raises ArenaError, and
    writes nothing, for a model whose observations or actions are not those of a match, or may not be: `harmless`
    vouches for classes of wrapper that change neither.
    """
    with exporting_to(path):
        _check_can_play(model)
        check_wrappers(model, harmless)
        with _unvalidated_distributions():
            write_model(_Actor(model), Path(path), _spec(model), _inputs(model.observation_space))


def model_agent(model: BaseAlgorithm, spec: Spec) -> Agent:
    """Plays a copy of the model as `export` would write it."""
    _check_can_play(model)
    check_wrappers(model, ())
    return agent_taking(_inputs(model.observation_space), frozen_copy(_Actor(model)), spec)


class _Actor(nn.Module):
    """All that lies between an environment's observation and its action: the wrappers' work, then the policy's."""

    def __init__(self, model: BaseAlgorithm) -> None:
        super().__init__()
        self.policy = getattr(model, "actor", model.policy)  # an off-policy model's critics stay out of the file
        self._takes_dict = isinstance(model.observation_space, spaces.Dict)
        self._spaces = _by_name(model.observation_space)
        self.normalizers = nn.ModuleDict(_normalizers(model.get_vec_normalize_env()))

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        obs = {name: self._prepare(name, tensor) for name, tensor in zip(self._spaces, tensors, strict=True)}
        return self.policy._predict(obs if self._takes_dict else obs[STATE], deterministic=True).clamp(-1, 1)

    def _prepare(self, name: str, tensor: torch.Tensor) -> torch.Tensor:
        if name in self.normalizers:
            tensor = self.normalizers[name](tensor)
        return tensor.permute(0, 3, 1, 2) if _is_transposed(self._spaces[name]) else tensor


class _Normalizer(nn.Module):
    """In float64, like VecNormalize: a field that never varied is divided by 1e-4, and so would its rounding be."""

    def __init__(self, wrapper: VecNormalize, statistics: RunningMeanStd) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(statistics.mean))
        self.deviation = nn.Buffer(torch.tensor(np.sqrt(statistics.var + wrapper.epsilon)))
        self.limit = float(wrapper.clip_obs)

    def forward(self, tensor: torch.Tensor) -> torch.Tensor:
        return ((tensor.double() - self.mean) / self.deviation).float().clamp(-self.limit, self.limit)


def _normalizers(wrapper: VecNormalize | None) -> dict[str, _Normalizer]:
    if wrapper is None or not wrapper.norm_obs:
        return {}
    statistics = wrapper.obs_rms if isinstance(wrapper.obs_rms, dict) else {STATE: wrapper.obs_rms}
    return {name: _Normalizer(wrapper, each) for name, each in statistics.items()}


def _check_can_play(model: BaseAlgorithm) -> None:
    if not isinstance(model, BaseAlgorithm):
        raise ArenaError(f"it takes a model such as PPO.load returns, not a {type(model).__name__}.")
    actions = model.action_space
    if not (isinstance(actions, spaces.Box) and (actions.low == -1).all() and (actions.high == 1).all()):
        raise ArenaError(f"the model's actions are {actions}, but a match's are a Box from -1 to 1.")


def _spec(model: BaseAlgorithm) -> Spec | None:
    """Known while the model has one of our environments."""
    env = model.get_env()
    return env.get_attr("sport_spec", 0)[0] if env is not None and env.has_attr("sport_spec") else None


def _inputs(space: spaces.Space[Any]) -> list[Input]:
    """As a match gives them: an image is uint8 with its channels last, whatever the wrappers made of it."""
    inputs = []
    for name, part in _by_name(space).items():
        shape = (*part.shape[1:], part.shape[0]) if _is_transposed(part) else part.shape
        inputs.append(Input(name, (None, *shape), "uint8" if len(shape) == 3 else "float32"))
    return inputs


def _by_name(space: spaces.Space[Any]) -> Mapping[str, spaces.Box]:
    if isinstance(space, spaces.Box) and len(space.shape) == 1:
        return {STATE: space}
    if isinstance(space, spaces.Dict):
        boxes = {name: part for name, part in space.items() if isinstance(part, spaces.Box)}
        if len(boxes) == len(space):
            return boxes
    raise ArenaError(f"the model observes {space}, but a match gives a flat state, or a Dict of that and images.")


def _is_transposed(space: spaces.Box) -> bool:
    return is_image_space(space) and is_image_space_channels_first(space)


@contextmanager
def _unvalidated_distributions() -> Iterator[None]:
    """A distribution's check of its arguments branches on their values, which an export cannot follow."""
    before = torch.distributions.Distribution._validate_args
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.distributions.Distribution.set_default_validate_args(before)
