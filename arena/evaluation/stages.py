"""An evaluation's formats. They count games and not matches, so a budget can be raised and a population can grow."""

from math import ceil

import numpy as np

from arena.league.folder import EVALUATION
from arena.league.formats import Choice, Nash, Pair, Situation, Stage


class Quotas(Stage):
    """Each pair plays until it has had its games, those from earlier runs included. A pair's order is its seats'."""

    format: str = EVALUATION
    games: dict[Pair, int]
    longest_match: int

    def remaining(self, situation: Situation) -> int:
        return sum(ceil(self._owed(seats, situation) / self.longest_match) for seats in self.games)

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice:
        seats = max(self.games, key=lambda seats: self._owed(seats, situation))
        games = min(self._owed(seats, situation), self.longest_match)
        return Choice((min(seats), max(seats)), f"owed {self._owed(seats, situation)} games", games, seats)

    def _owed(self, seats: Pair, situation: Situation) -> int:
        return max(0, self.games[seats] - situation.league_games[min(seats), max(seats)])


class Sampled(Nash):
    """Matches of one size, paired as the `nash` format does, for as long as the active entrants' games fit a budget."""

    format: str = EVALUATION
    budget: int
    match_games: int

    @property
    def is_endless(self) -> bool:
        return False

    def remaining(self, situation: Situation) -> int:
        spent = sum(games for pair, games in situation.league_games.items() if situation.active[list(pair)].all())
        return max(0, (self.budget - spent) // self.match_games)

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        choice = super().choose(situation, rng)
        return choice and choice._replace(games=self.match_games)
