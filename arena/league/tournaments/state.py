"""What a tournament is told, and what it answers. Teams are their seeds, from 0 for the best."""

from collections.abc import Sequence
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


class Tie(NamedTuple):
    """A place in a knockout's bracket."""

    label: str
    round: str
    teams: tuple[int | str, int | str]  # or who is awaited, as in "winner of semi-final 1", or "" for a bye
    winner: int | None


class Turn(NamedTuple):
    """A team's round of a Swiss."""

    label: str  # empty for a bye
    opponent: int | None
    points: float | None  # None while the match has no result that stands


class Card(NamedTuple):
    """A team's line in a Swiss table."""

    buchholz: float
    berger: float
    turns: dict[int, Turn]  # by round, from 1


@dataclass(frozen=True)
class Progression:
    due: list[Fixture]  # what can be paired now and has not been, the most urgent first
    remaining: int  # matches yet to be paired, at the least; 0 only if the bouts under way can lead to no more
    ranks: list[int]  # by team, from 1; shared by those that nothing has told apart, such as all who are still in
    points: list[float] | None = None  # by team, in a format that has them
    cards: Sequence[Card] = ()  # by team, in a Swiss
    ties: Sequence[Tie] = ()  # of a knockout, each after those that feed it
