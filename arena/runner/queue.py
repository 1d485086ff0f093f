"""Booked matches, and which of them can start. No sockets or storage, and time is passed in."""

import math
import statistics
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from arena.league.formats import Attendance, Demand
from arena.league.log import Pairing

_MAX_OVERTAKEN = 2  # times, after which a booking's entrants are kept free for it
_DRAGGING = 2  # times the usual length of a match, after which nobody waits for its entrants
_SHORT_WAIT_SECONDS = 60  # nobody minds this, however short the usual match


class _Claim(NamedTuple):
    """What a match takes up. A connected team's slots go by its name, whatever its version."""

    slots: dict[str, int]  # of each connected team, of which this takes one
    needs_worker: bool


@dataclass
class _Booking:
    pairing: Pairing
    overtaken: int = 0


class MatchQueue:
    def __init__(self, length: int, workers: int, matches_at_once: int) -> None:
        self._length, self._workers, self._matches_at_once = length, workers, max(matches_at_once, workers)
        self._waiting: list[_Booking] = []
        self._playing: dict[Pairing, _Claim] = {}
        self._started: dict[Pairing, float] = {}
        self._lengths: deque[float] = deque(maxlen=32)  # s, of the latest matches
        self._load: Counter[str] = Counter()
        self._last_busy: dict[int, float] = {}  # by id: when it last started or finished a match, or came online

    @property
    def waiting(self) -> list[Pairing]:
        return [each.pairing for each in self._waiting]

    @property
    def playing(self) -> list[Pairing]:
        return list(self._playing)

    def add(self, pairing: Pairing) -> None:
        self._waiting.append(_Booking(pairing))

    def drop(self, pairing: Pairing) -> None:
        self._waiting = [each for each in self._waiting if each.pairing != pairing]

    def start(self, attendance: Attendance, now: float) -> Iterator[Pairing]:
        """Those whose entrants and worker are free, in the order of booking. They are playing from then on."""
        passed: list[tuple[_Booking, _Claim]] = []
        for booking in self._in_prospect(self._tied_up(attendance, now)):
            claim = _claim(booking.pairing, attendance)
            kept = Counter(name for each, held in passed if each.overtaken >= _MAX_OVERTAKEN for name in held.slots)
            entrants_free = all(self._load[name] + kept[name] < slots for name, slots in claim.slots.items())
            worker_free = sum(each.needs_worker for each in self._playing.values()) < self._workers
            if not (entrants_free and (worker_free or not claim.needs_worker) and self._has_room):
                passed.append((booking, claim))
                continue
            for each, held in passed:
                each.overtaken += not held.slots.keys().isdisjoint(claim.slots)
            self.drop(booking.pairing)
            self._playing[booking.pairing], self._started[booking.pairing] = claim, now
            self._load.update(claim.slots.keys())
            self._last_busy |= dict.fromkeys(booking.pairing.seats, now)
            yield booking.pairing

    def finish(self, pairing: Pairing, now: float) -> None:
        self._load.subtract(self._playing.pop(pairing).slots.keys())
        self._last_busy |= dict.fromkeys(pairing.seats, now)
        self._lengths.append(now - self._started.pop(pairing))

    def demand(self, attendance: Attendance, now: float) -> Demand:
        tied_up = self._tied_up(attendance, now)
        waiting = self._in_prospect(tied_up)
        queued = Counter(seat for each in waiting for seat in each.pairing.seats if seat in attendance.slots)
        self._last_busy = {each: self._last_busy.get(each, now) for each in attendance.slots}
        idle = {
            each: now - self._last_busy[each]
            for each, slots in attendance.slots.items()
            if self._has_room and self._load[attendance.entrants[each].entrant.name] + queued[each] < slots
        }
        crowded = {each for each, count in queued.items() if 2 * count >= self._length}
        return Demand(crowded | tied_up, idle, len(waiting) >= self._length)

    def _tied_up(self, attendance: Attendance, now: float) -> set[int]:
        """Connected entrants whose every slot is taken by a match that drags on."""
        limit = max(_DRAGGING * statistics.median(self._lengths or [math.inf]), _SHORT_WAIT_SECONDS)
        dragging = Counter(seat for each, start in self._started.items() if now - start > limit for seat in each.seats)
        return {each for each, matches in dragging.items() if matches >= attendance.slots.get(each, math.inf)}

    def _in_prospect(self, tied_up: set[int]) -> list[_Booking]:
        """The others keep their places, and meanwhile hold neither their second entrant nor room in the queue."""
        return [each for each in self._waiting if tied_up.isdisjoint(each.pairing.seats)]

    @property
    def _has_room(self) -> bool:
        return len(self._playing) < self._matches_at_once


def _claim(pairing: Pairing, attendance: Attendance) -> _Claim:
    connected = (seat for seat in pairing.seats if seat in attendance.slots)
    slots = {attendance.entrants[seat].entrant.name: attendance.slots[seat] for seat in connected}
    return _Claim(slots, len(slots) < 2)
