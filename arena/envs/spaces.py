"""Gymnasium's spaces for a spec, and observations and actions in their form. Every adapter shares these."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.envs.adapter import gym_extra
from arena.errors import ArenaError
from arena.spec import Observation, Spec

with gym_extra():
    from gymnasium import spaces

Arrays: TypeAlias = NDArray[np.float32] | dict[str, NDArray[Any]]


def state_space(size: int) -> spaces.Box[np.float32]:
    return spaces.Box(-np.inf, np.inf, (size,), np.float32)


def observation_space(spec: Spec, per_drone: bool = False) -> spaces.Space[Any]:
    """A Box of `obs.state`, or of one drone's `obs.per_drone`. With images, a Dict of that, as "state", and them."""
    state = state_space(spec.state_size + (spec.drones if per_drone else 0))
    images = {each.name: spaces.Box(0, 255, each.shape, np.uint8) for each in spec.images}
    return spaces.Dict({"state": state, **images}) if images else state


def action_space(spec: Spec, per_drone: bool = False) -> spaces.Box[np.float32]:
    """The controls of all of a seat's drones, one drone after another, or those of one."""
    return spaces.Box(-1, 1, ((1 if per_drone else spec.drones) * len(spec.controls),), np.float32)


def as_arrays(obs: Observation, row: int | slice = slice(None)) -> Arrays:
    """All rows, or one, as `observation_space` has them."""
    if not obs.images:
        return obs.state[row]
    return {"state": obs.state[row]} | {name: image[row] for name, image in obs.images.items()}


def unflatten(actions: Any, shape: tuple[int, ...], spec: Spec) -> NDArray[Any]:
    """Flat actions, which must have this shape, as the [rows, drones, controls] that a `BatchEnv` takes."""
    flat = np.asarray(actions)
    if flat.shape != shape:
        raise ArenaError(f"The actions are malformed: expected the shape {shape}, got {flat.shape}.")
    return flat.reshape(-1, *spec.action_shape)
