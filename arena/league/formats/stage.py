"""What every format has."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import partial
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from arena.league.formats.situation import Pair, Situation
from arena.league.log import Enrolment
from arena.rating import Admission
from arena.rating.arrays import Floats
from arena.validation import Settings

Figure = Literal["nash_win_rate", "win_rate", "elo", "rating"]


def _moment(value: object, *, of_a_day: time) -> datetime:
    """One without a zone is in this machine's."""
    for kind in (date, datetime):
        with suppress(ValueError):
            value = kind.fromisoformat(value.strip()) if isinstance(value, str) else value
    if not isinstance(value, date):
        raise ValueError(f"should be a date, or a date and time such as 2030-01-31T18:00:00+01:00, not {value!r}.")
    moment = value if isinstance(value, datetime) else datetime.combine(value, of_a_day)
    return moment if moment.tzinfo else moment.astimezone()


Start = Annotated[datetime, BeforeValidator(partial(_moment, of_a_day=time.min))]
End = Annotated[datetime, BeforeValidator(partial(_moment, of_a_day=time(23, 59, 59)))]


class Choice(NamedTuple):
    pair: Pair
    reason: str
    games: int | None = None  # by default the league's
    seats: tuple[int, int] | None = None  # by default they are drawn by lot


class Stage(Settings):
    """A subclass's fields are the keys of its [[stage]] table."""

    figure: ClassVar[Figure] = "nash_win_rate"  # that its entrants are ranked by, unless the league names another

    format: str
    starts: Start | None = None
    top: int | None = Field(default=None, ge=2)
    seeding: Literal["standings", "listed", "random"] = "standings"

    @property
    def is_endless(self) -> bool:
        return False

    @property
    def deadline(self) -> datetime | None:
        """After which no match of it starts."""
        return getattr(self, "until", None)

    def has_expired(self, now: datetime) -> bool:
        return self.deadline is not None and now >= self.deadline

    @property
    def needs_draw(self) -> bool:
        """Whether its entrants are fixed when it begins."""
        return self.top is not None

    @property
    def fixes_versions(self) -> bool:
        """Whether a new version would have a team play the stage again, and so must wait for its end."""
        return False

    @property
    def examiners(self) -> Collection[str]:
        """Teams that play in it without competing."""
        return ()

    @abstractmethod
    def remaining(self, situation: Situation) -> int | None:
        """How many more pairings there are to make; None if that is not known. The stage is over at 0."""

    @abstractmethod
    def choose(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        """The next pairing among those available, or None if it must wait."""

    def fill(self, situation: Situation, rng: np.random.Generator) -> Choice | None:
        """A pairing among the idle, for when the queue is full of matches that wait for others."""
        return None

    def admission(self, entrants: Sequence[Enrolment], meetings: Floats) -> Admission | None:
        """Who of these may be ranked, given how often each pair has met, where entrants have a say in that."""
        return None


class Appointed(Stage):
    """A format that waits for particular entrants, though not for ever."""

    no_show_minutes: float = Field(default=24 * 60, gt=0)

    @abstractmethod
    def awaited(self, situation: Situation) -> set[int]:
        """The ids of those who have a match due."""
