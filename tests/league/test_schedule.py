"""Formats and numbering, fed with simulated results."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.league.formats import Attendance, Nash, RoundRobin
from arena.league.log import Enrolment, LoggedMatch, Points
from arena.league.schedule import Schedule
from arena.outcome import Entrant
from arena.rating import rate

# Rock, paper and scissors, and three who lose to them.
WIN_RATES = np.full((6, 6), 0.5)
WIN_RATES[:3, :3] = [[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]]
WIN_RATES[:3, 3:], WIN_RATES[3:, :3] = 0.9, 0.1


def field(count, retired=()):
    return [Enrolment(index, Entrant(str(index), "1"), index in retired) for index in range(count)]


def outcome(pairing):
    first, second = pairing.seats
    wins = int(np.random.default_rng(pairing.number).binomial(32, WIN_RATES[first % 6, second % 6]))
    return LoggedMatch(pairing, 32, (wins, 32 - wins), 0, (0, 0), "", "")


def play_out(schedule, entrants, online=None, at_once=1, rng=None, stop_after=None, playing=None):
    """The results, in the order of their finishing. What is booked and unplayed is left in `playing`."""
    online, log = online or {each.id for each in entrants if not each.retired}, []
    playing = [] if playing is None else playing
    while len(log) != stop_after:
        while len(playing) < at_once and (pairing := schedule.book(0, Attendance(entrants, online))):
            playing.append(pairing)
        if not playing:
            break
        log.append(outcome(playing.pop(rng.integers(len(playing)) if rng else 0)))
        schedule.record(log[-1])
    return log


def pairs(log):
    return Counter(tuple(sorted(match.pairing.seats)) for match in log)


@given(st.integers(2, 9), st.integers(1, 3), st.integers(1, 5))
def test_round_robin_meets_every_pair_once_a_round(count, rounds, at_once):
    schedule = Schedule([RoundRobin(format="round_robin", rounds=rounds)], [], [], seed=1)
    assert schedule.remaining(0, Attendance(field(count), ())) == rounds * count * (count - 1) // 2
    log = play_out(schedule, field(count), at_once=at_once)
    assert pairs(log) == dict.fromkeys(combinations(range(count), 2), rounds)
    assert [match.pairing.number for match in log] == list(range(1, len(log) + 1))
    assert len({seat for match in log[: count // 2] for seat in match.pairing.seats}) == count // 2 * 2


def test_round_robin_waits_for_the_absent_and_a_newcomer_plays_only_what_is_new():
    stages = [RoundRobin(format="round_robin")]
    schedule = Schedule(stages, [], [], seed=1)
    log = play_out(schedule, field(4), online={0, 1, 2})
    assert (len(log), schedule.remaining(0, Attendance(field(4), ()))) == (3, 3)
    assert pairs(play_out(Schedule(stages, log, [], seed=1), field(4, retired=[1]))) == {(0, 3): 1, (2, 3): 1}


def test_nash_places_everyone_then_dwells_on_the_equilibrium_without_starving_a_pair():
    log = play_out(Schedule([Nash(format="nash", matches=400)], [], [], seed=1), field(6))
    assert len(log) == 400
    assert log[0].pairing.reason == "placement"
    assert log[-1].pairing.reason.startswith("sampled with probability")
    assert sum(count for pair, count in pairs(log).items() if max(pair) < 3) > 0.65 * 400
    assert all(pairs(log)[strong, weak] > 1 for strong in range(3) for weak in range(3, 6))
    assert 160 < sum(match.pairing.seats[0] < match.pairing.seats[1] for match in log) < 240


@pytest.mark.parametrize("seed", range(3))
def test_nash_leaves_the_weak_unplaced_while_it_finds_the_support_but_not_at_the_end(seed):
    def unplaced(log):
        points = Points()
        for match in log:
            points.add(match)
        return rate(points.table(range(18))).provisional.sum()

    log = play_out(Schedule([Nash(format="nash", matches=300)], [], [], seed=seed), field(18))
    first_sampled = next(index for index, match in enumerate(log) if match.pairing.reason != "placement")
    assert {seat for match in log[:first_sampled] for seat in match.pairing.seats} == set(range(18))
    assert (unplaced(log[:first_sampled]) > 0, unplaced(log)) == (True, 0)


def test_nash_pairs_only_those_online_and_a_ladder_has_no_end():
    schedule = Schedule([Nash(format="nash")], [], [], seed=None)
    assert schedule.remaining(0, Attendance(field(6), ())) is None
    assert schedule.book(0, Attendance(field(6), {4})) is None
    log = play_out(schedule, field(6), online={1, 3, 4}, stop_after=20)
    assert {seat for pair in pairs(log) for seat in pair} == {1, 3, 4}


def test_a_cancelled_pairing_gives_back_its_number_and_its_place():
    schedule = Schedule([RoundRobin(format="round_robin")], [], [], seed=1)
    first, _ = (schedule.book(0, Attendance(field(3), {0, 1, 2})) for _ in range(2))
    schedule.cancel(first)
    assert schedule.book(0, Attendance(field(3), {0, 1, 2})) == first
    assert schedule.book(0, Attendance(field(3), {0, 1, 2})).number == 3


@pytest.mark.parametrize("stage", [Nash(format="nash", matches=30), RoundRobin(format="round_robin", rounds=2)])
@pytest.mark.parametrize("seed", range(4))
def test_with_a_lag_neither_concurrency_nor_a_crash_changes_the_pairings(stage, seed):
    def schedule(log=(), unplayed=()):
        return Schedule([stage], log, unplayed, seed=7, lag=4)

    rng, unplayed = np.random.default_rng(seed), []
    before = play_out(schedule(), field(6), at_once=6, rng=rng, stop_after=rng.integers(5, 28), playing=unplayed)
    after = play_out(schedule(before, unplayed), field(6), at_once=3, rng=rng, playing=unplayed)
    assert sorted(before + after, key=lambda match: match.pairing.number) == play_out(schedule(), field(6))


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(0, 4))
def test_no_pair_meets_twice_when_an_entrant_is_removed_between_runs(seed, stop_after, removed):
    stages, rng, unplayed = [RoundRobin(format="round_robin")], np.random.default_rng(seed), []
    first = Schedule(stages, [], [], seed=7, lag=8)
    before = play_out(first, field(5), at_once=8, rng=rng, stop_after=stop_after, playing=unplayed)
    resumed = Schedule(stages, before, unplayed, seed=7, lag=8)
    for pairing in [each for each in unplayed if removed in each.seats]:
        unplayed.remove(pairing)
        resumed.cancel(pairing)
    met = pairs(before + play_out(resumed, field(5, retired=[removed]), playing=unplayed))
    assert set(met.values()) == {1}
    assert met.keys() >= set(combinations(sorted({*range(5)} - {removed}), 2))
