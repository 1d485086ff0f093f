"""House agents by name."""

from collections.abc import Iterable

from arena.errors import ArenaError, suggest
from arena.player import Agent, Policy, SelfSeeded, build
from arena.scenarios import BUILT_IN, Scenario, find_scenario, scenario_names
from arena.spec import MatchInfo, Observation


def load_house(name: str, scenario: Scenario | None) -> tuple[Agent, str]:
    """The agent and its version. With no `scenario`, it is that of whatever sport each match turns out to be."""
    if scenario:
        agent = _find(name, [scenario], f" in {scenario.name} with these settings")
        return SelfSeeded(agent) if scenario.name in BUILT_IN else agent, f"house-{scenario.house_version}"
    sports = [find_scenario(each) for each in scenario_names()]
    _find(name, (sport.parse(settings) for sport in sports for settings in sport.variants), "")

    class AnySport:
        def __init__(self, info: MatchInfo) -> None:
            agent, _ = load_house(name, find_scenario(info.scenario).as_told(info.settings))
            self._policy: Policy = build(agent, info)

        def __call__(self, observation: Observation) -> object:
            return self._policy(observation)

    return AnySport, "house-" + ".".join(str(sport.house_version) for sport in sports)


def _find(name: str, scenarios: Iterable[Scenario], where: str) -> Agent:
    agents: dict[str, Agent] = {}
    for scenario in scenarios:
        agents |= scenario.house()
        if name in agents:
            return agents[name]
    raise ArenaError(f"There is no house agent '{name}'{where}. {suggest(name, agents)}")
