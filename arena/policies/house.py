"""House agents by name."""

from arena.errors import ArenaError, suggest
from arena.player import Agent, Policy, build
from arena.scenarios import HOUSE_VERSION, NAMES, Scenario, load_scenario
from arena.spec import MatchInfo, Observation


def load_house(name: str, scenario: Scenario | None) -> tuple[Agent, str]:
    """The agent and its version. With no `scenario`, it is that of whatever sport each match turns out to be."""
    if scenario:
        return _find(name, [scenario]), HOUSE_VERSION
    _find(name, [load_scenario(sport) for sport in NAMES])

    class AnySport:
        def __init__(self, info: MatchInfo) -> None:
            self._policy: Policy = build(_find(name, [load_scenario(info.scenario, info.settings)]), info)

        def __call__(self, observation: Observation) -> object:
            return self._policy(observation)

    return AnySport, HOUSE_VERSION


def _find(name: str, scenarios: list[Scenario]) -> Agent:
    agents = {each: agent for scenario in scenarios for each, agent in scenario.house().items()}
    if name not in agents:
        raise ArenaError(f"There is no house agent '{name}'. {suggest(name, agents)}")
    return agents[name]
