"""What the house teams can do."""

import numpy as np
import pytest

import arena
from arena.league.file import read_league
from tests.formation.flying import fly_alone, formation
from tests.support.commands import ROOT


def match(first, second, games):
    return arena.play_match("formation", f"house:{first}", f"house:{second}", games=games, seed=11)


def test_pro_arrives_in_97_percent_of_hard_layouts():
    assert fly_alone(formation(preset="hard"), "pro", 1000)["arrival"].mean() >= 0.97


@pytest.mark.parametrize("rival", ["potential", "follower"])
def test_on_expert_pro_scores_under_85_and_beats_the_next_best_with_few_draws(rival):
    result = match("pro", rival, 1000)
    assert 75 < result.metrics[0]["score"] < 85
    assert result.draws / result.games < 0.3
    assert result.wins[0] > 4 * result.wins[1]


@pytest.mark.parametrize("team", ["potential", "follower"])
def test_a_team_that_swerves_survives_most_hard_layouts_that_rookie_does_not(team):
    hard = formation(preset="hard")
    flights, straight = fly_alone(hard, team, 500), fly_alone(hard, "rookie", 500)
    assert flights["arrival"][straight["contact"] == 1].mean() > 0.9


@pytest.mark.parametrize(("preset", "score", "contacts"), [("base", 74, 0.26), ("hard", 58, 0.41)])
def test_the_papers_presets_are_as_hard_on_straight_flight_as_they_were_designed_to_be(preset, score, contacts):
    flights = fly_alone(formation(preset=preset), "rookie", 3000)
    assert flights["score"].mean() == pytest.approx(score, abs=3)
    assert flights["contact"].mean() == pytest.approx(contacts, abs=0.03)


@pytest.mark.parametrize("team", ["follower", "potential", "pro"])
@pytest.mark.parametrize(
    "settings",
    [{"team_size": 2}, {"team_size": 8, "shape": "wedge", "damping": 0.5}, {"team_size": 8, "shape": "line"}],
    ids=str,
)
def test_the_teams_that_dodge_fly_every_kind_of_team(team, settings):
    assert fly_alone(formation(**settings), team)["arrival"].mean() > 0.9


@pytest.mark.parametrize("team", ["idle", "rookie", "follower", "potential", "pro"])
def test_a_team_draws_exactly_with_itself(team):
    result = match(team, team, 70)
    assert result.draws == 70
    assert np.array_equal(*result.outcomes["metrics"].swapaxes(0, 1), equal_nan=True)


def test_the_papers_return_is_the_sum_of_the_rewards():
    flights = fly_alone(formation(preset="hard", rules="paper"), "potential")
    paid = sum(total for name, total in flights.items() if name.startswith("paid_"))
    assert flights["paper_return"] == pytest.approx(paid, rel=1e-5)


def test_the_league_file_enters_every_house_team():
    league = read_league(ROOT / "leagues" / "formation.toml")
    assert {entry.agent for entry in league.entries.values()} == {f"house:{name}" for name in formation().house()}
