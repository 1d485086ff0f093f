"""Keeps a league's matches going: books pairings, and starts each as soon as its entrants and a worker are free."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from typing import NamedTuple

import numpy as np

from arena.league.draw import make_draw
from arena.league.file import League
from arena.league.formats import Attendance, Demand, Stage
from arena.league.log import LoggedMatch, Pairing
from arena.league.schedule import Schedule
from arena.league.store import Store
from arena.runner.queue import MatchQueue

log = logging.getLogger(__name__)


class Progress(NamedTuple):
    matches: int  # in the log
    total: int | None  # None where that is not known
    waiting_for: tuple[str, ...]  # who is offline, when that is why nothing is being played


class Dispatcher:
    """Pairings are drawn among all who are online, busy or not, and then wait their turn. Drawn among the free alone,
    they would keep pairing the two who have just finished, whatever the format wants.

    `play` returns None if an entrant left before it could be told of the match.
    """

    def __init__(
        self,
        league: League,
        store: Store,
        workers: int,
        attendance: Callable[[], Attendance],
        play: Callable[[Pairing], Coroutine[None, None, LoggedMatch | None]],
        report: Callable[[Progress], None],
    ) -> None:
        self.changed = asyncio.Event()  # to be set when the attendance changes, and as time passes
        self.is_open = False  # the stage in hand is being played: it has started, and the league is not paused
        self.awaited: set[int] = set()  # the ids that it cannot go on without
        self._league, self._store = league, store
        self._attendance, self._play, self._report = attendance, play, report
        self._queue = MatchQueue(league.lookahead, workers, league.limits.matches_at_once)
        self._tasks: dict[asyncio.Task[LoggedMatch | None], Pairing] = {}
        self._draining = self._entrants_changed = self._log_changed = False
        store.forget_unused_draws()
        self._schedule = self._read_schedule()
        for pairing in store.bookings():
            self._queue.add(pairing)

        # Latecomers may reopen an earlier stage only where nothing has been built on it, and nobody is kept waiting.
        drawn = self._schedule.played_stages & self._schedule.draws.keys()
        self.stage_in_hand = self._first_open_stage() if self._has_outsiders else max(drawn, default=0)

    @property
    def is_finished(self) -> bool:
        return not self._queue.waiting and set(self._remaining(self.stage_in_hand, self._attendance())) == {0}

    @property
    def is_reproducible(self) -> bool:
        return self._league.is_reproducible and not self._has_outsiders

    @property
    def matches_in_play(self) -> int:
        return len(self._tasks)

    async def run(self, tasks: asyncio.TaskGroup) -> bool:
        """False if it was drained before the last stage ended."""
        while True:
            if await self._attend(tasks):
                if self._draining and not self._tasks:
                    return False
                await self.changed.wait()
            elif self.stage_in_hand + 1 < len(self._league.stages):
                await self._turn_to(self.stage_in_hand + 1)
            else:
                return True

    def drain(self) -> None:
        """Finish the matches in play, and start no more."""
        self._draining = True
        self.changed.set()

    def reconsider(self, *, results: bool) -> None:
        """The organizer has changed who is entered, or with `results`, which matches count."""
        self._entrants_changed, self._log_changed = True, self._log_changed or results
        self.changed.set()

    def _first_open_stage(self) -> int:
        in_play = (each.stage for each in self._queue.playing)
        return max(self._store.stage_reached(), *self._schedule.played_stages, *in_play, 0)

    async def _turn_to(self, stage: int) -> None:
        self.stage_in_hand, self.is_open, self.awaited = stage, False, set()
        await asyncio.to_thread(self._store.reach, stage)

    async def _attend(self, tasks: asyncio.TaskGroup) -> bool:
        """Do all that can be done now. False once the stage in hand is over."""
        while True:
            self.changed.clear()
            await self._collect()
            is_open = await self._open(stage := self.stage_in_hand)
            await self._cancel_lapsed()
            attendance = self._attendance()
            if not is_open or self._is_held(attendance):
                break
            for pairing in self._queue.start(attendance, time.monotonic()):
                task = tasks.create_task(self._play(pairing))
                task.add_done_callback(lambda _: self.changed.set())
                self._tasks[task] = pairing
            demand = self._queue.demand(attendance, time.monotonic())
            if (booked := await asyncio.to_thread(self._book, stage, attendance, demand)) is None:
                break
            self._queue.add(booked)

        if is_open and not self.is_open and len(self._league.stages) > 1:
            log.info("Stage %d of %d: %s", stage + 1, len(self._league.stages), self._league.stages[stage].format)
        self.is_open = is_open
        remaining = await asyncio.to_thread(self._survey, stage, attendance)
        in_hand = [*self._queue.waiting, *self._queue.playing]
        total = None if None in remaining else self._schedule.recorded + len(in_hand) + sum(filter(None, remaining))
        is_stalled = is_open and not in_hand and remaining[0] != 0
        self._report(Progress(self._schedule.recorded, total, self._missing(attendance) if is_stalled else ()))
        has_matches = any(each.stage == stage for each in in_hand)
        return remaining[0] != 0 or has_matches or attendance.paused or self._entrants_changed

    async def _collect(self) -> None:
        """Take in finished matches, and the organizer's changes."""
        for task in [task for task in self._tasks if task.done()]:
            pairing = self._tasks.pop(task)
            self._queue.finish(pairing, time.monotonic())
            if match := task.result():
                self._schedule.record(match)
            else:
                await self._cancel(pairing)
        if self._entrants_changed:
            rebuild = self._log_changed or self._was_reproducible != self.is_reproducible
            self._entrants_changed = self._log_changed = False
            for pairing in self._queue.waiting:
                await self._cancel(pairing)
            await asyncio.to_thread(self._store.forget_unused_draws)
            if rebuild:
                self._schedule = await asyncio.to_thread(self._read_schedule)
                if (stage := await asyncio.to_thread(self._first_open_stage)) < self.stage_in_hand:  # after a void
                    await self._turn_to(stage)
            self._schedule.draws = await asyncio.to_thread(self._store.draws)

    async def _open(self, index: int) -> bool:
        """Whether the stage can be played now. It makes the stage's draw when the time has come."""
        stage, attendance = self._league.stages[index], self._attendance()
        if self._is_held(attendance) or (stage.starts and attendance.now < stage.starts):
            return False
        if stage.needs_draw and index not in self._schedule.draws and len(attendance.entrants) > 1:
            await asyncio.to_thread(self._draw, index, stage)
        return not stage.needs_draw or index in self._schedule.draws

    def _is_held(self, attendance: Attendance) -> bool:
        return attendance.paused or self._draining

    def _draw(self, index: int, stage: Stage) -> None:
        rng = np.random.default_rng(None if self._seed is None else (self._seed, 0, index))
        if draw := make_draw(self._store, stage, self._league.stages[index - 1] if index else None, rng):
            self._store.set_draw(index, draw)
            self._schedule.draws[index] = draw
            log.info("The seeds of stage %d: %s", index + 1, ", ".join(draw.seeds))

    def _book(self, stage: int, attendance: Attendance, demand: Demand) -> Pairing | None:
        if demand.queue_is_full and len(demand.idle) < 2:
            return None
        pairing = self._schedule.book(stage, attendance, demand)
        if pairing:
            self._store.book(pairing)
        return pairing

    async def _cancel_lapsed(self) -> None:
        """Those who have left were not told of these matches, so they gain nothing by it."""

        def has_lapsed(pairing: Pairing) -> bool:
            is_late = self._league.stages[pairing.stage].has_expired(attendance.now)
            return is_late or any(seat not in attendance.online for seat in pairing.seats)

        while True:
            attendance = self._attendance()
            if (lapsed := next(filter(has_lapsed, self._queue.waiting), None)) is None:
                return
            await self._cancel(lapsed)

    async def _cancel(self, pairing: Pairing) -> None:
        self._queue.drop(pairing)
        self._schedule.cancel(pairing)
        await asyncio.to_thread(self._store.cancel, pairing)

    def _survey(self, stage: int, attendance: Attendance) -> list[int | None]:
        self.awaited = self._schedule.awaited(stage, attendance) if self._has_outsiders else set()
        return self._remaining(stage, attendance)

    def _remaining(self, first_stage: int, attendance: Attendance) -> list[int | None]:
        return [self._schedule.remaining(stage, attendance) for stage in range(first_stage, len(self._league.stages))]

    def _missing(self, attendance: Attendance) -> tuple[str, ...]:
        wanted = (each for each in attendance.entrants if not each.retired and each.id in (self.awaited or [each.id]))
        return tuple(each.entrant.name for each in wanted if each.id not in attendance.online)

    def _read_schedule(self) -> Schedule:
        self._was_reproducible = self.is_reproducible
        league, lag = self._league, self._league.lookahead if self._was_reproducible else None
        with Store(self._store.folder) as store, store.transaction():  # its own, so that results are not held up
            return Schedule(league.stages, store.each_match(), store.bookings(), self._seed, lag, store.draws())

    @property
    def _has_outsiders(self) -> bool:
        return any(each.outsider and not each.retired for each in self._attendance().entrants)

    @property
    def _seed(self) -> int | None:
        """A competitor that could foresee the pairings could choose when to connect."""
        return None if self._has_outsiders else self._league.seed
