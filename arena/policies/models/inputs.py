"""What each of a model's inputs is given, judged by its name, its place and its shape."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError, suggest
from arena.policies.models.session import Arrays, Input, describe
from arena.spec import Observation, Spec

# `obs.state`; `obs.per_drone`; and the latter with a row for each drone, for a model that the drones share.
STATE, PER_DRONE, ONE_DRONE = STATE_FORMS = "state", "per_drone", "one_drone"
_DICT_PREFIX = "obs_"  # torch names the entries of a dict after its argument and their keys
OTHER_SPORT = "Play it in the sport and with the settings that it was made for."


def input_for(name: str, spec: Spec) -> Input:
    """The input that takes a field, an image, or one of the `STATE_FORMS`."""
    view = spec.state_size + spec.drones
    shapes = {STATE: (spec.state_size,), PER_DRONE: (spec.drones, view), ONE_DRONE: (view,)} | spec.shapes
    if name not in shapes:
        raise ArenaError(f"there is no observation field '{name}'. {suggest(name, shapes)}")
    is_image = any(image.name == name for image in spec.images)
    return Input(name, (None, *shapes[name]), "uint8" if is_image else "float32")


def check_batch_axes(inputs: Sequence[Input]) -> None:
    """What can be checked without knowing the sport."""
    if not inputs:
        raise ArenaError("it has no inputs. Export a model that takes the observation.")
    for each in inputs:
        if None not in each.shape:
            raise ArenaError(
                f"its input '{each.name}' has the fixed shape {describe(each.shape)}, but the number of games varies."
                " Export it with a dynamic batch axis, as arena.policies.export.export_model does."
            )
        if each.shape.count(None) > 1:
            raise ArenaError(
                f"its input '{each.name}' has {each.shape.count(None)} dynamic axes. Export it with one, for the batch."
            )


class Inputs:
    """A model's inputs, sorted into those that observe and those that carry hidden state.

    An input named after a field or an image gets it. The state goes to the first input, or if that is taken, to one
    named after one of its forms. Every other input is hidden state.
    """

    def __init__(self, inputs: Sequence[Input], spec: Spec) -> None:
        self.shared = False  # a row is one drone, and not one game
        self.hidden: list[Input] = []
        self._spec = spec
        self._sources: list[str | None] = []  # None for hidden state
        for each in inputs:
            name = each.name.removeprefix(_DICT_PREFIX)
            state_is_free = STATE not in self._sources and PER_DRONE not in self._sources
            if name in spec.shapes:
                self._add_named(each, input_for(name, spec))
            elif not self._sources or (name in STATE_FORMS and state_is_free):
                self._add_state(each, name)
            else:
                self.hidden.append(each)
                self._sources.append(None)

    def arrange(self, observation: Observation, hidden: Arrays) -> Arrays:
        """An array for each of the model's inputs."""
        view = _by_drone(observation) if self.shared else observation
        remembered = iter(hidden)
        return [next(remembered) if source is None else self._take(view, source) for source in self._sources]

    def _take(self, view: Observation, source: str) -> NDArray[Any]:
        if source == STATE:
            return view.state
        return view.per_drone if source == PER_DRONE else view[source]

    def _add_named(self, found: Input, wanted: Input) -> None:
        if (found.shape, found.dtype) != (wanted.shape, wanted.dtype):
            fix = "Scale and permute an image inside the model." if wanted.dtype == "uint8" else OTHER_SPORT
            raise ArenaError(
                f"its input '{found.name}' is {found.dtype} {describe(found.shape)},"
                f" but '{wanted.name}' is {wanted.dtype} {describe(wanted.shape)} here. {fix}"
            )
        self._sources.append(wanted.name)

    def _add_state(self, found: Input, name: str) -> None:
        team, every_drone, shared = (input_for(form, self._spec).shape for form in STATE_FORMS)
        if found.shape not in (team, shared, every_drone):
            hint = "" if name in STATE_FORMS else f" {naming_hint(self._spec)}"
            raise ArenaError(
                f"its input '{found.name}' is {describe(found.shape)}, but here a team's state is {describe(team)} and"
                f" one drone's view is {describe(shared)}. {OTHER_SPORT}{hint}"
            )
        if name in (PER_DRONE, ONE_DRONE) and found.shape != input_for(name, self._spec).shape:
            raise ArenaError(
                f"its input '{found.name}' is {describe(found.shape)}, but '{PER_DRONE}' is {describe(every_drone)}"
                f" and '{ONE_DRONE}' is {describe(shared)}. Name it for the one that it takes."
            )
        if found.dtype != "float32":
            raise ArenaError(f"its input '{found.name}' is {found.dtype}. Export it with float32 inputs.")
        self.shared = found.shape == shared
        self._sources.append(PER_DRONE if found.shape == every_drone else STATE)


def naming_hint(spec: Spec) -> str:
    return f"An input for a field or an image must bear its name: {', '.join(spec.shapes)}."


def _by_drone(observation: Observation) -> Observation:
    """A row for each drone, whose state is that drone's own view, with the one-hot index at its end."""
    drones = observation.spec.drones
    views = observation.per_drone.reshape(len(observation) * drones, -1)
    games, tick = observation.games.repeat(drones), observation.tick.repeat(drones)
    images = {name: np.repeat(image, drones, axis=0) for name, image in observation.images.items()}
    return Observation(observation.spec, games, tick, views, images)
