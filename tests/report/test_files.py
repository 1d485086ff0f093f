"""Reading anybody's results."""

import io
import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.evaluation import cells
from arena.evaluation.files import read_results
from arena.report.results import MatchLog, TaskScores, WinRateTable
from arena.report.totals import log_tally


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Lines are parted by `|`."""
    path = tmp_path_factory.mktemp("results") / "results.csv"

    def read(text, **options):
        path.write_text(text.replace("|", "\n"), "utf-8")
        return read_results(path, **options)

    return read


def games(log):
    assert isinstance(log, MatchLog)
    scores = log.matches["wins"][:, 0] + log.matches["draws"] / 2
    pairs = log.matches["entrants"]
    return [(log.entrants[a].name, log.entrants[b].name, score) for (a, b), score in zip(pairs, scores, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        "name,NA,007,c|NA,0.5,0.9,0.3|007,0.1,0.5,0.6|c,0.7,0.4,0.5",
        "Spring;;;||;NA;007;c|NA;;0,9;0,3|007;0,1;;0,6||c;0,7;0,4;",
        ",NA,007,c|NA,-,90%,30 %|007,10%,x,60%|c,70%,40%,n/a",
        ",NA,007,c|NA,,90,30|007,10,,60|c,70,40,",
        ",C,na,007|NA,0.3,0.5,0.9|007,0.6,0.1,0.5|c,0.5,0.7,0.4",
        ",NA,007,c|NA,,0.9,0.3|007,,,0.6|c,,,",
        "Spring|,NA,007,c|NA|007,0.1|c,0.7,0.4",
        ",NA,007,c|NA,0,0.895,0.3|007,0.095,0,0.605|c,0.7,0.405,0",
        ",NA,007,c,Notes|NA,,0.9,0.3,our best|007,,,0.6,|c,,,,",
        "c,007,NA,name|0.3,0.9,0.5,NA|0.6,0.5,0.1,007|0.5,0.4,0.7,c",
    ],
)
def test_a_table_of_win_rates_is_the_same_however_it_is_written(read, text):
    table = read(text)
    assert isinstance(table, WinRateTable)
    assert table.names == ("NA", "007", "c")
    np.testing.assert_allclose(table.win_rates, [[0.5, 0.9, 0.3], [0.1, 0.5, 0.6], [0.7, 0.4, 0.5]], atol=1e-12)


@given(st.integers(2, 6), st.integers(0, 2**32), st.sampled_from(",;\t"), st.booleans())
def test_any_table_survives_shuffled_columns_and_half_filled_pairs(read, size, seed, separator, percent):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.integers(-500, 501, (size, size)), 1) / 1000
    rates, names = 0.5 + upper - upper.T, [f"e{each}" for each in range(size)]
    text = np.char.mod("%.1f%%", 100 * rates) if percent else np.char.mod("%.3f", rates)
    text[np.tril(rng.random((size, size)) < 0.5)] = ""
    saved = pd.DataFrame(text, names, names).iloc[:, rng.permutation(size)].to_csv(sep=separator)
    table = read(saved if separator == "," else saved.replace(".", ","))
    np.testing.assert_allclose(table.win_rates, rates, atol=1e-12)


def test_a_pair_that_is_empty_both_ways_is_unplayed(read):
    table = read(",a,b,c|a,,0.6,|b,0.4,,0.7|c,,0.3,", games=20)
    assert (np.argwhere(np.isnan(table.win_rates)).tolist(), table.games) == ([[0, 2], [2, 0]], 20)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,score_a|NA,007,1|007,c,0.5|c,NA,0",
        "Score A;B;A;Date|1;007;NA;x|0,5;c;007;y|0;na;C;z",
        "a,b,score_a|NA,007,100%|007,c,½|c,NA,0.0",
        "model_a,model_b,winner|NA,007,model_a|007,c,tie (bothbad)|c,NA,model_b",
        "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie|1,NA,007,1,0,0|2,007,c,0,0,1|3,c,NA,0,1,0",
        "Player 1,Player 2,Winner|NA,007,NA|007,c,Draw|c,NA,na",
        "player1,player2,winner|NA,007,1|007,c,tie|c,NA,2",
        "White,Black,Result|NA,007,1-0|007,c,1/2-1/2|c,007,*|c,NA,0–1",
        "home_team,away_team,home_score,away_score|NA,007,3,1|007,c,2,2|c,NA,0,1",
        "agent_a,agent_b,result|NA,007,win|007,c,draw|c,c,win|c,NA,loss",
        "a,b,score_a,winner|NA,007,1,a|007,c,0.5,draw|c,NA,0,NA",
        "a,b,winner,is_draw|NA,007,NA,false|007,c,,true|c,NA,NA,false",
    ],
)
def test_a_log_is_the_same_under_the_headings_that_people_use(read, text):
    assert games(read(text)) == [("NA", "007", 1), ("007", "c", 0.5), ("c", "NA", 0)]


def test_a_log_may_give_winners_and_losers_or_shares(read):
    assert games(read("loser,winner|x,y")) == [("y", "x", 1)]
    assert games(read("a,b,score_a,score_b|x,y,0.75,0.25")) == [("x", "y", 0.75)]


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser,draw|x,y,1|y,x,0",
        "winner,loser,Tie?|x,y,yes|y,x,",
        "winner,loser,result|x,y,draw|y,x,win",
        "winner,loser,score|x,y,1-1|y,x,2-0",
        "winner,loser,winner_score,loser_score|x,y,2,2|y,x,3,0",
    ],
)
def test_a_draw_between_winner_and_loser_is_a_draw(read, text):
    assert games(read(text)) == [("x", "y", 0.5), ("y", "x", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,winner,count|x,y,x,80|x,y,y,10|x,y,draw,10|x,y,y,0",
        "winner,loser,draw,weight|x,y,0,80|x,y,0,0|x,y,1,10|y,x,0,10",
        "a,b,score_a,games|x,y,0.85,100",
        "a,b,wins,draws,losses|x,y,80,10,10",
        "a,b,wins_a,wins_b|x,y,85,15",
        "white,black,white_wins,ties,n|x,y,80,10,100",
    ],
)
def test_a_line_counts_for_as_many_games_as_it_says(read, text):
    tally = log_tally(read(text))
    assert (tally.points[0, 1], tally.games[0, 1]) == pytest.approx((85, 100))


def test_the_headings_of_joined_logs_are_no_game(read):
    assert games(read("winner,loser|x,y|\ufeffWinner,Loser|y,x")) == [("x", "y", 1), ("y", "x", 1)]


def test_each_task_may_have_its_own_notation(read):
    assert read("agent,t,u|x,90%,50|y,0,7").scores.tolist() == [[0.9, 50], [0, 7]]


def test_a_column_of_names_is_read_as_names_though_some_are_seats(read):
    assert games(read("a,b,winner|b,a,a|c,a,c")) == [("b", "a", 0), ("c", "a", 1)]


def test_only_headings_that_are_sides_give_sides(read):
    assert read("white,black,result|x,y,1-0").matches[["first_games", "first_points"]][0][1].tolist() == [1, 0]
    assert not read("a,b,result|x,y,1-0").matches["first_games"].any()


@pytest.mark.parametrize(
    "text",
    [
        "agent,t,u|NA,1234.5,-2|007,1500,0.25",
        'agent,t,u|NA,"1,234.5",−2|007,"1,500",.25',
        "agent;t;u|NA;1.234,5;-2|007;1.500;0,25",
        "agent\tt\tu|NA\t1 234,5\t-2|007\t1,5e3\t,25",
    ],
)
def test_scores_are_the_same_in_any_notation(read, text):
    scores = read(text)
    assert isinstance(scores, TaskScores)
    assert (scores.agents, scores.tasks) == (("NA", "007"), ("t", "u"))
    assert scores.scores.tolist() == [[1234.5, -2], [1500, 0.25]]


@pytest.mark.parametrize(
    ("choice", "signs"), [("TIME", [-1, 1]), (["time"], [-1, 1]), ("all", [-1, -1]), (True, [-1, -1])]
)
def test_lower_is_better_turns_the_named_tasks_round(read, choice, signs):
    assert read("agent,time,gates|x,1,1|y,2,3", lower_is_better=choice).scores[0].tolist() == signs


def test_a_blank_takes_the_worst_score_and_loses_to_a_lone_finisher(read):
    scores = read("agent,t,u|x,10,7|y,12,|z,DNF,", lower_is_better=True).scores
    assert scores[:, 0].tolist() == [-10, -12, -12]
    assert scores[0, 1] > scores[1, 1] == scores[2, 1]


def test_the_kind_settles_what_could_be_either(read):
    text = "name,1,2|x,0.5,0.7|y,0.3,0.5"
    with pytest.raises(ArenaError, match="--kind table"):
        read(text)
    assert read(text, kind="table").win_rates[0, 1] == pytest.approx(0.7)
    assert read(text, kind="tasks").tasks == ("1", "2")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (",a,b|a,,0.7|b,0.7,", {}, "line 2, column 3 ('b'): '0.7' and '0.7' at line 3, column 2 ('a')"),
        (",a,b|a,,70|b,,", {}, "line 2, column 3 ('b'): '70' is no win rate"),
        (",a,b|a,,#DIV/0!|b,,", {}, "line 2, column 3 ('b'): '#DIV/0!' is not a number"),
        (",a,b|a,,inf|b,,", {}, "'inf' is not a number"),
        (",a,b|a,,|b,,", {}, "no win rate between two entrants"),
        (",a,bb|a,,0.7|b,0.3,", {}, "line 1, column 3: 'bb' heads a column but no row"),
        (",a,b|a,,0.7|b,0.3,|Total,0.3,0.7", {}, "line 4, column 1: 'Total' heads a row but no column"),
        (",a,b|a,,0.7|A,0.3,", {}, "line 3, column 1: 'A' repeats the name at line 2, column 1"),
        ("0.5,0.7|0.3,0.5", {}, "Put names above and beside"),
        ("agent,time|x,1,5|y,2,5|z,3,2", {}, "line 2, column 2: '1' stands where a heading should"),
        ("a,b,score_a|x,y,3", {}, "line 2, column 3 ('score_a'): '3' is no score from 0 to 1"),
        ("a,b,score_a|x,y,1|x,y,", {}, "line 3, column 3 ('score_a'): an empty cell is no score"),
        ("a,b,score_a|x,y,1|x,y,*", {}, "line 3, column 3 ('score_a'): '*' is no score"),
        ("a,b,score_a|x,,1", {}, "line 2, column 2 ('b'): an empty cell stands where a name"),
        ("a,b,score_a|x,\x1b[31my,1", {}, r"'\x1b[31my' stands where a name"),
        ("a,b,score_a|x,X,1", {}, "no finished game between two entrants"),
        ("a,b,score_a", {}, "headings on line 1, and nothing below"),
        ("a,b,A,winner|x,y,z,x", {}, "line 1, column 3: 'A' means the same as line 1, column 1"),
        ("a,b,winner|x,y,x|x,y,z", {}, "line 3, column 3 ('winner'): 'z' is no result"),
        ("a,b,winner|x,y,1", {}, "'1' is no result"),
        ("a,b,winner|b,a,a", {}, "'a' may be a name or a result"),
        ("a,b,score_a,winner|x,y,1,y", {}, "'y' contradicts the result under 'score_a'"),
        ("us,them,score|x,y,1", {}, "A game log has headings such as"),
        ("us,them,score|x,y,1", {"kind": "log"}, "has the headings 'us', 'them', 'score'"),
        ('agent,t|x,"1,234"|y,5', {}, "line 2, column 2 ('t'): '1,234' may have a decimal mark or a thousands mark"),
        ("agent;t|x;1.234|y;5", {}, "'1.234' may have a decimal mark"),
        ("agent,t|x,1|y,2|Mean,1.5", {}, "line 4, column 1 ('agent'): 'Mean' seems to sum up the others"),
        ("agent,t,u|x,1,2|y,2,1|Source: ours", {}, "line 4, column 1 ('agent'): 'Source: ours' has no scores"),
        ("t,u,v|1.5,1,2|2,2,1", {}, "line 1, column 1: 't' heads numbers"),
        ("agent,time|x,1|y,2", {"lower_is_better": "tme"}, "Did you mean 'time'?"),
        ("agent,t|x,1|y,2", {"games": 5}, "--games is for a table of win rates"),
        (",a,b|a,,0.7|b,,", {"games": 0}, "--games should be a whole number"),
        (",a,b|a,,0.7|b,,", {"lower_is_better": True}, "--lower-is-better is for agents by tasks"),
        (",a,b|a,,0.7|b,,", {"kind": "tabel"}, "Did you mean 'table'?"),
        ("winner,loser,result|x,y,loss", {}, "('result'): 'loss' says that the winner lost"),
        ("winner,loser,draw|x,y,3", {}, "('draw'): '3' does not say whether"),
        ("winner,loser,result,draw|x,y,draw,0", {}, "('draw'): '0' contradicts"),
        ("winner,loser,status|x,y,Draw", {}, "('status'): 'Draw' is not counted"),
        ("winner,loser|x,y|draw,y", {}, "'draw' is a heading or a result"),
        ("winner,loser|x,y|loser,winner|x,y", {}, "line 3, column 1 ('winner'): 'loser' starts the headings again"),
        ("a,b,winner,weight|x,y,x,0.3", {}, "('weight'): '0.3' is no count of games"),
        ("a,b,winner,count,games|x,y,x,1,2", {}, "'games' means the same as"),
        ("n,a,b,winner|1,x,y,x|2,x,y,y", {}, "'n' may count games or number the lines"),
        ("a,b,score_a,score_b,games|x,y,6,4,10", {}, "('games'): '10' games may each"),
        ("a,b,wins|x,y,6", {}, "'wins' needs the other side's wins"),
        ("a,b,wins,losses,games|x,y,6,3,10", {}, "('games'): '10' is not the sum"),
        ("a,b,wins_a,wins_b,winner|x,y,6,3,x", {}, "'winner' and 'wins_a' both give results"),
        ("agent,t|x,90%|y,50|z,10%", {}, "line 3, column 2 ('t'): '50' has no percent sign"),
        (",a,b,c|a,,90,60%|b,10,,|c,,,", {}, "'90' has no percent sign"),
        ("a,b,score_a,score_b|x,y,60%,40", {}, "'40' has no percent sign"),
        ("agent,Average (%),t,u|x,2,1,3|y,3,4,2", {}, "line 1, column 2: 'Average (%)' seems to sum up"),
        ("Rank,t,u,Model|1,1,3,x|2,4,2,y", {}, "line 1, column 1: 'Rank' seems"),
        ("agent,t|Mean,1.5|x,1|y,2", {}, "line 2, column 1 ('agent'): 'Mean' seems"),
        ("a b score|x y 1", {}, "has one column"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, text, options, message):
    with pytest.raises(ArenaError) as error:
        read(text, **options)
    assert message in str(error.value)


def test_too_many_entrants_are_refused(read, monkeypatch):
    monkeypatch.setattr(cells, "MAX_NAMES", 2)
    with pytest.raises(ArenaError, match="over the limit of 2 entrants"):
        read("a,b,score_a|x,y,1|y,z,1")


def test_what_was_taken_and_left_out_is_said(read, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("arena"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "arena")
    read("a,b,score_a,date|x,y,1,today|y,Y,1,today|x.,x.,1,today")
    assert "are the same: 'x', 'x.'" in caplog.text
    assert all(text in caplog.text for text in ("self-play: line 3", "another case: 'Y'", "1 game ", "not from 'date'"))


def test_a_frame_is_read_like_its_file():
    text = "name,x,y\nx,0.5,0.7\ny,0.3,\n"
    for frame in (pd.read_csv(io.StringIO(text)), pd.read_csv(io.StringIO(text), index_col=0)):
        table = read_results(frame)
        assert (table.names, table.win_rates[0, 1]) == (("x", "y"), pytest.approx(0.7))
    assert read_results(pd.DataFrame([[0.5, 0.7], [0.3, 0.5]])).names == ("0", "1")
    log = pd.DataFrame({"a": ["x", "x", "NA"], "b": ["y", "y", "007"], "score_a": [1, 0, 0.5]})
    assert games(read_results(log[1:])) == [("x", "y", 0), ("NA", "007", 0.5)]
    with pytest.raises(ArenaError, match=r"The frame, row 2, column 3 \('score_a'\)"):
        read_results(log.assign(score_a=[1, None, 0]))
