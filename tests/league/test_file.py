import pytest

import arena
from arena.league.file import read_league
from tests.support.commands import ROOT

GOOD = """name = "Spring"
scenario = "volleyball"
games = 16

[settings]
team_size = 1

[clock]
bank_seconds = 5

[[stage]]
format = "nash"
matches = 10

[[entrant]]
name = "pro"
agent = "house:pro"

[[entrant]]
name = "Équipe"
"""


def read(tmp_path, text, encoding="utf-8", newline="\n"):
    (tmp_path / "league.toml").write_text(text, encoding, newline=newline)
    return read_league(tmp_path / "league.toml")


def test_a_league_file_gives_its_values_and_defaults(tmp_path):
    league = read(tmp_path, GOOD)
    assert (league.games, league.seed, league.scenario.team_size, league.stages[0].matches) == (16, None, 1, 10)
    assert (league.clock.tick_seconds, league.clock.bank_seconds) == (0.25, 5)
    assert [entry.is_remote for entry in league.entries.values()] == [False, True]


def test_a_file_as_notepad_saves_it_reads_the_same(tmp_path):
    assert read(tmp_path, GOOD, "utf-8-sig", "\r\n") == read(tmp_path, GOOD)


@pytest.mark.parametrize("name", ["Team\u00a0One", "👩\u200d🚀", "队\u3000伍", "<b>=1+1"])
def test_a_name_may_be_anything_that_prints(tmp_path, name):
    assert name in read(tmp_path, GOOD.replace("Équipe", name)).entries


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused_with_the_fix(tmp_path, encoding):
    with pytest.raises(arena.ArenaError, match="Save it again with the encoding UTF-8"):
        read(tmp_path, GOOD, encoding)


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("games =", "gmaes =", "there is no key 'gmaes'. Did you mean 'games'?"),
        ("games =", "Games =", "Did you mean 'games'?"),
        ("games = 16", 'games = "16"', "'games' should be a valid integer, not '16'."),
        ("games = 16", "games = 0", "'games' should be greater than or equal to 1, not 0."),
        ("games = 16", "games = 16\ngames = 8", "each key once"),
        ('name = "Spring"\n', "", "the key 'name' is missing. Add the league's title"),
        ('"volleyball"', '"volleybal"', "Did you mean 'volleyball'?"),
        ('"volleyball"', "volleyball", "scenario = volleyball\nWrite key = value"),
        ("games = 16", "games\u00a0= 16", "no-break space"),
        ('"Spring"', "“Spring”", "straight quotes"),
        ("team_size = 1", "team-size = 1", "[settings]: there is no key 'team-size'. Did you mean 'team_size'?"),
        ("team_size = 1", "team_size = 2", "[settings]: 'team_size' should be 1, 3 or 6, not 2."),
        ("team_size = 1", "team_size = true", "[settings]: 'team_size' should be 1, 3 or 6, not 'true'."),
        ("team_size = 1", "seed = 1", "[settings]: 'seed' belongs at the top of the file, above every table."),
        ("games = 16", "team_size = 3", "'team_size' belongs under [settings]."),
        ("bank_seconds = 5", "bank_seconds = nan", "[clock]: 'bank_seconds' should be a finite number"),
        ("[[stage]]", "[stage]", "'stage' should be one or more tables, each headed [[stage]]."),
        ("[[entrant]]", "[[entrants]]", "Did you mean 'entrant'?"),
        ("[[entrant]]", "[entrant]", "each entrant with [[entrant]]"),
        ('"nash"', '"round-robin"', "[[stage]] 1: there is no format 'round-robin'. Did you mean 'round_robin'?"),
        ('"nash"', '"round_robin"', "[[stage]] 1 (round_robin): there is no key 'matches'."),
        ('format = "nash"', "", "the key 'format' is missing. Choose from: nash, round_robin, gauntlet"),
        ("matches = 10", '[[stage]]\nformat = "nash"', "[[stage]] 1 never ends"),
        ("agent =", "agnet =", "[[entrant]] 1: there is no key 'agnet'. Did you mean 'agent'?"),
        ('"house:pro"', '"pro"', "[[entrant]] 1: 'pro' is not an agent."),
        ('"house:pro"', '""', "[[entrant]] 1: '' is not an agent."),
        ('"house:pro"', '"C:\\agents\\x.py:policy"', "forward slashes"),
        ('agent = "house:pro"', 'command = "python team.py"', "'command' should be a list, such as"),
        ('agent = "house:pro"', 'agent = "house:pro"\ncommand = ["x"]', "Keep one."),
        ('"Équipe"', '"PRO"', "2 entrants have the name 'pro'"),
        ('"Équipe"', '"E\\u0301quipe"\n[[entrant]]\nname = "Équipe"', "2 entrants have the name"),
        ('"Équipe"', '"a\\tb"', "[[entrant]] 2: 'name' must be 1 to 64 printable characters"),
    ],
)
def test_a_mistake_is_answered_with_the_key_and_the_fix(tmp_path, good, bad, message):
    with pytest.raises(arena.ArenaError) as refusal:
        read(tmp_path, GOOD.replace(good, bad))
    assert message in str(refusal.value)
    assert "league.toml" in str(refusal.value)


@pytest.mark.parametrize("file", sorted((ROOT / "leagues").glob("*.toml")), ids=lambda path: path.name)
def test_the_shipped_leagues_are_valid(file):
    assert read_league(file).is_reproducible
