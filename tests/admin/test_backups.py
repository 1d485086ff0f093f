"""Backing up a running league, and going on from the backup."""

import pytest

import arena
from arena import admin
from arena.league.store import Store
from tests.league.test_run import log_of, verifies
from tests.support.competition import competition


def test_a_running_league_is_backed_up_and_goes_on_from_its_restore_with_the_same_tokens_and_pin(tmp_path):
    saved, elsewhere = tmp_path / "backup", tmp_path / "elsewhere"
    with competition(tmp_path, tls=True) as league:
        invitations = league.enter("a", "b")
        for invitation in invitations:
            league.join(invitation)
        league.wait_for_more(matches=3)
        first = admin.backup(league.folder, saved)
        admin.restore(saved, tmp_path / "older")
        written = (saved / "replays" / "000001.replay").stat().st_mtime_ns
        league.wait_for_more(matches=3)
        second = admin.backup(league.folder, saved)
    assert 3 <= first.matches == first.replays < second.matches == second.replays
    assert (saved / "replays" / "000001.replay").stat().st_mtime_ns == written
    assert set(log_of(saved)) <= set(log_of(league.folder))
    assert not (saved / "tokens").exists()

    for act, message in (
        (lambda: arena.run_league(tmp_path / "league.toml", saved), "is a backup"),
        (lambda: admin.restore(saved, league.folder), "is not empty"),
        (lambda: admin.backup(saved, league.folder), "is not empty"),
        (lambda: admin.backup(league.folder, tmp_path), "holds the league itself"),
        (lambda: admin.backup(tmp_path / "older", saved), "has results that this league does not"),
    ):
        with pytest.raises(arena.ArenaError, match=message):
            act()

    assert admin.restore(saved, elsewhere / "out") == second
    assert (elsewhere / "out" / "league.toml").read_text() == (tmp_path / "league.toml").read_text()
    assert arena.standings(elsewhere / "out").rows == arena.standings(saved).rows
    with competition(elsewhere, tls=True, listen=invitations[0].address) as restored:
        for invitation in invitations:
            restored.join(invitation)
        restored.wait_for_more()
    assert set(log_of(saved)) < set(log_of(restored.folder))
    assert verifies(restored.folder)

    (league.folder / "replays" / "000002.replay").unlink()
    assert admin.backup(league.folder, tmp_path / "damaged").missing == [2]

    with Store(league.folder, writable=True) as store:
        store.forget_replays([1, 2])  # as a budget does
    assert (third := admin.backup(league.folder, saved)).replays == third.matches
    assert verifies(saved)
