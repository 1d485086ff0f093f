"""The ladder and the queue together, on a simulated clock."""

import heapq
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from arena.league.formats import Attendance, Ladder
from arena.league.formats.ladder import HOUSE_MEETINGS, WINDOW
from arena.league.log import Enrolment, LoggedMatch
from arena.league.presence import Attendee
from arena.league.schedule import Schedule
from arena.outcome import Entrant
from arena.runner.queue import MatchQueue

NOW = datetime(2030, 1, 1, tzinfo=UTC)


class Simulation:
    """Entrant 0 is the strongest, and each loses to those before it. A match takes about a minute."""

    def __init__(self, count, *, connected=True, own=(), slow=(), quick=(), **keys):
        self.entrants = [Enrolment(i, Entrant(str(i), "1"), False, i, outsider=i not in own) for i in range(count)]
        self.online, self.connected, self.slow = set(range(count)), connected, slow
        self.quick = quick
        self.schedule, self.queue = Schedule([Ladder(format="nash", **keys)], [], [], seed=1), MatchQueue(8, 2, 128)
        self.now, self.ends, self.log, self.rng = 0.0, [], [], np.random.default_rng(0)

    def run(self, matches):
        """The pairings that finish, with the time of each."""
        first = len(self.log)
        while len(self.log) < first + matches:
            self.book()
            if not self.ends:
                break
            if self.ends[0][0] > self.now + 20:
                self.now += 20
                continue
            self.now, _, pairing = heapq.heappop(self.ends)
            wins = int(self.rng.binomial(32, 1 / (1 + np.exp(np.subtract(*pairing.seats) / 2))))
            self.queue.finish(pairing, self.now)
            self.schedule.record(LoggedMatch(pairing, 32, (wins, 32 - wins), 0, (0, 0), "", ""))
            self.log.append((self.now, pairing))
        return self.log[first:]

    def book(self):
        attendance = Attendance(self.entrants, self.online, dict.fromkeys(self.online if self.connected else (), 1))
        while True:
            for pairing in self.queue.start(attendance, self.now):
                seconds = 3600 if set(pairing.seats) & set(self.slow) else self.rng.uniform(50, 70)
                seconds = 1 if set(pairing.seats) & set(self.quick) else seconds
                heapq.heappush(self.ends, (self.now + seconds, pairing.number, pairing))
            if not (pairing := self.schedule.book(0, attendance, self.queue.demand(attendance, self.now))):
                return
            self.queue.add(pairing)


def turns(log):
    return Counter(seat for _, pairing in log for seat in pairing.seats)


def test_nobody_waits_long_and_one_slow_entrant_holds_up_no_round():
    league = Simulation(24, slow=[23], wait_seconds=60)
    log = league.run(300)
    assert league.now < 3600
    assert sum(pairing.reason.startswith("sampled") for _, pairing in log) > 20
    met = Counter(tuple(sorted(pairing.seats)) for _, pairing in log if pairing.reason == "kept waiting")
    assert max(met.values()) <= 3
    held_up = next(pairing.seats for pairing in league.queue.playing if 23 in pairing.seats)
    for entrant in set(range(24)) - set(held_up):
        waits = np.diff([0, *(end for end, pairing in log if entrant in pairing.seats), league.now])
        assert np.median(waits) < 240
        assert waits.max() < 600


def test_a_quick_loser_does_not_use_up_the_matches_while_the_others_are_busy():
    log = Simulation(6, quick=[5], matches=60).run(60)
    assert max(Counter(tuple(sorted(pairing.seats)) for _, pairing in log if 5 in pairing.seats).values()) < 15


def test_with_no_wait_nearly_everyone_is_playing():
    league = Simulation(40, wait_seconds=0)
    league.run(120)
    league.book()
    assert len(league.ends) >= 14


def test_a_newcomer_meets_the_champion_and_enough_of_the_field_in_its_first_matches():
    league = Simulation(16)
    league.online.remove(9)
    league.run(120)
    league.online.add(9)
    own = [pairing for _, pairing in league.run(60) if 9 in pairing.seats]
    assert next(pairing.reason for pairing in own[:6] if 0 in pairing.seats) == "placement"
    assert len({seat for pairing in own[:6] for seat in pairing.seats} - {9}) >= 5


@pytest.mark.parametrize("share", [0.3, 0.5])
def test_the_champions_share_is_capped_and_the_weakest_get_their_turns(share):
    count = 16
    log = Simulation(count, connected=False, own=range(count), max_share=share).run(260)[64:]
    assert share - 0.1 < turns(log)[0] / len(log) < share + 0.04
    assert len(turns(log[-WINDOW * count - 12 :])) == count


def test_the_house_does_not_play_itself_for_ever_while_the_competitors_are_away():
    league = Simulation(4, connected=False, own=[0, 1])
    league.online -= {2, 3}
    assert len(league.run(50)) == HOUSE_MEETINGS
    league.online.add(2)
    assert turns(league.run(20))[2] == 20


def test_a_ladder_is_over_at_its_date():
    schedule, entrants = Schedule([Ladder(format="nash", until=NOW)], [], [], seed=1), Simulation(2).entrants
    assert schedule.book(0, Attendance(entrants, {0, 1}, now=NOW - timedelta(seconds=1)))
    assert schedule.remaining(0, Attendance(entrants, {0, 1}, now=NOW)) == 0


def test_a_champion_that_drops_in_for_one_match_a_day_is_absent_nearly_all_the_time():
    attendee, present = Attendee(), 0
    for hour in range(24 * 20):
        attendee.stay_away(3600, 24 * 3600)
        if hour % 23 == 0:
            attendee.play(24 * 3600, crashed=False)
        present += hour > 48 and not attendee.absent
    assert 0 < present < 0.15 * 24 * 18


def test_one_that_plays_every_day_is_never_absent():
    attendee = Attendee()
    for _ in range(20):
        attendee.stay_away(23 * 3600, 24 * 3600)
        assert not attendee.absent
        for _ in range(10):
            attendee.play(24 * 3600, crashed=False)


def test_the_bench_doubles_with_each_further_crash_and_a_sound_match_ends_the_run():
    attendee, minutes = Attendee(), []
    for crashed in [True] * 5 + [False, True] + [True] * 40:
        attendee.play(0, crashed=crashed)
        minutes.append((attendee.bench(NOW, 3, timedelta(minutes=10)) or timedelta()) / timedelta(minutes=1))
    assert (minutes[:7], minutes[-1]) == ([0, 0, 10, 20, 40, 0, 0], 24 * 60)
