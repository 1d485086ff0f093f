"""Many games at once, for training. Every other environment is a thin layer over this one."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.envs.dealer import Dealer, Starts
from arena.envs.film import Film
from arena.envs.ledger import Ledger
from arena.envs.opponents import AgentOrName, Guest, Opposition, read_actions
from arena.envs.options import chosen_scenario, is_whole, refuse_strays, require
from arena.envs.rows import NO_ROWS, chosen_games, take
from arena.envs.stand_in import StandIn
from arena.envs.step import Episodes, Step
from arena.errors import ArenaError
from arena.match.terms import MAX_GAMES, Terms, secret_key, seeded_key
from arena.outcome import Entrant, Events
from arena.physics.lanes import Rows
from arena.player import Policy
from arena.scenarios import Scenario, ScenarioName
from arena.scenarios.games import Games, Presence, States
from arena.spec import MatchInfo, Observation

Autoreset: TypeAlias = Literal["same_step", "next_step", "disabled"]

_ENTRANTS = Entrant("learner", ""), Entrant("opponent", "")
_MANY_ROWS = 256  # about where it takes longer to observe them all again than to copy a few games out


class BatchEnv:
    """Games that never change places. With one seat, row i is seat 0 of game i. With two, seat 1's rows follow.

    `scenario` is a sport's name, or a `Scenario` that has its settings.
    `opponent` plays seat 1 when only one seat learns. Without one, the learner plays alone, if the sport allows it.
    `weights` scale the reward's terms by name, and a term that is left out keeps a weight of 1.
    `starts` is as for `set_starts`.
    `side` is the seat that always takes the first side, such as the serve. By default it alternates.
    `max_ticks` truncates an episode at that length.
    `autoreset` says when a game in which no learner plays any more gives way to the next: in the step that ends it,
    in the step after, which ignores its action, or only on `restart`.

    Any bad argument, here or to a method, raises ArenaError.
    """

    def __init__(
        self,
        scenario: ScenarioName | Scenario,
        games: int = 1,
        *,
        opponent: AgentOrName | None = None,
        seats: int = 1,
        settings: Mapping[str, Any] | None = None,
        weights: Mapping[str, float] | None = None,
        starts: Starts | None = None,
        side: int | None = None,
        max_ticks: int | None = None,
        autoreset: Autoreset = "same_step",
        **strays: object,
    ) -> None:
        sport = chosen_scenario(scenario, settings)
        if strays:
            refuse_strays(strays, sport, list(inspect.signature(BatchEnv).parameters)[1:-1])
        require("games", games, is_whole(games, 1, MAX_GAMES), f"from 1 to {MAX_GAMES:,}")
        require("seats", seats, is_whole(seats, 1, 2), "1 or 2")
        require("side", side, side is None or is_whole(side, 0, 1), "0, 1 or None")
        require("max_ticks", max_ticks, max_ticks is None or is_whole(max_ticks, 1, 2**31 - 1), "1 or more, or None")
        require("autoreset", autoreset, autoreset in get_args(Autoreset), f"one of {get_args(Autoreset)}")
        require("weights", weights, isinstance(weights, Mapping | None), "a dictionary by the terms' names")
        if seats == 1 and opponent is None and not sport.stops:
            raise ArenaError(f"{sport.name} needs two seats. Give an opponent, such as 'house:rookie', or seats=2.")

        self.scenario, self.spec = sport, sport.spec
        self.games, self.seats, self.rows = int(games), int(seats), int(seats * games)
        self._autoreset = autoreset
        self._alone = seats == 1 and opponent is None
        self._games = sport.games(self.games)
        self._dealer = Dealer(sport, self.seats, self._alone, side)
        self._ledger = Ledger(sport, self.games, self.seats, weights or {}, max_ticks)
        self._opposition = Opposition(self.games)
        self._film = Film(sport)
        self._learners = (0, 1)[: self.seats]
        self._ids = np.arange(self.rows, dtype=np.int32)
        self._term_names = tuple(sport.reward_terms)
        # A lone learner that stops first leaves its game undecided, so those that it sees decided are no fair sample.
        self._reported_rulings = () if sport.stops and seats == 1 else tuple(sport.rulings)
        self._actions = np.zeros((2, self.games, *self.spec.action_shape), np.int16)
        self._begin_match(secret_key())
        self._started = False
        self.set_starts(starts)
        if opponent is not None:
            self.set_opponent(opponent)

    @property
    def info(self) -> MatchInfo:
        """What to build a class policy with, to play every row. Its seed changes with that of `reset`."""
        return self._seat_info(0)

    @property
    def active(self) -> NDArray[np.bool_]:
        """[rows]: whose episode is under way. The other rows' actions do nothing, and need not be finite."""
        return self._ledger.playing

    @property
    def over(self) -> NDArray[np.bool_]:
        """[games]: those in which no learner plays any more. Each stands as it ended until the next begins."""
        return ~self._ledger.live

    def reset(self, seed: int | None = None) -> Observation:
        """Begin a new game in every row.

        A seed starts the run afresh, with the games of `arena.play_match` for that seed and the opponents built anew.
        """
        if seed is not None:
            require("seed", seed, isinstance(seed, Integral), "a whole number or None")
            self._begin_match(seeded_key(seed))
        self._started = True
        self._begin(np.arange(self.games))
        return self.observe()

    def step(self, actions: Any) -> Step:
        """Play one tick. `actions` are what a policy returns, [rows, drones, controls].

        If they are misshapen or not finite, or the opponent raises an exception, no game has moved. An exception
        from a `starts` function comes after the tick, and leaves the new games at their usual starts.
        """
        self._require_games()
        ledger = self._ledger
        own_actions = self._actions[: self.seats].reshape(self.rows, *self.spec.action_shape)
        read_actions(actions, own_actions, "The", lambda rows: ledger.playing[rows])
        over = NO_ROWS if self._autoreset == "same_step" else self.over.nonzero()[0]
        if self._opposition:
            view = Observation(self.spec, self._opposition.ids, ledger.ticks.copy(), *self._games.observe(1))
            self._opposition.play(view, ledger.live if len(over) else None, self._actions[1], self._opponent_plays)
        events, terms = self._play(over)
        entry, ended = ledger.enter(events, terms)
        if len(over) and self._autoreset == "next_step":
            self._begin(over)
        obs = self.observe()
        episodes = self._episodes(obs, ended) if len(ended) else self._no_episodes
        if len(ended) and self._autoreset == "same_step":
            obs = self._replace(obs, self.over.nonzero()[0])
        return Step(obs, *entry, episodes, events, self._term_names, terms[:, : self.seats], self._reported_rulings)

    def observe(self) -> Observation:
        """What the last call of `reset`, `restart` or `step` returned, in new arrays."""
        self._require_games()
        state, images = self._games.observe(*self._learners)
        return Observation(self.spec, self._ids.copy(), self._ledger.ticks.copy(), state, images)

    def split(self, obs: Observation) -> list[Observation]:
        """Each learning seat's rows of an observation of all rows, with the ids that a match would give them."""
        parts = [take(obs, seat * self.games + np.arange(self.games)) for seat in range(self.seats)]
        return [replace(part, games=part.games % self.games) for part in parts]

    def policy(self, agent: AgentOrName, seat: int = 0) -> Policy:
        """This agent as a function from observations to actions, to play the learner's part. Call it once a tick.

        It follows the seed of `reset`, as the agent in this `seat` of a match would.
        """
        require("seat", seat, is_whole(seat, 0, self.seats - 1), "a seat that learns")
        return StandIn(Guest(agent, self.scenario), partial(self._seat_info, seat))

    def restart(self, games: ArrayLike, states: States | None = None) -> Observation:
        """Abandon these games, given by number or by a mask, and begin the next in their rows, from `states` if given.

        Returns the observation of all rows, to act on in place of the last.
        """
        self._require_games()
        rows = chosen_games(games, self.games)
        if states is not None:
            self._dealer.checked(states, len(rows))
        self._begin(rows, states)
        return self.observe()

    def states(self, games: ArrayLike | None = None) -> States:
        """A copy of these games' whole state, or of all, as records that can be edited, saved and started from."""
        self._require_games()
        return self._games.states(chosen_games(games, self.games))

    def set_starts(self, starts: Starts | None) -> None:
        """Choose how games begin from now on: from a state drawn from a pool, as a function says, or as in a match.

        A function is called with the usual start states of the games that are about to begin and a numpy generator.
        It edits them in place, or returns as many others.
        """
        self._dealer.set_starts(starts)

    def set_opponent(self, opponent: AgentOrName, games: ArrayLike | None = None) -> None:
        """Have this agent play seat 1 in these games' rows, or in all, from the next game in each."""
        if self.seats == 2 or self._alone:
            raise ArenaError("Only an environment that is made with one seat and an opponent can be given an opponent.")
        rows = chosen_games(games, self.games)
        self._opposition.assign(Guest(opponent, self.scenario), rows)

    def render(self, games: ArrayLike | None = 0) -> list[NDArray[np.uint8]]:
        """An RGB picture of each of these games, or of all. Trails pass through a game's earlier pictures."""
        self._require_games()
        return list(self._film.shoot(self._games, chosen_games(games, self.games), self._ledger.ticks))

    def __getstate__(self) -> dict[str, Any]:
        """A `Games` holds views of its own memory, which a copy would pull apart, so its states travel instead."""
        kept = {name: value for name, value in vars(self).items() if name not in ("_spare", "_no_episodes")}
        return kept | {"_games": self._games.states(np.arange(self.games))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _games=state["scenario"].games(state["games"]))
        self._games.put_back(np.arange(self.games), state["_games"])

    @cached_property
    def _spare(self) -> Games:
        """Where new games are looked at on their own, when a second look at the whole batch would cost more."""
        return self.scenario.games(self.games)

    @cached_property
    def _no_episodes(self) -> Episodes:
        return self._episodes(self.observe(), NO_ROWS)

    def _play(self, over: Rows) -> tuple[Events, NDArray[np.float32]]:
        """Kernels cannot go on from a ruling, so for the tick a game that is over lends its row to a dummy."""
        if not len(over):
            return self._games.step(self._actions), self._games.rewards()
        ends = self._games.states(over) if self._autoreset == "disabled" else None  # or else the next game follows
        self._games.reset(over, np.zeros(len(over), np.uint64), np.zeros(len(over), np.uint8))
        events, terms = self._games.step(self._actions), self._games.rewards()
        if ends is not None:
            self._games.put_back(over, ends)
        return events.compress(self._ledger.live[events["game"]]), terms

    def _opponent_plays(self, games: Rows) -> NDArray[np.bool_]:
        return np.asarray(self._games.presence(self._games.states(games))[:, 1] == Presence.PLAYING)

    def _seat_info(self, seat: int) -> MatchInfo:
        return self._infos[seat]

    def _begin_match(self, key: bytes) -> None:
        terms = Terms(self.scenario, _ENTRANTS, self.games, key)
        self._infos = [replace(terms.info(seat), games=self.rows) for seat in range(self.seats)]
        self._dealer.begin_match(terms)
        self._opposition.begin_match(terms.info(1))

    def _begin(self, games: Rows, states: States | None = None) -> None:
        self._ledger.open(games)
        self._film.cut(games)
        if self._opposition:
            self._opposition.begin_games(games)
        self._dealer.deal(self._games, games, states)

    def _replace(self, obs: Observation, games: Rows) -> Observation:
        """Begin the next games in these rows, and bring `obs` up to date."""
        if not len(games):
            return obs
        self._begin(games)
        if not self.spec.images and self.rows < _MANY_ROWS:
            return self.observe()
        self._spare.copy_from(self._games, games)
        state, images = self._spare.observe(*self._learners)
        rows = np.concatenate([games + seat * self.games for seat in range(self.seats)])
        obs.tick[rows], obs.state[rows] = 0, state
        for name, image in images.items():
            obs.images[name][rows] = image
        return obs

    def _episodes(self, obs: Observation, rows: Rows) -> Episodes:
        ledger, (seats, games) = self._ledger, np.divmod(rows, self.games)
        final, states = take(obs, rows), self._games.states(games)
        measure, ending = partial(self._measure, states, seats), ledger.endings[rows]
        # With stops only the seat that stops last could be told its score, and in a race that is the loser.
        scores = np.full(len(rows), np.nan, np.float32) if self.scenario.stops else ledger.scores[rows]
        truncated, endings = ledger.truncations[ending], ledger.ending_names.take(ending)
        returns = ledger.returns.take(rows, axis=0)
        return Episodes(rows, final, truncated, endings, scores, final.tick, returns, states, measure)

    def _measure(self, states: States, seats: NDArray[np.intp]) -> dict[str, NDArray[np.float32]]:
        values = self._games.metrics(states)[np.arange(len(states)), seats]
        return dict(zip(self.scenario.metrics, values.T, strict=True))

    def _require_games(self) -> None:
        if not self._started:
            raise ArenaError("There are no games yet. Call reset() first.")
