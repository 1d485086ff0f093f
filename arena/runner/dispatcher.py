"""Keeps a league's matches going: books pairings, and starts each as soon as its entrants and a worker are free."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import NamedTuple

from arena.league.file import League
from arena.league.log import Enrolment, LoggedMatch, Pairing
from arena.league.schedule import Schedule


class Progress(NamedTuple):
    matches: int  # in the log
    total: int | None  # None in a league that never ends
    waiting_for: tuple[str, ...]  # who is offline, when that is why nothing is being played


class Attendance(NamedTuple):
    entrants: list[Enrolment]
    online: set[int]  # the ids that can be given a match


class Dispatcher:
    """Pairings are drawn among all who are online, busy or not, and then wait their turn. Drawn among the free alone,
    they would keep pairing the two who have just finished, whatever the format wants.
    """

    def __init__(
        self,
        league: League,
        log: list[LoggedMatch],
        workers: int,
        attendance: Callable[[], Attendance],
        play: Callable[[Pairing], Coroutine[None, None, LoggedMatch]],
        report: Callable[[Progress], None],
    ) -> None:
        self.changed = asyncio.Event()  # to be set when the attendance changes
        self._league, self._workers, self._recorded = league, workers, len(log)
        self._attendance, self._play, self._report = attendance, play, report
        self._schedule = Schedule(league.stages, log, league.seed, league.lookahead if league.is_reproducible else None)
        self._queued: list[Pairing] = []
        self._playing: dict[asyncio.Task[LoggedMatch], Pairing] = {}

    async def run(self, tasks: asyncio.TaskGroup) -> None:
        for stage in range(len(self._league.stages)):
            while await self._attend_to(stage, tasks):
                await self.changed.wait()

    async def _attend_to(self, stage: int, tasks: asyncio.TaskGroup) -> bool:
        """Do all that can be done now. False once the stage is over."""
        self.changed.clear()
        for task in [task for task in self._playing if task.done()]:
            del self._playing[task]
            self._schedule.record(task.result())
            self._recorded += 1
        while True:
            entrants, online = attendance = self._attendance()
            self._start_matches(attendance, tasks)
            if len(self._queued) >= self._league.lookahead:
                break
            pairing = await asyncio.to_thread(self._schedule.book, stage, entrants, online)
            if pairing is None:
                break
            self._queued.append(pairing)

        in_hand = len(self._queued) + len(self._playing)
        remaining = [self._schedule.remaining(each, entrants) for each in range(stage, len(self._league.stages))]
        total = None if None in remaining else self._recorded + in_hand + sum(filter(None, remaining))
        absent = tuple(each.entrant.name for each in entrants if not each.retired and each.id not in online)
        self._report(Progress(self._recorded, total, () if in_hand or remaining[0] == 0 else absent))
        return in_hand > 0 or remaining[0] != 0

    def _start_matches(self, attendance: Attendance, tasks: asyncio.TaskGroup) -> None:
        def connected(pairing: Pairing) -> set[str]:
            """Those of its entrants that play one match at a time, whatever their version. The others need a worker."""
            names = (attendance.entrants[seat].entrant.name for seat in pairing.seats)
            return {name for name in names if not self._league.entries[name].agent}

        busy = {name for pairing in self._playing.values() for name in connected(pairing)}
        free_workers = self._workers - sum(len(connected(pairing)) < 2 for pairing in self._playing.values())
        for pairing in list(self._queued):
            needs_worker = len(connected(pairing)) < 2
            if not attendance.online.issuperset(pairing.seats):
                self._queued.remove(pairing)
                self._schedule.cancel(pairing)
            elif busy.isdisjoint(connected(pairing)) and free_workers >= needs_worker:
                self._queued.remove(pairing)
                busy |= connected(pairing)
                free_workers -= needs_worker
                task = tasks.create_task(self._play(pairing))
                task.add_done_callback(lambda _: self.changed.set())
                self._playing[task] = pairing
