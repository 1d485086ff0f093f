"""Stable-Baselines3's `VecEnv`, and `export`, which turns what it trains into an agent."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.envs.adapter import episode_info, render_metadata
from arena.envs.batch import BatchEnv
from arena.envs.options import fix_option
from arena.errors import ArenaError
from arena.scenarios import Scenario, ScenarioName

try:
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn
except ModuleNotFoundError as error:
    advice = f"This environment needs '{error.name}'. Install it with: pip install 'drone-arena[sb3]'"
    raise ModuleNotFoundError(advice, name=error.name) from None

from arena.envs.spaces import action_space, as_arrays, observation_space, unflatten
from arena.policies.sb3 import export

__all__ = ["ArenaVecEnv", "export"]


class ArenaVecEnv(VecEnv):
    """An environment for each row of one `BatchEnv`, which is `batch` and is given the `options`.

    A row's info is empty until its episode ends. It then holds "terminal_observation", "TimeLimit.truncated", a
    Monitor's "episode", and the keys of the Gymnasium environment's info.
    """

    def __init__(
        self, scenario: ScenarioName | Scenario, games: int = 1, render_mode: str | None = None, **options: Any
    ) -> None:
        fix_option(
            options, "autoreset", "same_step", "Stable-Baselines3 expects the next game in the step that ends one"
        )
        self.batch = batch = BatchEnv(scenario, games, **options)
        self.sport_spec = batch.spec  # for an export
        if batch.seats == 2 and batch.scenario.stops:
            raise ArenaError(
                f"In {batch.scenario.name} one seat can stop before the other, and Stable-Baselines3 cannot leave a"
                " row idle. Train one seat."
            )
        self.render_mode = render_mode
        super().__init__(batch.rows, observation_space(batch.spec), action_space(batch.spec))
        self.metadata = render_metadata(batch.scenario, render_mode)
        self._action_shape = (batch.rows, *action_space(batch.spec).shape)
        self._began = time.monotonic()

    def reset(self) -> VecEnvObs:
        obs = self.batch.reset(self._seeds[0])
        self._reset_seeds()
        return as_arrays(obs)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = unflatten(actions, self._action_shape, self.batch.spec)

    def step_wait(self) -> VecEnvStepReturn:
        step = self.batch.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index, row in enumerate(step.episodes.rows.tolist()):
            info = infos[row] = episode_info(step.episodes, index)
            info["terminal_observation"] = as_arrays(step.episodes.observation, index)
            info["TimeLimit.truncated"] = bool(step.truncated[row])
            info["episode"] = {"r": info["return"], "l": info["length"], "t": time.monotonic() - self._began}
        return as_arrays(step.observation), step.reward, step.terminated | step.truncated, infos

    def get_images(self) -> list[NDArray[np.uint8]]:
        """One picture for each game."""
        return self.batch.render(None)

    def close(self) -> None:
        """There is no process or window to end."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Calls a method of `batch`, such as `set_opponent`, once for all rows."""
        self._require_all(indices)
        return [getattr(self.batch, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        """True for a Monitor, whose work this does: `evaluate_policy` then reports returns that no wrapper scaled."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ArenaError("The rows are one batch, so `indices` cannot single some out. Use the methods of `batch`.")
