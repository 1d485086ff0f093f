"""Numbers a league's matches and decides when the next may be paired. No sockets, clocks or storage."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from arena.league.formats import Attendance, Choice, Demand, Pair, Situation, Stage, Tournament
from arena.league.formats.ladder import WINDOW
from arena.league.formats.situation import ordered
from arena.league.formats.stage import Appointed
from arena.league.log import Draw, LoggedMatch, Pairing, Points


class Schedule:
    """A match is booked, and then recorded or cancelled. Each booking takes the lowest number that is free.

    With a `lag`, pairing n sees exactly the earlier stages, the results up to n − lag, and as few more as its format
    must have. It then does not matter in what order matches finish, or whether the league was stopped and resumed
    with its `unplayed` bookings.
    """

    def __init__(
        self,
        stages: Sequence[Stage],
        log: Iterable[LoggedMatch],
        unplayed: Iterable[Pairing],
        seed: int | None,
        lag: int | None = None,
        draws: Mapping[int, Draw] | None = None,
    ) -> None:
        self.draws, self.recorded = dict(draws or {}), 0
        self._stages, self._seed, self._lag = stages, seed, lag
        self._pairs: dict[int, Pair] = {}  # by the numbers that are taken
        self._unplayed: set[int] = set()
        self._next = 1
        self._last_numbers: dict[int, int] = {}  # by stage, of what is recorded
        self._stage_meetings: defaultdict[int, Counter[Pair]] = defaultdict(Counter)
        self._league_meetings: Counter[Pair] = Counter()
        self._league_games: Counter[Pair] = Counter()
        self._tournaments: dict[int, dict[int, LoggedMatch | Pairing]] = {
            index: {} for index, stage in enumerate(stages) if isinstance(stage, Tournament)
        }
        self._results = Points()
        self._unseen: dict[int, LoggedMatch] = {}  # recorded, and held back by the lag
        self._seen_through = 0
        for match in log:
            self._take(match.pairing)
            self.record(match)
        for pairing in unplayed:
            self._take(pairing)

    @property
    def played_stages(self) -> set[int]:
        return set(self._last_numbers)

    def remaining(self, stage: int, attendance: Attendance) -> int | None:
        """How many pairings this stage has yet to book; None if that is not known."""
        return self._stages[stage].remaining(self._situation(stage, attendance))

    def awaited(self, stage: int, attendance: Attendance) -> set[int]:
        """The ids of those that this stage cannot go on without."""
        format = self._stages[stage]
        return format.awaited(self._situation(stage, attendance)) if isinstance(format, Appointed) else set()

    def book(self, stage: int, attendance: Attendance, demand: Demand | None = None) -> Pairing | None:
        """The next pairing, or None if there is none to be made now."""
        number = self._next
        if len(attendance.online) < 2 or self.remaining(stage, attendance) == 0 or not self._catch_up(stage):
            return None
        while True:
            rng = np.random.default_rng(None if self._seed is None else (self._seed, number))
            if choice := self._choose(stage, attendance, demand or Demand(), rng):
                break
            if not self._see_next():
                return None
        seats = choice.pair if rng.random() < 0.5 else choice.pair[::-1]  # of an odd number of games, seat 0 opens more
        pairing = Pairing(number, stage, choice.seats or seats, choice.reason, choice.games)
        self._take(pairing)
        return pairing

    def cancel(self, pairing: Pairing) -> None:
        """Free the number of a match that will not be played."""
        self._count(pairing, -1)
        self._unplayed.remove(pairing.number)
        del self._pairs[pairing.number]
        self._tournaments.get(pairing.stage, {}).pop(pairing.number, None)
        self._next = min(self._next, pairing.number)

    def record(self, match: LoggedMatch) -> None:
        """Once: a schedule that was made from the store meanwhile has the result already."""
        pairing = match.pairing
        if pairing.number not in self._unplayed:
            return
        self._unplayed.remove(pairing.number)
        self.recorded += not match.void
        self._last_numbers[pairing.stage] = max(pairing.number, self._last_numbers.get(pairing.stage, 0))
        self._tournaments.get(pairing.stage, {})[pairing.number] = match
        if match.void:
            self._count(pairing, -1)
        else:
            self._league_games[ordered(*pairing.seats)] += match.games - (pairing.games or 0)
        if self._lag is None:
            self._results.add(match)
        else:
            self._unseen[pairing.number] = match

    def _choose(self, stage: int, attendance: Attendance, demand: Demand, rng: np.random.Generator) -> Choice | None:
        format, situation = self._stages[stage], self._situation(stage, attendance)
        numbers = range(self._next - 1, max(0, self._next - 1 - WINDOW * len(attendance.online)), -1)
        situation = replace(
            situation,
            demand=demand,
            recent=[self._pairs[number] for number in numbers],
            stage_log=[self._as_seen(each) for each in situation.stage_log],
        )
        if not demand.queue_is_full and (choice := format.choose(situation, rng)):
            return choice
        idle = replace(situation, attendance=replace(attendance, online=demand.idle.keys()))
        return format.fill(idle, rng) if len(demand.idle) > 1 else None

    def _as_seen(self, match: LoggedMatch | Pairing) -> LoggedMatch | Pairing:
        if isinstance(match, LoggedMatch) and not match.void and match.pairing.number in self._unseen:
            return match.pairing
        return match

    def _catch_up(self, stage: int) -> bool:
        """Take in the results that the next pairing is to see. False if one of them is still being played."""
        if self._lag is None:
            return True
        earlier = (number for index, number in self._last_numbers.items() if index < stage)
        last = min(self._next - 1, max([self._next - self._lag, *earlier]))
        return all(self._see_next() for _ in range(self._seen_through, last))

    def _see_next(self) -> bool:
        if match := self._unseen.pop(self._seen_through + 1, None):
            self._seen_through += 1
            self._results.add(match)
        return match is not None

    def _take(self, pairing: Pairing) -> None:
        self._count(pairing, 1)
        self._pairs[pairing.number] = ordered(*pairing.seats)
        self._unplayed.add(pairing.number)
        self._tournaments.get(pairing.stage, {})[pairing.number] = pairing
        while self._next in self._pairs:
            self._next += 1

    def _count(self, pairing: Pairing, change: int) -> None:
        pair = ordered(*pairing.seats)
        self._stage_meetings[pairing.stage][pair] += change
        self._league_meetings[pair] += change
        if pairing.games:
            self._league_games[pair] += change * pairing.games

    def _situation(self, stage: int, attendance: Attendance) -> Situation:
        counts = self._stage_meetings[stage], self._league_meetings, self._league_games
        log = [match for _, match in sorted(self._tournaments.get(stage, {}).items())]
        return Situation(attendance, Demand(), self.draws.get(stage), self._results, *counts, (), log)
