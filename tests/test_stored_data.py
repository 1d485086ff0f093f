"""What earlier releases stored must open, whole. Never regenerate tests/data: add a folder for each new version."""

import shutil

import pytest

import arena
from arena import admin
from arena.league.audit import audit
from tests.support.commands import ROOT


@pytest.fixture
def version_1(tmp_path):
    return shutil.copytree(ROOT / "tests" / "data" / "version-1", tmp_path / "league")


def test_a_version_1_store_gives_its_standings(version_1):
    rows = [(row.entrant, row.wins, row.forfeits, row.nash_weight) for row in arena.standings(version_1).rows]
    assert rows == [("pro", 4, 0, 1), ("rookie", 2, 0, 0), ("crasher", 0, 4, 0)]


def test_a_version_1_replay_can_be_watched(version_1):
    games = list(arena.read_replay(version_1 / "replays" / "000003.replay"))
    told = [(game.winner, game.ending, len(game.actions), len(game.events)) for game in games]
    assert told == [(0, "net", 425, 13), (0, "ball_out", 918, 27)]
    assert games[1].poses["ball_position"][-1] == pytest.approx([3.216, 0.288, 0.1])


def test_version_1_of_the_rules_still_gives_the_same_bits(version_1):
    assert list(audit(version_1)) == [(2, None)] * 3


def test_a_version_1_league_can_go_on(version_1):
    file = version_1 / "league.toml"
    file.write_text(file.read_text() + '\n[[stage]]\nformat = "nash"\nmatches = 1\n')
    before = (version_1 / "replays" / "000003.replay").read_bytes()
    assert arena.run_league(file, version_1).matches > 3
    assert (version_1 / "replays" / "000003.replay").read_bytes() == before


@pytest.mark.parametrize(("sport", "scenery"), [("racing", "gate_position"), ("formation", "target")])
def test_version_1_of_the_other_sports_can_be_watched_and_gives_the_same_bits(sport, scenery):
    path = ROOT / "tests" / "data" / "sports-1" / f"{sport}.replay"
    assert [(game.winner, game.scenery[scenery].any()) for game in arena.read_replay(path)] == [(0, True)] * 2
    assert list(audit(path)) == [(2, None)]


def test_a_version_2_store_has_its_teams_rulings_and_bracket_and_can_go_on(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "data" / "version-2", tmp_path / "league")
    table = arena.standings(folder)
    assert [(row.rank, row.entrant, row.matches) for row in table.rows] == [
        (1, "rookie", 3),
        (2, "idle", 3),
        (3, "Jays", 2),
    ]
    assert table.roster["Jays"] == {"email": "jays@example.org"}
    assert [note.action for note in admin.journal(folder)] == ["add", "void"]
    assert [each.void for each in admin.matches(folder)] == [False] * 3 + [True, False]
    assert list(audit(folder)) == [(2, None)] * 5
    admin.void(folder, [5], "to play it again")
    assert arena.run_league(folder / "league.toml", folder, listen="127.0.0.1:0").matches == 4
