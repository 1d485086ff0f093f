"""Rosters, tokens and addresses, with no server running."""

import csv
import json
import socket
import stat

import pytest

import arena
from arena import admin
from arena.admin.roster import read_roster
from arena.league.endpoint import Endpoint, read_endpoint, write_endpoint
from arena.league.store import Store
from arena.league.teams import Teams, token_hash
from arena.runner.hosting import Hosting
from tests.support.commands import arena_cli
from tests.support.results import remote_league

ROSTER = "Team,Name,Id\nRed Rockets,Ann,007\nÉquipe,Bo,NA\n"


def owners(folder):
    with Store(folder) as store:
        return Teams(store).token_owners()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ROSTER.replace("\n", "\r\n"),
        ROSTER.replace(",", ";").replace("Team", " TEAM NAME: "),
        "Spring roster,,\n,,\n" + ROSTER.replace("Red Rockets", '" Red  Rockets "') + ",,\nTeam,Name,Id\n",
        ROSTER.replace("É", "E\u0301").replace(",", "\t"),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, newline="")
    expected = {"Red Rockets": {"Name": "Ann", "Id": "007"}, "Équipe": {"Name": "Bo", "Id": "NA"}}
    assert read_roster(tmp_path / "roster.csv", None) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROSTER + "red rockets,Cy,1\n", "line 4, column 1 .* is on line 2 too"),
        (ROSTER + ",Cy,1\n", "line 4, column 1 .* name is missing"),
        (ROSTER + "x" * 65 + ",Cy,1\n", "1 to 64 printable"),
        ("Red Rockets\nÉquipe\n", "which column has the teams' names"),
        ("Team,Team name\na,b\n", "--column"),
        ("Team,Id,Id\na,1,2\n", "a heading of its own"),
        ("Team,Id\n", "1 to 2,000 teams"),
    ],
)
def test_a_bad_roster_is_refused_with_its_line_and_enters_nobody(tmp_path, text, message):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(arena.ArenaError, match=message):
        admin.import_roster(tmp_path / "out", tmp_path / "roster.csv")
    assert not (tmp_path / "out").exists()


def test_importing_again_keeps_tokens_and_removals_and_invites_only_the_new(tmp_path):
    roster, out = tmp_path / "roster.csv", tmp_path / "out"
    roster.write_text(ROSTER)
    first = admin.import_roster(out, roster, address="arena.example.org:443")
    written = list(csv.DictReader(first.file.open(encoding="utf-8-sig")))
    assert owners(out) == {token_hash(row["token"]): row["entrant"] for row in written}
    assert stat.S_IMODE(first.file.stat().st_mode) == 0o600
    red = written[0]
    assert (red["Id"], red["pin"][:7]) == ("007", "sha256:")
    assert (
        red["command"]
        == f"ARENA_TOKEN={red['token']} arena connect arena.example.org:443 team.py:policy --pin {red['pin']}"
    )

    admin.remove_entrant(out, "équipe")
    roster.write_text(ROSTER.replace("Ann", "Anna") + "Late,Cy,1\n")
    [late], file, known = admin.import_roster(out, roster)
    assert (late.pin, late.address, file != first.file, known) == (
        red["pin"],
        red["address"],
        True,
        ["Red Rockets", "Équipe"],
    )
    assert owners(out) == {token_hash(red["token"]): "Red Rockets", token_hash(late.token): "Late"}
    assert arena.standings(out).roster["Red Rockets"]["Name"] == "Anna"


def test_the_league_file_withdraws_its_own_entrants_and_never_the_rosters(tmp_path):
    admin.add_entrant(tmp_path, "roster")
    with remote_league(tmp_path, "abc"):
        pass
    admin.rotate_token(tmp_path, "b")
    admin.remove_entrant(tmp_path, "c")
    with remote_league(tmp_path, "ac"):
        states = {row.entrant: row.state for row in admin.list_entrants(tmp_path)}
    assert states == {"roster": "offline", "a": "offline", "b": "unlisted", "c": "removed"}
    assert set(owners(tmp_path).values()) == {"roster"}
    with pytest.raises(arena.ArenaError, match="Spell them alike"), remote_league(tmp_path, ["Roster"]):
        pass


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda out: admin.add_entrant(out, "ALPHA"), "'alpha' is entered already"),
        (lambda out: admin.add_entrant(out, "a\nb"), "printable"),
        (lambda out: admin.add_entrant(out, "b", address="no port"), "HOST:PORT"),
        (lambda out: admin.rotate_token(out, "alpah"), "Did you mean 'alpha'"),
        (lambda out: admin.rotate_token(out / "typo", "alpha"), "not a league's folder"),
        (lambda out: admin.void(out, [10**30], "why"), "has not been played"),
        (lambda out: admin.disqualify(out, "alpha", " "), "Give a reason"),
        (lambda out: admin.pause(out, "\x1b[2J"), "printable"),
        (lambda out: admin.reinstate(out, "alpha", "why"), "neither removed nor disqualified"),
        (lambda out: admin.resume(out), "not paused"),
        (lambda out: admin.pause(out / "typo", "why"), "not a league's folder"),
        (lambda out: admin.add_entrant(out / "legaue.toml", "b"), "no league file"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(tmp_path, act, message):
    admin.add_entrant(tmp_path, "alpha")
    before = admin.list_entrants(tmp_path), admin.journal(tmp_path), owners(tmp_path)
    with pytest.raises(arena.ArenaError, match=message):
        act(tmp_path)
    assert (admin.list_entrants(tmp_path), admin.journal(tmp_path), owners(tmp_path)) == before


def test_only_loopback_goes_without_tls_unless_told_and_a_restart_never_listens_beyond_it_unasked(tmp_path):
    public, local = "0.0.0.0:7000", "127.0.0.1:7000"
    assert Hosting().choose_certificate(local, tmp_path) is None
    assert Hosting(plaintext=True).choose_certificate(public, tmp_path) is None
    certificate = Hosting().choose_certificate(public, tmp_path)
    direct = Hosting().endpoint(public, certificate, None)
    assert direct == (public, f"{socket.gethostname()}:7000", certificate.pin, False)
    assert Hosting(plaintext=True).endpoint("10.0.0.5:7000", None, None).plaintext
    proxied = Hosting(address="arena.example.org:443", plaintext=True).endpoint(public, None, None)
    assert proxied == (public, "arena.example.org:443", "", False) == Hosting().endpoint(public, None, proxied)
    assert Hosting().choose_listen(direct, expects_competitors=True) == "127.0.0.1:50051"
    assert Hosting().choose_listen(Endpoint(local, local), expects_competitors=True) == local
    with pytest.raises(arena.ArenaError, match="go together"):
        Hosting(certificate=tmp_path / "chain.pem")


def test_the_commands_print_tokens_lists_and_the_journal(tmp_path):
    token = json.loads(arena_cli("entrants", "add", tmp_path, "=alpha", "--json").stdout)["token"]
    assert owners(tmp_path) == {token_hash(token): "=alpha"}
    assert arena_cli("disqualify", tmp_path, "=alpha", "--reason", "[bold]late").returncode == 0
    assert arena_cli("entrants", "list", tmp_path, "--csv").stdout.splitlines()[1] == "'=alpha,remote,disqualified,,0,"
    assert arena_cli("journal", tmp_path).stdout.split()[-3:] == ["disqualify", "=alpha", "[bold]late"]


def test_a_narrower_roster_keeps_the_other_columns_and_a_row_of_totals_is_no_team(tmp_path):
    roster, out = tmp_path / "roster.csv", tmp_path / "out"
    for text in ("team,email\nJays,jays@example.org\n", "team,paid\nJays,yes\n"):
        roster.write_text(text)
        admin.import_roster(out, roster)
    assert arena.standings(out).roster == {"Jays": {"email": "jays@example.org", "paid": "yes"}}
    roster.write_text("team,fee\nJays,10\nTotal,10\n")
    with pytest.raises(arena.ArenaError, match="does not look like a team"):
        admin.import_roster(out, roster)


def test_a_trial_on_loopback_does_not_forget_the_public_address(tmp_path):
    invitation = admin.add_entrant(tmp_path, "a", address="arena.example.org:7000")
    with Store(tmp_path, writable=True) as store:
        write_endpoint(store, Endpoint("127.0.0.1:7000", "127.0.0.1:7000"))
        assert read_endpoint(store).address == "127.0.0.1:7000"
        assert Hosting().endpoint("0.0.0.0:7000", None, read_endpoint(store, "0.0.0.0:7000"))[1] == invitation.address
