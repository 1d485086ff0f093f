"""Gymnasium's `Env` and `VectorEnv`. Importing this registers every sport, as "arena/NAME-vRULES_VERSION"."""

import warnings
from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.envs.adapter import RENDER_MODES, episode_info, gym_extra, render_metadata
from arena.envs.batch import BatchEnv
from arena.envs.options import fix_option, require
from arena.envs.spaces import Arrays, action_space, as_arrays, observation_space, unflatten
from arena.envs.step import Episodes
from arena.errors import ArenaError
from arena.physics.lanes import Rows
from arena.scenarios import Scenario, ScenarioName, find_scenario, scenario_names

with gym_extra():
    import gymnasium
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space

_DEFAULT_OPPONENT = "house:rookie"
_ONE_SEAT = "Gymnasium has one agent. Train both seats with BatchEnv or arena.envs.pettingzoo"
_MODES: dict[object, AutoresetMode] = {
    key: mode for mode in AutoresetMode for key in (mode, mode.value, mode.name.lower())
}


class ArenaEnv(gymnasium.Env[Arrays, NDArray[np.float32]]):
    """Seat 0 of one game, with the mean of its drones' rewards. `options` go to its `BatchEnv`, which is `batch`."""

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012 (`gymnasium.make` reads it from the class)

    def __init__(self, scenario: ScenarioName | Scenario, render_mode: str | None = None, **options: Any) -> None:
        fix_option(options, "games", 1, "an Env is one game. Use gymnasium.make_vec for more")
        fix_option(options, "seats", 1, _ONE_SEAT)
        fix_option(options, "autoreset", "disabled", "an Env waits for reset(). Use gymnasium.make_vec, which need not")
        self.batch = BatchEnv(scenario, **options)
        self.sport_spec = self.batch.spec  # for an export, which may have to ask another process for it
        self.render_mode, self.metadata = render_mode, render_metadata(self.batch.scenario, render_mode)
        self.observation_space = observation_space(self.batch.spec)
        self.action_space = action_space(self.batch.spec)
        self._action_shape = (prod(self.batch.spec.action_shape),)
        self._playing = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        obs = self.batch.reset(seed)
        self._playing = True
        return as_arrays(obs, 0), {}

    def step(self, action: NDArray[np.float32]) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        step = self.batch.step(unflatten(action, self._action_shape, self.batch.spec))
        self._playing = not step.episodes
        info = {} if self._playing else episode_info(step.episodes, 0)
        return as_arrays(step.observation, 0), step.reward.item(), step.terminated.item(), step.truncated.item(), info

    def render(self) -> Any:
        return self.batch.render()[0] if self.render_mode else None


class ArenaVectorEnv(VectorEnv[Arrays, NDArray[np.float32], NDArray[Any]]):
    """`num_envs` of `ArenaEnv` in one `BatchEnv`, in any of Gymnasium's autoreset modes: next-step by default."""

    def __init__(
        self,
        scenario: ScenarioName | Scenario,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str | None = None,
        **options: Any,
    ) -> None:
        mode = _autoreset_mode(autoreset_mode, options.pop("autoreset", None))
        fix_option(options, "games", num_envs, f"`num_envs` gives their number, and is {num_envs}")
        fix_option(options, "seats", 1, _ONE_SEAT)
        options.setdefault("max_ticks", options.pop("max_episode_steps", None))  # as `gymnasium.make` calls it
        options["autoreset"] = mode.name.lower()
        self.batch = BatchEnv(scenario, **options)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = render_metadata(self.batch.scenario, render_mode) | {"autoreset_mode": mode}
        self.single_observation_space = observation_space(self.batch.spec)
        self.single_action_space = action_space(self.batch.spec)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._action_shape = (num_envs, prod(self.batch.spec.action_shape))
        self._same_step = mode == AutoresetMode.SAME_STEP

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, dict[str, Any]]:
        """With `options={"reset_mask": mask}`, only those games begin again."""
        mask = (options or {}).get("reset_mask")
        if mask is not None and seed is not None:
            raise ArenaError("A seed starts every game afresh, so it cannot be given with a `reset_mask`.")
        obs = self.batch.reset(seed) if mask is None else self.batch.restart(mask)
        super().reset(seed=seed)
        return as_arrays(obs), {}

    def step(
        self, actions: NDArray[np.float32]
    ) -> tuple[Arrays, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        step = self.batch.step(unflatten(actions, self._action_shape, self.batch.spec))
        info = self._info(step.episodes) if step.episodes else {}
        return as_arrays(step.observation), step.reward, step.terminated, step.truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self.batch.render(None)) if self.render_mode else None

    def _info(self, episodes: Episodes) -> dict[str, Any]:
        values = {
            "ending": episodes.endings.astype(object),
            "score": episodes.scores,
            "length": episodes.lengths,
            "return": episodes.returns,
            "metrics": episodes.metrics,
        }
        if self._same_step:
            finals = (as_arrays(episodes.observation, index) for index in range(len(episodes)))
            values = {"final_obs": np.fromiter(finals, object, len(episodes)), "final_info": values}
        return _spread(values, episodes.rows, self.num_envs)


def _autoreset_mode(autoreset_mode: object, autoreset: object) -> AutoresetMode:
    """Gymnasium's option and `BatchEnv`'s mean the same, and either takes the other's values."""
    modes = set()
    for name, value in (("autoreset_mode", autoreset_mode), ("autoreset", autoreset)):
        if value is not None:
            require(name, value, value in list(_MODES), "an AutoresetMode, 'next_step', 'same_step' or 'disabled'")
            modes.add(_MODES[value])
    if len(modes) > 1:
        raise ArenaError("`autoreset` and `autoreset_mode` are the same option, and they disagree. Give one.")
    return modes.pop() if modes else AutoresetMode.NEXT_STEP


def _spread(values: Mapping[str, Any], rows: Rows, count: int) -> dict[str, Any]:
    """Values of some rows in Gymnasium's form: each key has an array of all rows, and "_key" says which count."""
    info: dict[str, Any] = {}
    for key, value in values.items():
        mask = info[f"_{key}"] = np.zeros(count, bool)
        if isinstance(value, Mapping):
            info[key], mask[rows] = _spread(value, rows, count), True
        else:
            info[key] = np.full(count, None) if value.dtype == object else np.zeros(count, value.dtype)
            info[key][rows], mask[rows] = value, ~np.isnan(value) if value.dtype.kind == "f" else True
    return info


def _register() -> None:
    for name in scenario_names():
        try:
            sport = find_scenario(name)
        except ArenaError as error:  # one broken package should not keep the other sports from being trained on
            warnings.warn(str(error), stacklevel=1)
            continue
        gymnasium.register(
            f"arena/{name}-v{sport.rules_version}",
            entry_point=f"{__name__}:ArenaEnv",
            vector_entry_point=f"{__name__}:ArenaVectorEnv",
            kwargs={"scenario": name, "opponent": None if sport.stops else _DEFAULT_OPPONENT},
        )


_register()
