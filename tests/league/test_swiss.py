"""Swiss, fed with made-up results."""

from collections import Counter
from math import ceil, log2
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.league.tournaments.state import Bout, Fixture
from arena.league.tournaments.swiss import swiss
from tests.support.tournaments import BOTH_ABSENT, LEVEL, LOSS, NO_SHOW, WIN, Tournament, at_random

COUNTS = [*range(2, 41), 150]
any_rng = st.integers(0, 2**32).map(Random)


def meetings(bouts):
    return Counter(frozenset(bout.fixture.teams) for bout in bouts)


def can_pair(teams, met):
    """Whether all of them, or all but one, have an opponent that they have not met. Tries every way."""
    if len(teams) % 2:
        return any(can_pair(teams - {bye}, met) for bye in teams)
    pairs = (frozenset({min(teams), other}) for other in teams if other != min(teams))
    return not teams or any(pair not in met and can_pair(teams - pair, met) for pair in pairs)


@pytest.mark.parametrize("teams", [0, 1])
@pytest.mark.parametrize("rounds", [None, 3])
def test_fewer_than_two_teams_have_nothing_to_play(teams, rounds):
    now = swiss(teams, [], [], rounds=rounds)
    assert (now.due, now.remaining, now.ranks, now.points) == ([], 0, [1] * teams, [0] * teams)


@pytest.mark.parametrize("teams", COUNTS)
def test_nobody_has_a_rematch_or_a_second_bye(teams):
    event, rng, rounds = Tournament(swiss, teams), Random(teams), ceil(log2(teams))
    assert event.now.remaining == rounds * (teams // 2)
    end = event.play_in_any_order(rng, at_random(rng, (WIN, LOSS, LEVEL)))
    assert list(meetings(event.bouts).values()) == [1] * (rounds * (teams // 2))
    assert min(Counter(team for bout in event.bouts for team in bout.fixture.teams).values()) >= rounds - 1
    assert sum(end.points) == rounds * ceil(teams / 2)
    assert sorted(end.ranks) == list(range(1, teams + 1))


@pytest.mark.parametrize("teams", COUNTS)
def test_the_strongest_wins_whatever_its_seed(teams):
    strength = Random(teams).sample(range(teams), teams)
    end = Tournament(swiss, teams).play_out(lambda pair: WIN if strength[pair[0]] > strength[pair[1]] else LOSS)
    assert end.ranks[strength.index(teams - 1)] == 1


@given(st.integers(2, 10), any_rng)
def test_a_rematch_or_a_second_bye_comes_only_when_it_must(teams, rng):
    event, everyone, rested = Tournament(swiss, teams, rounds=teams + 2), set(range(teams)), set()
    for _ in range(teams + 2):
        met = meetings(event.bouts)
        pairs = [frozenset(fixture.teams) for fixture in event.play_due(at_random(rng))]
        bye = everyone.difference(*pairs)
        assert len(pairs) == teams // 2
        assert met.keys().isdisjoint(pairs) == can_pair(everyone, met)
        if bye & rested:
            assert not any(can_pair(everyone - {team}, met) for team in everyone - rested)
        rested |= bye
    assert event.now.remaining == 0


@given(st.integers(2, 20), any_rng)
def test_the_order_of_booking_and_results_changes_nothing(teams, rng):
    orderly, shuffled = Tournament(swiss, teams), Tournament(swiss, teams)

    def result(pair):
        return LEVEL if sum(pair) % 3 == 0 else WIN if pair[0] > pair[1] else LOSS

    assert shuffled.play_in_any_order(rng, result) == orderly.play_out(result)
    assert {label: set(pair) for (label, pair), *_ in shuffled.bouts} == {
        label: set(pair) for (label, pair), *_ in orderly.bouts
    }


@given(st.integers(2, 20), st.integers(1, 6), any_rng)
def test_a_team_has_one_match_a_round_whatever_the_organizer_does(teams, rounds, rng):
    event = Tournament(swiss, teams, rounds=rounds)
    mishaps = rng.choices([event.void_any, event.withdraw_any, event.reinstate_any], k=6)
    end = event.play_in_any_order(rng, at_random(rng), mishaps)
    seats = [(label.split(",")[0], team) for (label, pair), _, void in event.bouts if not void for team in pair]
    assert len(seats) == len(set(seats))
    assert max(end.points) <= rounds


@given(st.integers(5, 20), any_rng)
def test_reinstating_changes_nobodys_points(teams, rng):
    earlier = Tournament(swiss, teams, rounds=3)
    earlier.play_in_any_order(rng, at_random(rng), [earlier.withdraw_any] * 3)
    event = Tournament(swiss, teams, earlier.withdrawn, rounds=4)
    event.bouts = earlier.bouts
    end = event.play_out()
    event.withdrawn.clear()
    assert event.now == end


def test_top_half_meets_bottom_half_within_score_groups():
    event = Tournament(swiss, 8)
    assert event.due == {f"round 1, match {team + 1}": (team, team + 4) for team in range(4)}
    event.play_due()
    assert list(event.due.values()) == [(0, 2), (1, 3), (4, 6), (5, 7)]


def test_the_last_of_an_odd_group_meets_the_first_of_the_next():
    event = Tournament(swiss, 6)
    event.play_due()
    assert list(event.due.values()) == [(0, 1), (2, 3), (4, 5)]


def test_points_and_tie_breaks():
    event = Tournament(swiss, 7, rounds=1)
    event.play(0, 3, BOTH_ABSENT)
    event.play(1, 4, NO_SHOW)
    event.play(2, 5, LEVEL)
    assert event.now.points == [0, 0, 0.5, 0, 1, 0.5, 1]
    assert event.now.ranks == [5, 6, 3, 7, 1, 4, 2]


def test_losing_to_a_stronger_opponent_places_higher():
    event = Tournament(swiss, 4)
    event.play(2, 0)
    event.play(3, 1)
    event.play(3, 2)
    event.play(0, 1, LEVEL)
    assert event.now.ranks == [4, 3, 2, 1]


def test_the_bye_goes_to_the_lowest_placed_who_has_had_none():
    event = Tournament(swiss, 5)
    byes = [set(range(5)).difference(*(fixture.teams for fixture in event.play_due())) for _ in range(2)]
    assert byes == [{4}, {3}]


@pytest.mark.parametrize(("teams", "points"), [(5, [1, 1, 0, 0, 0]), (6, [1, 1, 0, 0, 1, 0])])
def test_a_reinstated_team_has_no_bye_for_the_round_that_it_missed(teams, points):
    event = Tournament(swiss, teams, withdrawn=[teams - 1])
    event.play_due()
    event.withdrawn.clear()
    assert event.now.points == points
    assert all(label.startswith("round 2") for label in event.due)


def test_a_team_keeps_its_bye_when_it_withdraws():
    event = Tournament(swiss, 5)
    event.play_due()
    event.withdrawn.add(4)
    assert event.now.points[4] == 1


def test_a_team_whose_opponent_withdraws_at_the_last_has_the_bye():
    event = Tournament(swiss, 4)
    event.play(0, 2)
    event.withdrawn.add(3)
    assert event.due == {"round 2, match 1 of 1 (round 1 bye: seed 2) (round 2 bye: seed 3)": (0, 1)}
    event.play(0, 1)
    event.withdrawn.clear()
    assert (event.now.points, event.now.remaining) == ([2, 1, 1, 0], 0)


def test_after_a_void_the_round_is_completed_and_the_next_waits_for_the_replay():
    event = Tournament(swiss, 8)
    event.play_due()
    event.play(1, 3)
    event.void(0)
    assert event.due["round 1, match 1"] == (0, 4)
    event.play(0, 4, None)
    event.play_out()
    assert event.now.remaining > 0
    assert not any(bout.fixture.label.startswith("round 3") for bout in event.bouts)
    event.finish(5, LOSS)
    event.play_out()
    assert Counter(bout.fixture.label[:7] for bout in event.bouts) == {"round 1": 5, "round 2": 4, "round 3": 4}


def test_a_replay_that_one_team_cannot_come_to_goes_to_the_other():
    event = Tournament(swiss, 4, rounds=1)
    event.play_due()
    event.void(0)
    event.withdrawn.add(0)
    assert (event.now.points, event.now.remaining) == ([0, 1, 1, 0], 0)


@given(st.integers(2, 20), any_rng)
def test_not_showing_up_never_improves_a_place(teams, rng):
    event = Tournament(swiss, teams)
    ranks = event.play_out(at_random(rng, (WIN, LOSS, LEVEL))).ranks
    index = rng.randrange(len(event.bouts))
    absentee = event.bouts[index].fixture.teams[0]
    event.finish(index, NO_SHOW)
    assert event.now.ranks[absentee] >= ranks[absentee]


def test_another_formats_label_is_refused():
    with pytest.raises(ValueError, match="'final' is not a match of a Swiss"):
        swiss(2, [Bout(Fixture("final", (0, 1)))], [])
