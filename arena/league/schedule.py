"""Numbers a league's matches and decides when the next may be paired. No sockets, clocks or storage."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from arena.league.formats import Pair, Situation, Stage
from arena.league.log import Enrolment, LoggedMatch, Pairing, Points


class Schedule:
    """A match is booked, and then recorded or cancelled. Each booking takes the lowest number that is free.

    With a `lag`, pairing n sees exactly the results up to n − lag. It then does not matter in what order matches
    finish, or whether the league was stopped and resumed with its `unplayed` bookings.
    """

    def __init__(
        self,
        stages: Sequence[Stage],
        log: Iterable[LoggedMatch],
        unplayed: Iterable[Pairing],
        seed: int | None,
        lag: int | None = None,
    ) -> None:
        self._stages, self._seed, self._lag = stages, seed, lag
        self._taken: set[int] = set()
        self._next = 1
        self._stage_meetings: defaultdict[int, Counter[Pair]] = defaultdict(Counter)
        self._league_meetings: Counter[Pair] = Counter()
        self._league_games: Counter[Pair] = Counter()
        self._results = Points()
        self._unseen: dict[int, LoggedMatch] = {}  # recorded, and held back by the lag
        self._seen_through = 0
        for match in log:
            self._take(match.pairing)
            self.record(match)
        for pairing in unplayed:
            self._take(pairing)

    def remaining(self, stage: int, entrants: Sequence[Enrolment]) -> int | None:
        """How many pairings this stage has yet to book; None if it never ends."""
        return self._stages[stage].remaining(self._situation(stage, entrants, ()))

    def book(self, stage: int, entrants: Sequence[Enrolment], online: Collection[int]) -> Pairing | None:
        """The next pairing among the `online` ids, or None if there is none to be made now."""
        number = self._next
        if len(online) < 2 or self.remaining(stage, entrants) == 0 or not self._catch_up(number):
            return None
        rng = np.random.default_rng(None if self._seed is None else (self._seed, number))
        choice = self._stages[stage].choose(self._situation(stage, entrants, online), rng)
        if choice is None:
            return None
        seats = choice.pair if rng.random() < 0.5 else choice.pair[::-1]  # of an odd number of games, seat 0 opens more
        pairing = Pairing(number, stage, choice.seats or seats, choice.reason, choice.games)
        self._take(pairing)
        return pairing

    def cancel(self, pairing: Pairing) -> None:
        """Free the number of a match that will not be played."""
        self._count(pairing, -1)
        self._taken.remove(pairing.number)
        self._next = min(self._next, pairing.number)

    def record(self, match: LoggedMatch) -> None:
        self._league_games[_pair(match.pairing)] += match.games - (match.pairing.games or 0)
        if self._lag is None:
            self._results.add(match)
        else:
            self._unseen[match.pairing.number] = match

    def _catch_up(self, number: int) -> bool:
        """Take in the results that pairing `number` is to see. False if one of them is still being played."""
        while self._lag is not None and self._seen_through < number - self._lag:
            if self._seen_through + 1 not in self._unseen:
                return False
            self._seen_through += 1
            self._results.add(self._unseen.pop(self._seen_through))
        return True

    def _take(self, pairing: Pairing) -> None:
        self._count(pairing, 1)
        self._taken.add(pairing.number)
        while self._next in self._taken:
            self._next += 1

    def _count(self, pairing: Pairing, change: int) -> None:
        pair = _pair(pairing)
        self._stage_meetings[pairing.stage][pair] += change
        self._league_meetings[pair] += change
        self._league_games[pair] += change * (pairing.games or 0)

    def _situation(self, stage: int, entrants: Sequence[Enrolment], online: Collection[int]) -> Situation:
        active = np.array([not each.retired for each in entrants])
        present = np.array([each.id in online for each in entrants])
        counts = self._stage_meetings[stage], self._league_meetings, self._league_games
        return Situation(active, active & present, self._results, *counts)


def _pair(pairing: Pairing) -> Pair:
    return min(pairing.seats), max(pairing.seats)
