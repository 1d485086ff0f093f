"""Single and double knockout, fed with made-up results."""

from collections import Counter
from functools import partial
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.league.tournaments.knockout import double_knockout, single_knockout
from arena.league.tournaments.state import Score
from tests.support.tournaments import BOTH_ABSENT, LEVEL, LOSS, WIN, Tournament, at_random, by_seed

FORMATS = [single_knockout, partial(single_knockout, third_place=True), double_knockout]
COUNTS = [*range(2, 41), 150]
any_format = st.sampled_from(FORMATS)
any_rng = st.integers(0, 2**32).map(Random)


def defeats(bouts):
    return Counter(bout.fixture.teams[bout.score == WIN] for bout in bouts)


def matches(tournament):
    return {(label, frozenset(teams)) for (label, teams), _, void in tournament.bouts if not void}


def fixed_results(rng, teams):
    """The same two teams always get the same result, wherever they sit."""
    strength = [rng.randrange(teams) for _ in range(teams)]
    return lambda pair: [LEVEL, WIN, LOSS][
        (strength[pair[0]] > strength[pair[1]]) - (strength[pair[0]] < strength[pair[1]])
    ]


@pytest.mark.parametrize("rules", FORMATS)
@pytest.mark.parametrize("teams", [0, 1])
def test_fewer_than_two_teams_have_nothing_to_play(rules, teams):
    now = rules(teams, [], [])
    assert (now.due, now.remaining, now.ranks) == ([], 0, [1] * teams)


@pytest.mark.parametrize("teams", COUNTS)
def test_one_defeat_puts_out_all_but_the_champion(teams):
    cup, rng = Tournament(single_knockout, teams), Random(teams)
    assert cup.now.remaining == teams - 1
    champion = cup.play_in_any_order(rng, at_random(rng, (WIN, LOSS))).ranks.index(1)
    assert defeats(cup.bouts) == {team: 1 for team in range(teams) if team != champion}


@pytest.mark.parametrize("teams", COUNTS)
def test_two_defeats_put_out_all_but_the_champion(teams):
    cup, rng = Tournament(double_knockout, teams), Random(teams)
    assert cup.now.remaining == 2 * teams - 2
    champion = cup.play_in_any_order(rng, at_random(rng, (WIN, LOSS))).ranks.index(1)
    lost = defeats(cup.bouts)
    assert lost.pop(champion, 0) <= 1
    assert list(lost.values()) == [2] * (teams - 1)


@pytest.mark.parametrize("rules", FORMATS)
def test_places_follow_the_seeds_if_the_results_do(rules):
    for teams in COUNTS:
        ranks = Tournament(rules, teams).play_out().ranks
        assert ranks[:2] == [1, 2]
        assert ranks == sorted(ranks)


@given(any_format, st.integers(2, 20), any_rng)
def test_the_order_of_results_changes_nothing(rules, teams, rng):
    result = fixed_results(rng, teams)
    orderly, shuffled = Tournament(rules, teams), Tournament(rules, teams)
    assert shuffled.play_in_any_order(rng, result) == orderly.play_out(result)
    assert matches(shuffled) == matches(orderly)


@given(any_format, st.integers(2, 20), any_rng)
def test_after_voids_it_ends_as_if_only_the_replays_had_been_played(rules, teams, rng):
    cup, clean = Tournament(rules, teams), Tournament(rules, teams)
    end = cup.play_in_any_order(rng, at_random(rng), [cup.void_any] * 4)
    standing = {(bout.fixture.label, frozenset(bout.fixture.teams)): bout for bout in cup.bouts if not bout.void}
    while due := clean.now.due:
        clean.bouts += [standing[label, frozenset(pair)] for label, pair in due]
    assert clean.now == end


@given(any_format, st.integers(2, 20), st.integers(0, 2), any_rng)
def test_it_ends_whatever_the_organizer_does(rules, teams, tie_breaks, rng):
    cup = Tournament(rules, teams, tie_breaks=tie_breaks)
    mishaps = rng.choices([cup.void_any, cup.withdraw_any, cup.reinstate_any], k=6)
    ranks = cup.play_in_any_order(rng, at_random(rng), mishaps).ranks
    assert ranks == [1 + sum(other < rank for other in ranks) for rank in ranks]


@given(st.sampled_from([single_knockout, double_knockout]), st.integers(5, 20), any_rng)
def test_reinstating_does_not_reopen_what_has_moved_on(rules, teams, rng):
    cup = Tournament(rules, teams, withdrawn=rng.sample(range(teams), teams // 4))
    end = cup.play_in_any_order(rng, at_random(rng))
    cup.withdrawn.clear()
    assert cup.now == end


def test_seeding_and_places_of_eight():
    cup = Tournament(single_knockout, 8)
    assert cup.due == {f"quarter-final {n}": pair for n, pair in enumerate([(0, 7), (3, 4), (1, 6), (2, 5)], 1)}
    cup.play_due()
    assert cup.due == {"semi-final 1": (0, 3), "semi-final 2": (1, 2)}
    assert cup.now.ranks == [1, 1, 1, 1, 5, 5, 5, 5]
    assert cup.play_out().ranks == [1, 2, 3, 3, 5, 5, 5, 5]


def test_top_seeds_have_the_byes_and_nobody_waits_for_a_round_to_end():
    assert Tournament(single_knockout, 5).due == {"quarter-final 2": (3, 4), "semi-final 2": (1, 2)}
    assert Tournament(single_knockout, 9).now.due[0] == ("round of 16, match 2", (7, 8))


def test_beaten_semi_finalists_play_for_third_place():
    cup = Tournament(single_knockout, 4, third_place=True)
    cup.play_due()
    assert cup.due == {"third place": (2, 3), "final": (0, 1)}
    assert cup.now.ranks == [1, 1, 3, 3]
    cup.play(3, 2)
    assert cup.play_out().ranks == [1, 2, 4, 3]


@pytest.mark.parametrize(
    ("scores", "champion"),
    [
        ([LEVEL, LEVEL, WIN], 1),
        ([LEVEL, LEVEL, LEVEL], 0),
        ([Score((1, 1), (0, 1), 2), LEVEL, LEVEL], 1),
        ([BOTH_ABSENT], 0),
    ],
)
def test_a_level_match_goes_to_tie_breaks_then_forfeits_then_seeds(scores, champion):
    cup = Tournament(single_knockout, 2, tie_breaks=2)
    for label, score in zip(["final", "final, tie-break 1", "final, tie-break 2"], scores, strict=False):
        assert cup.due == {label: (0, 1)}
        cup.play(1, 0, score)
    assert (cup.now.remaining, cup.now.ranks.index(1)) == (0, champion)


@pytest.mark.parametrize(("tie_breaks", "remaining"), [(0, 0), (1, 1)])
def test_a_final_under_way_leaves_a_match_only_if_a_tie_break_could_follow(tie_breaks, remaining):
    cup = Tournament(single_knockout, 2, tie_breaks=tie_breaks)
    cup.play(0, 1, None)
    assert (cup.due, cup.now.remaining) == ({}, remaining)


def test_the_grand_final_is_played_again_if_the_unbeaten_team_loses():
    cup = Tournament(double_knockout, 4)
    cup.play_due()
    assert cup.due == {"losers' round 1, match 1": (2, 3), "winners' final": (0, 1)}
    cup.play_due()
    assert cup.due == {"losers' final": (1, 2)}
    cup.play_due()
    cup.play(1, 0)
    assert cup.due == {"grand final, second match": (0, 1)}
    assert cup.now.ranks == [1, 1, 3, 4]
    cup.play(1, 0)
    assert cup.now.ranks == [2, 1, 3, 4]


@given(st.sampled_from([8, 16, 32]), any_rng)
def test_crossing_keeps_rematches_out_of_the_first_two_losers_rounds(teams, rng):
    cup = Tournament(double_knockout, teams)
    cup.play_out(at_random(rng, (WIN, LOSS)))
    met = set()
    for (label, pair), _, _ in cup.bouts:
        assert frozenset(pair) not in met or not label.startswith(("losers' round 1,", "losers' round 2,"))
        met.add(frozenset(pair))


def test_a_replay_waits_for_its_teams_and_a_new_winner_takes_over():
    cup = Tournament(single_knockout, 4)
    cup.play_due()
    cup.play(0, 1, None)
    cup.void(0)
    assert cup.due == {}
    cup.finish(2, WIN)
    assert cup.due == {"semi-final 1": (0, 3)}
    cup.play(3, 0)
    assert cup.due == {"final": (1, 3)}


def test_later_results_stand_if_a_replay_has_the_same_winner():
    cup = Tournament(single_knockout, 4)
    end = cup.play_out()
    cup.void(0)
    cup.play(0, 3)
    assert cup.now == end


def test_a_replay_with_an_old_tie_break_gives_no_walkover():
    cup = Tournament(single_knockout, 8)
    cup.play(0, 7, LEVEL)
    cup.play(0, 7)
    cup.void(0)
    cup.play(7, 0)
    cup.play_out()
    cup.void(2)
    cup.play(0, 7, LEVEL)
    assert cup.due == {"semi-final 1": (0, 3)}


def test_a_walkover_leads_back_to_a_result_from_before_a_replay():
    cup = Tournament(single_knockout, 8)
    cup.play_due()
    cup.play(0, 3)
    cup.void(1)
    cup.play(3, 4, LEVEL)
    cup.withdrawn.add(4)
    assert cup.play_out().ranks == [1, 2, 3, 3, 5, 5, 5, 5]


def test_voiding_a_disqualified_teams_win_brings_its_victim_back():
    cup = Tournament(single_knockout, 8)
    cup.play_due()
    cup.withdrawn.add(0)
    cup.play_out()
    cup.void(0)
    assert cup.due == {"semi-final 1": (3, 7)}


def test_two_withdrawals_leave_a_bye_further_on():
    cup = Tournament(single_knockout, 8, withdrawn=[0, 7])
    cup.play_due()
    cup.play_due()
    assert cup.due == {"final": (1, 3)}
    assert cup.play_out().ranks == [4, 1, 3, 2, 4, 4, 4, 4]


def test_a_reinstated_team_plays_until_its_opponent_is_paired_again():
    cup = Tournament(single_knockout, 4)
    cup.play(1, 2)
    cup.withdrawn = {0}
    assert cup.due == {"final": (1, 3)}
    cup.withdrawn = set()
    assert cup.due == {"semi-final 1": (0, 3)}
    cup.withdrawn = {0}
    cup.play(1, 3, None)
    cup.withdrawn = set()
    assert (cup.due, cup.now.ranks) == ({}, [3, 1, 3, 1])


@given(any_format, st.integers(2, 20), st.integers(0, 5), any_rng)
def test_withdrawing_places_no_higher_than_losing_every_match(rules, teams, waves, rng):
    quitter, stays, leaves = rng.randrange(teams), Tournament(rules, teams), Tournament(rules, teams)
    for _ in range(waves):
        stays.play_due()
        leaves.play_due()
    leaves.withdrawn.add(quitter)
    losing = stays.play_out(lambda pair: by_seed([teams if team == quitter else team for team in pair]))
    assert leaves.play_out().ranks[quitter] >= losing.ranks[quitter]
