"""PettingZoo's `ParallelEnv`, in which each drone is an agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.envs.adapter import episode_info, gym_extra, render_metadata
from arena.envs.batch import BatchEnv
from arena.envs.options import fix_option
from arena.envs.spaces import Arrays, action_space, observation_space, state_space
from arena.envs.step import Step
from arena.errors import ArenaError
from arena.scenarios import Scenario, ScenarioName
from arena.spec import Observation

with gym_extra():
    from gymnasium.spaces import Space
    from pettingzoo import ParallelEnv

_TEAMS = ("blue", "orange")  # by seat, as they are drawn


class ArenaParallelEnv(ParallelEnv):  # type: ignore[misc]
    """One game. Seat 0's drones are "blue_0" and so on, and seat 1's are "orange_0" and so on.

    Both seats are agents unless there is an `opponent`, or `seats` is 1. `options` go to its `BatchEnv`, which is
    `batch`. A seat's drones all end their episode together. `scores` has each team's once the game is decided, where
    `Step.results` has them.
    """

    def __init__(self, scenario: ScenarioName | Scenario, render_mode: str | None = None, **options: Any) -> None:
        options.setdefault("seats", 2 if options.get("opponent") is None else 1)
        fix_option(options, "games", 1, "a ParallelEnv is one game. Use BatchEnv for more")
        fix_option(options, "autoreset", "disabled", "a ParallelEnv waits for reset()")
        self.batch = BatchEnv(scenario, **options)
        sport, spec = self.batch.scenario, self.batch.spec
        self.render_mode = render_mode
        self.metadata = render_metadata(sport, render_mode) | {"name": f"{sport.name}_v{sport.rules_version}"}
        self._places = {
            f"{team}_{drone}": (seat, drone)
            for seat, team in enumerate(_TEAMS[: self.batch.seats])
            for drone in range(spec.drones)
        }
        self._no_actions = dict.fromkeys(self._places, np.zeros(len(spec.controls), np.float32))
        self.possible_agents = list(self._places)
        self.agents: list[str] = []
        self.scores: dict[str, float] = {}
        self.observation_spaces = {name: observation_space(spec, per_drone=True) for name in self._places}
        self.action_spaces = {name: action_space(spec, per_drone=True) for name in self._places}
        self.state_space = state_space(self.batch.seats * spec.state_size)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Arrays], dict[str, dict[str, Any]]]:
        obs = self.batch.reset(seed)
        self.agents, self.scores = self.possible_agents.copy(), {}
        return self._views(obs), {name: {} for name in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Arrays], dict[str, float], dict[str, bool], dict[str, bool], dict[str, dict[str, Any]]]:
        """Every live agent needs an action. Those of agents whose episode is over are ignored."""
        step = self.batch.step(self._gather(actions))
        paid, terminated, truncated = step.drone_rewards.tolist(), step.terminated.tolist(), step.truncated.tolist()
        views, rewards, terminations, truncations = self._views(step.observation), {}, {}, {}
        infos: dict[str, dict[str, Any]] = {}
        for name in self.agents:
            seat, drone = self._places[name]
            rewards[name], infos[name] = paid[seat][drone], {}
            terminations[name], truncations[name] = terminated[seat], truncated[seat]
        if step.episodes:
            infos |= self._retire(step)
        return views, rewards, terminations, truncations, infos

    def state(self) -> NDArray[np.float32]:
        """For a centralised critic: `obs.state` of each seat that has agents, one after the other."""
        return self.batch.observe().state.ravel()

    def render(self) -> NDArray[np.uint8] | None:
        return self.batch.render()[0] if self.render_mode else None

    def _retire(self, step: Step) -> dict[str, dict[str, Any]]:
        """Take out the agents whose episode this step ended, and return the info of each."""
        infos = {}
        for index, seat in enumerate(step.episodes.rows.tolist()):
            for drone, earned in enumerate(step.episodes.drone_returns[index].tolist()):
                infos[f"{_TEAMS[seat]}_{drone}"] = episode_info(step.episodes, index) | {"return": earned}
        self.agents = [name for name in self.agents if name not in infos]
        if step.results:
            self.scores = dict(zip(_TEAMS, step.results.scores[0].tolist(), strict=True))
        return infos

    def _gather(self, actions: Mapping[str, Any]) -> NDArray[Any]:
        if not self.agents:
            raise ArenaError("No episode is under way. Call reset() first.")
        gathered, shape = self._no_actions.copy(), self.batch.spec.action_shape[1:]
        for name in self.agents:
            if name not in actions:
                raise ArenaError(f"There is no action for '{name}'. The live agents are {', '.join(self.agents)}.")
            gathered[name] = action = np.asarray(actions[name])
            if action.shape != shape:
                raise ArenaError(f"The action of '{name}' should have the shape {shape}, not {action.shape}.")
        return np.array([*gathered.values()]).reshape(self.batch.seats, -1, *shape)

    def _views(self, obs: Observation) -> dict[str, Arrays]:
        per_drone = obs.per_drone
        views: dict[str, Arrays] = {}
        for name in self.agents:
            seat, drone = self._places[name]
            views[name] = state = per_drone[seat, drone]
            if obs.images:
                views[name] = {"state": state} | {key: image[seat] for key, image in obs.images.items()}
        return views
