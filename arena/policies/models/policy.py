"""A model as a policy, whichever runtime it is in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.policies.models.inputs import STATE, Inputs, naming_hint
from arena.policies.models.memory import Memory
from arena.policies.models.session import Arrays, Session, Shape, describe, explained
from arena.spec import Observation, Spec

# Two sizes, since a graph can have one built in while its inputs say otherwise. Few layers are 13 wide.
_TRIAL_GAMES = (2, 13)


class ModelPolicy:
    """Making one tries the model out, and raises ArenaError if it does not fit the spec.

    Its first output is the actions. Of the others, those shaped like its hidden inputs are their next values, in the
    same order, and the rest, such as a value estimate, are ignored.
    """

    def __init__(self, session: Session, spec: Spec) -> None:
        self._session, self._spec = session, spec
        self._inputs = Inputs(session.inputs, spec)
        self._rows_per_game = spec.drones if self._inputs.shared else 1
        self._memory = Memory(self._inputs.hidden, self._rows_per_game)
        self._check_hidden_types()
        for games in _TRIAL_GAMES:
            with explained(f"it fails on a batch of {games} games. Is a batch size built into it?"):
                outputs = self._run(_blank_observation(spec, games))
            self._check_actions(outputs, games * self._rows_per_game)
        self._hidden_outputs = self._find_hidden(outputs, games * self._rows_per_game)

    def __call__(self, observation: Observation) -> NDArray[Any]:
        # A lone game goes in twice. An export assumes two rows or more, and a bare squeeze() would drop the batch.
        batch = _doubled(observation) if len(observation) == 1 else observation
        outputs = self._run(batch)
        self._memory.keep(batch.games, [outputs[index] for index in self._hidden_outputs])
        return outputs[0].reshape(len(batch), *self._spec.action_shape)[: len(observation)]

    def _run(self, batch: Observation) -> Arrays:
        return self._session.run(self._inputs.arrange(batch, self._memory.recall(batch.games, batch.tick)))

    def _check_hidden_types(self) -> None:
        for each in self._inputs.hidden:
            if each.dtype != "float32":
                raise ArenaError(
                    f"its input '{each.name}' counts as hidden state, which is float32, but it is {each.dtype}."
                    f" {naming_hint(self._spec)}"
                )

    def _check_actions(self, outputs: Arrays, rows: int) -> None:
        drones, controls = self._spec.action_shape
        shapes: list[Shape] = [(controls,)] if self._inputs.shared else [(drones, controls), (drones * controls,)]
        if not outputs or not isinstance(outputs[0], np.ndarray) or outputs[0].dtype.kind != "f":
            raise ArenaError("its first output must be the actions, as floating-point numbers from -1 to 1.")
        if outputs[0].shape not in [(rows, *shape) for shape in shapes]:
            kind = "a model that drones share" if self._inputs.shared else "a team's model"
            raise ArenaError(
                f"its first output is {describe(outputs[0].shape)} for a batch of {rows}, but here the actions of"
                f" {kind} are {' or '.join(describe((None, *shape)) for shape in shapes)}. Return the actions first."
            )

    def _find_hidden(self, outputs: Arrays, rows: int) -> list[int]:
        hidden = self._inputs.hidden
        wanted = [each.shape_for(rows) for each in hidden]
        found = [index for index in range(1, len(outputs)) if any(_fits(outputs[index], shape) for shape in wanted)]
        if [outputs[index].shape for index in found] != wanted:
            names = ", ".join(f"'{each.name}' {describe(each.shape)}" for each in hidden)
            raise ArenaError(
                f"its inputs {names} count as hidden state, so after the actions it must return exactly one float32"
                f" tensor of the same shape for each, in that order. An input for the state must come first or be named"
                f" '{STATE}'. {naming_hint(self._spec)}"
            )
        return found


def _fits(output: object, shape: tuple[int, ...]) -> bool:
    return isinstance(output, np.ndarray) and output.dtype == np.float32 and output.shape == shape


def _blank_observation(spec: Spec, games: int) -> Observation:
    state = np.zeros((games, spec.state_size), np.float32)
    images = {image.name: np.zeros((games, *image.shape), np.uint8) for image in spec.images}
    return Observation(spec, np.arange(games, dtype=np.int32), np.zeros(games, np.int32), state, images)


def _doubled(lone: Observation) -> Observation:
    images = {name: image.repeat(2, axis=0) for name, image in lone.images.items()}
    return Observation(lone.spec, lone.games.repeat(2), lone.tick.repeat(2), lone.state.repeat(2, axis=0), images)
