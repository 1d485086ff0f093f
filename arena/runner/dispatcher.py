"""Keeps a league's matches going: books pairings, and starts each as soon as its entrants and a worker are free."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import NamedTuple

from arena.league.file import League
from arena.league.log import Enrolment, LoggedMatch, Pairing
from arena.league.schedule import Schedule
from arena.league.store import Store


class Progress(NamedTuple):
    matches: int  # in the log
    total: int | None  # None in a league that never ends
    waiting_for: tuple[str, ...]  # who is offline, when that is why nothing is being played


class Attendance(NamedTuple):
    entrants: list[Enrolment]
    online: set[int]  # the ids that can be given a match


class _Booking(NamedTuple):
    pairing: Pairing
    connected: frozenset[str]  # its entrants that play one match at a time, whatever their version

    @property
    def needs_worker(self) -> bool:
        return len(self.connected) < 2


class Dispatcher:
    """Pairings are drawn among all who are online, busy or not, and then wait their turn. Drawn among the free alone,
    they would keep pairing the two who have just finished, whatever the format wants.
    """

    def __init__(
        self,
        league: League,
        store: Store,
        workers: int,
        attendance: Callable[[], Attendance],
        play: Callable[[Pairing], Coroutine[None, None, LoggedMatch]],
        report: Callable[[Progress], None],
    ) -> None:
        self.changed = asyncio.Event()  # to be set when the attendance changes
        self._league, self._store, self._workers = league, store, workers
        self._attendance, self._play, self._report = attendance, play, report
        log, self._unplayed = store.matches(), store.bookings()
        lag = league.lookahead if league.is_reproducible else None
        self._schedule = Schedule(league.stages, log, self._unplayed, league.seed, lag)
        self._recorded = len(log)
        self._queued: list[_Booking] = []
        self._playing: dict[asyncio.Task[LoggedMatch], _Booking] = {}

    @property
    def is_finished(self) -> bool:
        return not self._unplayed and all(count == 0 for count in self._remaining(0))

    async def run(self, tasks: asyncio.TaskGroup) -> None:
        self._queued = [self._booking(pairing) for pairing in self._unplayed]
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
            await self._cancel_absentees()
            self._start_matches(tasks)
            if len(self._queued) >= self._league.lookahead:
                break
            pairing = await asyncio.to_thread(self._book, stage, self._attendance())
            if pairing is None:
                break
            self._queued.append(self._booking(pairing))

        in_hand, remaining = len(self._queued) + len(self._playing), self._remaining(stage)
        total = None if None in remaining else self._recorded + in_hand + sum(filter(None, remaining))
        entrants, online = self._attendance()
        absent = tuple(each.entrant.name for each in entrants if not each.retired and each.id not in online)
        self._report(Progress(self._recorded, total, () if in_hand or remaining[0] == 0 else absent))
        return remaining[0] != 0 or any(
            each.pairing.stage == stage for each in [*self._queued, *self._playing.values()]
        )

    def _book(self, stage: int, attendance: Attendance) -> Pairing | None:
        pairing = self._schedule.book(stage, *attendance)
        if pairing:
            self._store.book(pairing)
        return pairing

    async def _cancel_absentees(self) -> None:
        """They have not been told of these matches, so they gain nothing by having left."""
        for booking in list(self._queued):
            if not self._attendance().online.issuperset(booking.pairing.seats):
                self._queued.remove(booking)
                self._schedule.cancel(booking.pairing)
                await asyncio.to_thread(self._store.cancel, booking.pairing)

    def _start_matches(self, tasks: asyncio.TaskGroup) -> None:
        for booking in list(self._queued):
            playing = self._playing.values()
            worker_free = sum(each.needs_worker for each in playing) < self._workers
            entrants_free = all(booking.connected.isdisjoint(each.connected) for each in playing)
            if entrants_free and (worker_free or not booking.needs_worker):
                self._queued.remove(booking)
                task = tasks.create_task(self._play(booking.pairing))
                task.add_done_callback(lambda _: self.changed.set())
                self._playing[task] = booking

    def _booking(self, pairing: Pairing) -> _Booking:
        names = (self._attendance().entrants[seat].entrant.name for seat in pairing.seats)
        entries = (self._league.entries.get(name) for name in names)
        return _Booking(pairing, frozenset(entry.name for entry in entries if entry and not entry.agent))

    def _remaining(self, first_stage: int) -> list[int | None]:
        entrants = self._attendance().entrants
        return [self._schedule.remaining(stage, entrants) for stage in range(first_stage, len(self._league.stages))]
