"""Swiss and knockout stages. They are between teams, so each plays on with whatever version it has."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from arena.league.formats.situation import Pair, Situation, ordered
from arena.league.formats.stage import Appointed, Choice
from arena.league.log import Draw, Enrolment, LoggedMatch, Pairing
from arena.league.tournaments.knockout import double_knockout, single_knockout
from arena.league.tournaments.state import Bout, Fixture, Progression, Score
from arena.league.tournaments.swiss import swiss


class Tournament(Appointed):
    eliminates: ClassVar[bool] = True  # and so decides the ranks, whatever figure the league names

    @property
    def needs_draw(self) -> bool:
        return True

    def progression(
        self, draw: Draw, entrants: Sequence[Enrolment], log: Iterable[LoggedMatch | Pairing]
    ) -> Progression:
        """Its teams are their places in the draw. `log` is this stage's, in order."""
        seeds = {name: seed for seed, name in enumerate(draw.seeds)}
        present = {each.entrant.name for each in entrants if not each.retired}

        def bout(match: LoggedMatch | Pairing) -> Bout:
            pairing = match if isinstance(match, Pairing) else match.pairing
            first, second = (seeds[entrants[seat].entrant.name] for seat in pairing.seats)
            fixture = Fixture(pairing.reason, (first, second))
            if isinstance(match, Pairing):
                return Bout(fixture)
            return Bout(fixture, Score(match.points, match.forfeits, match.games), match.void)

        return self._progression(len(seeds), list(map(bout, log)), {seeds[name] for name in seeds.keys() - present})

    def remaining(self, situation: Situation) -> int | None:
        if situation.draw is None:
            teams = min(len(situation.current), self.top or len(situation.current))
            return self._progression(teams, [], ()).remaining or None
        return self.progression(situation.draw, situation.attendance.entrants, situation.stage_log).remaining

    def awaited(self, situation: Situation) -> set[int]:
        return {each for _, pair in self._due(situation) for each in pair}

    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        due = (Choice(pair, label) for label, pair in self._due(situation) if situation.available[list(pair)].all())
        return next(due, None)

    def fill(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        return self.choose(situation, rng)

    def _due(self, situation: Situation) -> Iterator[tuple[str, Pair]]:
        if draw := situation.draw:
            for label, teams in self.progression(draw, situation.attendance.entrants, situation.stage_log).due:
                yield label, ordered(*(situation.current[draw.seeds[seed]] for seed in teams))

    @abstractmethod
    def _progression(self, teams: int, bouts: Sequence[Bout], withdrawn: Collection[int]) -> Progression: ...


class Swiss(Tournament):
    eliminates: ClassVar[bool] = False

    rounds: int | None = Field(default=None, ge=1, le=100)

    def _progression(self, teams: int, bouts: Sequence[Bout], withdrawn: Collection[int]) -> Progression:
        return swiss(teams, bouts, withdrawn, rounds=self.rounds)


class Knockout(Tournament):
    tie_breaks: int = Field(default=1, ge=0, le=100)
    third_place: bool = False

    def _progression(self, teams: int, bouts: Sequence[Bout], withdrawn: Collection[int]) -> Progression:
        return single_knockout(teams, bouts, withdrawn, tie_breaks=self.tie_breaks, third_place=self.third_place)


class DoubleKnockout(Tournament):
    tie_breaks: int = Field(default=1, ge=0, le=100)

    def _progression(self, teams: int, bouts: Sequence[Bout], withdrawn: Collection[int]) -> Progression:
        return double_knockout(teams, bouts, withdrawn, tie_breaks=self.tie_breaks)
