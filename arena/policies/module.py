"""A bare torch module as an agent. It takes and returns what a model file does."""

import inspect
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import nn

from arena.errors import ArenaError
from arena.player import Agent, preserved_randomness
from arena.policies.export import frozen_copy
from arena.policies.models.inputs import STATE, input_for
from arena.policies.models.policy import ModelPolicy
from arena.policies.models.pt2 import as_arrays
from arena.policies.models.session import Arrays, Input, describe
from arena.spec import MatchInfo, Observation, Spec


def module_agent(module: nn.Module, spec: Spec) -> Agent:
    """Plays a copy, in eval mode and on the module's device. Raises ArenaError if it does not fit the spec.

    A module does not declare the width of its input, so a team's state is tried, and then one drone's view.
    """
    module = frozen_copy(module)
    required = _required_arguments(module)
    if "Observation" in str(next(iter(required.values()))):
        return partial(_call, module)
    failures = []
    for inputs in _ways_to_call(list(required), spec):
        try:
            return agent_taking(inputs, module, spec)
        except ArenaError as error:
            failures.append(f"Given {', '.join(describe(each.shape) for each in inputs)}: {error.__cause__ or error}")
    raise ArenaError("\n".join(["the module takes neither a team's state nor one drone's view.", *failures]))


def agent_taking(inputs: Sequence[Input], module: nn.Module, spec: Spec) -> Agent:
    """The module itself plays. Raises ArenaError if it does not fit the spec."""
    session = _Session(module, inputs)
    with preserved_randomness():
        ModelPolicy(session, spec)
    return partial(_ModuleAgent, session)


def _required_arguments(module: nn.Module) -> dict[str, object]:
    """Each one's annotation, by name. A module that does not say, being compiled or a wrapper, takes the state."""
    if isinstance(module, torch.jit.ScriptModule):
        return {STATE: None}
    parameters = inspect.signature(module.forward).parameters.values()
    named = (each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD and each.default is each.empty)
    return {each.name: each.annotation for each in named} or {STATE: None}


def _ways_to_call(parameters: Sequence[str], spec: Spec) -> Iterator[list[Input]]:
    others = [name for name in parameters if name not in spec.shapes]
    if len(others) > 1:
        raise ArenaError(
            f"the module's argument '{others[1]}' is not a field of the observation. If it is hidden state, export the"
            " module with arena.policies.export.export_model, or wrap it in a policy class."
        )
    for width in (spec.state_size, spec.state_size + spec.drones):
        yield [Input(STATE, (None, width)) if name in others else input_for(name, spec) for name in parameters]


class _Session:
    def __init__(self, module: nn.Module, inputs: Sequence[Input]) -> None:
        self.inputs, self._module = inputs, module
        self._device = next(module.parameters(), torch.empty(0)).device

    def run(self, arrays: Arrays) -> Arrays:
        outputs = _call(self._module, *(torch.tensor(array, device=self._device) for array in arrays))
        return as_arrays(outputs)


class _ModuleAgent:
    def __init__(self, session: _Session, info: MatchInfo) -> None:
        self._policy = ModelPolicy(session, info.spec)

    def __call__(self, observation: Observation) -> object:
        return self._policy(observation)


@torch.inference_mode()
def _call(module: nn.Module, *arguments: Any) -> Any:
    return module(*arguments)
