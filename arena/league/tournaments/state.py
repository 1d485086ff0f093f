"""What a tournament is told, and what it answers. Teams are their seeds, from 0 for the best."""

from dataclasses import dataclass
from typing import NamedTuple


class Fixture(NamedTuple):
    label: str  # names it for good, and is shown to people: "semi-final 2", "round 3, match 12"
    teams: tuple[int, int]


class Score(NamedTuple):
    """By team, in the fixture's order."""

    points: tuple[float, float]  # a game won is 1, and a draw a half
    forfeits: tuple[int, int]  # games
    games: int


class Bout(NamedTuple):
    """A fixture that has been paired."""

    fixture: Fixture
    score: Score | None = None  # None until its result may be seen
    void: bool = False  # struck out, so that it is to be played again


@dataclass(frozen=True)
class Progression:
    due: list[Fixture]  # what can be paired now and has not been, the most urgent first
    remaining: int  # matches yet to be paired, at the least; 0 only if the bouts under way can lead to no more
    ranks: list[int]  # by team, from 1; shared by those that nothing has told apart, such as all who are still in
    points: list[float] | None = None  # by team, in a format that has them
