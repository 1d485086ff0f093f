"""A population of agents and its results, for one evaluation or for the whole of a training run."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from arena import defaults
from arena.errors import ArenaError, suggest
from arena.evaluation.budget import Budget, Pairing
from arena.evaluation.contenders import Agents, Contender, Listed, Loader, frozen, gather, identity, named
from arena.evaluation.held_out import Frozen, score_held_out
from arena.evaluation.host import Entered, Host
from arena.evaluation.session import Keeping, open_session, unwatched
from arena.league.standings import read_log
from arena.player import Agent
from arena.policies import AgentReference
from arena.report.derive import standings_of
from arena.report.frames import HeldOutReport, Report
from arena.report.standings import Standings
from arena.runner.dispatcher import Progress
from arena.runner.loop import run_to_end
from arena.runner.workforce import Workforce
from arena.scenarios import ScenarioName, load_scenario

if TYPE_CHECKING:
    from arena.envs import BatchEnv

log = logging.getLogger(__name__)

Weighting: TypeAlias = Literal["nash", "uniform", "latest", "prioritised"]


class Population:
    """Named agents, in the order that they were added, and the games that they have played against each other.

    `agents` and `loader` are as for `add`. With `out`, results are kept in that folder, along with replays of the
    first `replays` games of each match, and a later population that has the same members plays only what is missing.
    `workers` matches are played at once, by default one for each core. With 0, or if any member is a function or a
    module, they are played in this process, which has no `hang_seconds`. With `ray`, a cluster's address or "local",
    they are played there. Torch agents play on `device`.

    A bad argument raises ArenaError, and so does an agent's exception, with its traceback. Nothing is scored for it.
    """

    def __init__(
        self,
        scenario: ScenarioName,
        agents: Agents = (),
        *,
        settings: Mapping[str, Any] | None = None,
        loader: Loader = None,
        out: str | PathLike[str] | None = None,
        replays: int | Literal["all"] = defaults.REPLAY_GAMES,
        seed: int = 0,
        workers: int | None = None,
        ray: str | None = None,
        device: str | None = None,
        hang_seconds: float = defaults.HANG_SECONDS,
    ) -> None:
        self.scenario = load_scenario(scenario, settings, folder=Path.cwd())
        self._gather = partial(gather, spec=self.scenario.spec, loader=loader, device=device)
        self._workforce = Workforce(workers, ray, hang_seconds)
        self._keeping = Keeping.choose(out, replays, seed)
        self._rng = np.random.default_rng(seed)
        self._members = {each.name: each for each in named(self._gather(agents))}
        self._measured: Standings | None = None

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[str]:
        """The members' names."""
        return iter(self._members)

    def __getitem__(self, name: str) -> Agent:
        """That member, as a training environment or `play_match` takes it."""
        source = self._member(name).source
        return source.load(self.scenario).agent if isinstance(source, AgentReference) else source

    def add(self, agent: Listed, name: str | None = None, *, version: str | None = None) -> str:
        """Add a member, and return its name. It plays its first games at the next `measure`.

        It is kept as it is now: a file is loaded, and a module or any other object is copied, though what a function
        refers to cannot be. One from files has their hash for its version. Any other is new to the `out` folder each
        time, unless you vouch for it with a `version`.
        """
        found = self._gather([agent])
        if len(found) != 1:
            raise ArenaError(f"{agent!r} matches {len(found)} files. Add them one at a time.")
        if name is None:
            name = f"{found[0].name}-{len(self) + 1}" if found[0].is_live else named(found)[0].name
        if name in self._members:
            raise ArenaError(f"'{name}' is a member already. Give this one another name.")
        member = frozen(found[0], agent, self.scenario)
        [member] = named([Contender(name, member.source, member.version if version is None else str(version))])
        self._members[name], self._measured = member, None
        return name

    def discard(self, agents: Agents) -> None:
        """Leave out any members that were listed, on making the population, as these files or names."""
        unwanted = {identity(each) for each in self._gather(agents)}
        self._members = {
            each.name: each for each in named(m for m in self._members.values() if identity(m) not in unwanted)
        }
        self._measured = None

    def measure(
        self,
        games: int | None = None,
        *,
        pair_games: int | None = None,
        precision: float | None = None,
        pairing: Pairing = "round_robin",
        progress: Callable[[Progress], None] = unwatched,
    ) -> Report:
        """Play what is missing, and report on the members.

        `games` is a budget for the whole population, which the games already played count toward. `pair_games` gives
        it for each pair instead, so that it grows with the population. With `precision`, play goes on until no
        Nash-averaged win rate's interval is wider than ± that, or the budget is spent.
        """
        budget, members = Budget(pairing, games, pair_games, precision), list(self._members.values())
        if not members:
            raise ArenaError("There are no agents to evaluate.")
        budget.check(len(members))

        async def play() -> Standings:
            async with Host(members, self._workforce) as host:
                entered = _without_copies(members, await host.enter(members, self.scenario))
                with open_session(self.scenario, self._keeping, host, entered) as session:
                    return await budget.spend(session, self._standings, progress)

        self._measured = run_to_end(play())
        return Report(self._measured)

    def score(
        self, agents: Agents, games: int | None = None, *, progress: Callable[[Progress], None] = unwatched
    ) -> HeldOutReport:
        """Score other agents against the measured equilibrium, in about `games` games each. It does not change."""
        outsiders, rows = named(self._gather(agents)), self._require_measured().rows
        support = [Frozen(self._members[row.entrant], row.version, row.nash_weight) for row in rows if row.nash_weight]
        host = Host([*outsiders, *(each.member for each in support)], self._workforce)
        keeping = replace(self._keeping.within("held-out"), salt=b" held out")  # games that the members have not had
        return run_to_end(score_held_out(self.scenario, keeping, host, outsiders, support, games, progress))

    def weights(self, weighting: Weighting = "nash", learner: str | None = None) -> "pd.Series[float]":
        """The chance of drawing each member as an opponent.

        "prioritised" is in proportion to (1 − p)², where p is the measured win rate against that member of the
        `learner`, by default the latest. It and "nash" need a `measure` since the last `add`.
        """
        names = list(self)
        if weighting not in get_args(Weighting):
            raise ArenaError(f"There is no weighting '{weighting}'. {suggest(str(weighting), get_args(Weighting))}")
        if not names:
            raise ArenaError("The population has no members yet.")
        if weighting == "uniform" or len(names) == 1:
            weights = pd.Series(1.0, names)
        elif weighting == "latest":
            weights = pd.Series([0.0] * (len(names) - 1) + [1.0], names)
        else:
            table = self._require_measured()
            order = [row.entrant for row in table.rows]
            if weighting == "nash":
                weights = pd.Series([row.nash_weight or 0.0 for row in table.rows], order)
            else:
                win_rates = table.win_rates[order.index(self._member(learner or names[-1]).name)]
                weights = pd.Series((1 - np.nan_to_num(win_rates, nan=0.5)) ** 2, order)
        return weights.reindex(names, fill_value=0.0) / weights.sum()

    def sample(self, count: int, weighting: Weighting = "nash", learner: str | None = None) -> list[str]:
        """Names drawn by `weights`, with replacement, from a generator that has the population's seed."""
        weights = self.weights(weighting, learner)
        return [weights.index[index] for index in self._rng.choice(len(weights), count, p=weights)]

    def oppose(self, env: "BatchEnv", weighting: Weighting = "nash", learner: str | None = None) -> list[str]:
        """Draw an opponent for each of the environment's rows, to play from its next game on. Returns their names."""
        drawn = np.array(self.sample(env.games, weighting, learner))
        for name in dict.fromkeys(drawn.tolist()):
            env.set_opponent(self[name], games=drawn == name)
        return list(drawn.tolist())

    def _standings(self) -> Standings:
        """Of the present members alone: an older version's games must not move a figure."""
        log = read_log(self._keeping.folder)
        return standings_of(log.among(~log.retired), seed=self._keeping.seed)

    def _member(self, name: str) -> Contender:
        if name not in self._members:
            raise ArenaError(f"There is no member '{name}'. {suggest(str(name), self._members)}")
        return self._members[name]

    def _require_measured(self) -> Standings:
        if self._measured is None:
            raise ArenaError("Some members have not been measured yet. Call measure() first.")
        return self._measured


def _without_copies(members: Sequence[Contender], entered: Sequence[Entered]) -> list[Entered]:
    """A glob often has a best.pt that is one of the others. Luck alone would tell the two apart."""
    originals: dict[object, Entered] = {}
    for member, each in zip(members, entered, strict=True):
        original = originals.setdefault(each.entrant.version if member.path else each.entrant, each)
        if original is not each:
            log.warning(
                "%s is a copy of %s, and is evaluated only under that name.", member.name, original.entrant.name
            )
    return list(originals.values())


def evaluate(
    scenario: str,
    agents: Agents,
    *,
    games: int | None = None,
    pair_games: int | None = None,
    precision: float | None = None,
    pairing: Pairing = "round_robin",
    progress: Callable[[Progress], None] = unwatched,
    **options: Any,
) -> Report:
    """Play the agents against each other, and report on them: `Population(scenario, agents, **options).measure(...)`.

    `agents` is a list, or a dictionary by name, of agents' names, globs of files, policies and torch modules.
    """
    return Population(scenario, agents, **options).measure(
        games, pair_games=pair_games, precision=precision, pairing=pairing, progress=progress
    )
