"""The forms that a report takes."""

import csv
import io
import json
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from arena.errors import ArenaError
from arena.evaluation.files import rate, read_results
from arena.report.derive import standings_of
from arena.report.destination import FOLDER_FILES, check_destination
from arena.report.frames import HeldOutReport, Report, TaskReport
from arena.report.results import TaskScores, WinRateTable
from arena.report.standings import Standings
from arena.report.tasks import task_standings
from arena.report.view import shortened

NAMES = ["=1+1", "$x_$ & <b>", "[red]NA", "entrant"]


@pytest.fixture(scope="module")
def report():
    """A cycle of three, and a fourth who has met one of them."""
    wins = {(0, 1): 9, (1, 2): 8, (2, 0): 7, (0, 3): 10}
    lines = [(NAMES[a], NAMES[b], int(game < won)) for (a, b), won in wins.items() for game in range(10)]
    return Report(standings_of(read_results(pd.DataFrame(lines, columns=["white", "black", "result"])), draws=20))


@pytest.fixture(scope="module")
def tasks():
    agents, tracks = ("=slow", "quick"), ("oval", "+knot", "same")
    standings = task_standings(TaskScores("Tracks", agents, tracks, np.array([[1, 5, 3], [2, 6, 3.0]])))
    figures = {"lap_time": [12.25, np.nan, 3, 9.5, np.nan, 3], "jerk": 1.0}
    return TaskReport(standings, pd.DataFrame(figures, pd.MultiIndex.from_product([agents, tracks])), ["lap_time"])


@pytest.fixture(scope="module")
def held_out():
    figures = {"nash_win_rate": [0.4, 0.6], "nash_win_rate_low": [0.3, 0.5], "nash_win_rate_high": [0.5, 0.7]}
    frame = pd.DataFrame(figures | {"games": [40, 50]}, ["old", "=new"])
    return HeldOutReport(frame, pd.Series({"idle": 0.0, "pro": 1.0}), pd.DataFrame({"pro": [0.4, 0.6]}, frame.index))


def ladder(size):
    names = tuple(f"runs/ppo_selfplay_lr3e-4_seed{each % 3}/ckpt_{each:09}.pt" for each in range(size))
    strengths = np.linspace(1, -1, size)
    rates = 1 / (1 + np.exp(strengths - strengths[:, None]))
    return Report(standings_of(WinRateTable("Ladder", names, rates, games=50), draws=2))


def screen(report, width):
    text = io.StringIO()
    Console(file=text, width=width).print(report)
    return text.getvalue()


def test_the_frames_are_indexed_by_name(report):
    assert report.ranking["rank"].tolist() == [1, 2, 3, pd.NA]
    assert (report.win_rates.loc[NAMES[0], NAMES[1]], report.games.loc[NAMES[0], NAMES[1]]) == (0.9, 10)
    assert np.isnan(report.win_rates.loc[NAMES[1], NAMES[3]])
    [cycle] = report.cycles.itertuples()
    assert report.win_rates.loc[cycle.c, cycle.a] == cycle.c_against_a > 0.5


def test_versions_of_one_name_are_told_apart(report):
    rows = tuple(replace(row, entrant="x", version=f"v{place}") for place, row in enumerate(report.standings.rows))
    assert list(Report(replace(report.standings, rows=rows)).win_rates) == ["x v0", "x v1", "x v2", "x v3"]


def test_the_terminal_shows_every_part_and_takes_names_as_text(report):
    text = screen(report, 120)
    parts = "interval", "support", "(provisional)", "not played", "Logit", "Sides:", "Exploitability", "Strongest cycle"
    assert [each for each in (*parts, *NAMES) if each not in text] == []


def test_columns_that_the_data_cannot_give_are_left_out():
    text = repr(rate(pd.DataFrame([[0.5, 0.7], [0.3, 0.5]])))
    assert "Nash-avg." in text
    assert [each for each in ("interval", "OpenSkill", "Games", "Forfeits", "side", "Group") if each in text] == []


def test_separate_groups_and_a_failed_check_are_pointed_out():
    standings = standings_of(read_results(pd.DataFrame({"winner": ["a", "c"], "loser": ["b", "d"]})), draws=0)
    text = screen(Report(replace(standings, certified=False)), 120)
    assert all(each in text for each in ("Group", "not comparable", "failed its check"))


@pytest.mark.parametrize("size", [2, 200])
def test_every_entrant_takes_one_line_of_the_ranking_and_no_figure_is_cut(size):
    report = ladder(size)
    for width in (80, 120) if size < 10 else (80,):
        lines = screen(report, width).splitlines()
        ranking = [line.split() for line in lines[5 : 5 + size]]
        assert [(row[0], row[1][-12:]) for row in ranking] == [(str(at + 1), f"{at:09}.pt") for at in range(size)]
        assert not any(word.endswith("…") for line in lines for word in line.split())


@given(st.sets(st.text("ab/", min_size=1, max_size=30), max_size=8), st.integers(8, 20))
def test_shortened_names_stay_different(names, width):
    short = shortened(sorted(names), width)
    assert len(set(short)) == len(names)
    assert short == sorted(names) or max(map(len, short)) <= width


def test_a_league_without_entrants_prints_but_cannot_be_drawn():
    empty = Report(Standings("New", 0, (), np.empty((0, 0)), np.empty((0, 0), int)))
    assert ("0 entrants" in repr(empty), empty.to_json(), len(empty.ranking)) == (True, "[]", 0)
    with pytest.raises(ArenaError, match="nothing to draw"):
        empty.heatmap()


def test_html_and_latex_take_names_as_text(report):
    assert "$x_$ &amp; &lt;b&gt;" in report._repr_html_()
    assert "<b></" not in report._repr_html_()
    assert r"\$x\_\$ \& \textless{}b\textgreater{}" in report.to_latex()
    assert ("{tabular}" in report.to_latex(), "{longtable}" in ladder(41).to_latex()) == (True, True)


def test_a_folder_gets_everything_and_reads_back(report, tmp_path):
    folder, font_type = tmp_path / "new" / "report", mpl.rcParams["pdf.fonttype"]
    assert sorted(report.save(folder)) == sorted(folder.iterdir())
    pd.testing.assert_frame_equal(pd.read_parquet(folder / "ranking.parquet"), report.ranking.reset_index(drop=True))
    full = json.loads((folder / "report.json").read_text(), parse_constant=pytest.fail)
    assert (full["ranking"], full["cyclic_share"]) == (json.loads(report.to_json()), report.cyclic_share)
    for name in ("ranking", "win_rates", "games", "cycles"):
        cells = {cell for row in csv.reader((folder / f"{name}.csv").read_text().splitlines()) for cell in row}
        assert cells & {"=1+1", "'=1+1"} == {"'=1+1"}
    pd.testing.assert_frame_equal(rate(folder / "win_rates.csv").win_rates, report.win_rates, check_like=True)
    for name in ("heatmap", "intervals"):
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        pdf = (folder / f"{name}.pdf").read_bytes()
        assert (b"/FontFile2" in pdf, b"/Type3" in pdf) == (True, False)
    assert mpl.rcParams["pdf.fonttype"] == font_type


def test_the_heatmap_is_centred_on_even_and_marks_what_was_not_played(report):
    figure = report.heatmap()
    mesh, unplayed = figure.axes[0].collections
    assert (mesh.norm(0.5), len(unplayed.get_paths())) == (0.5, 4)
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == list(report.win_rates)
    assert figure.canvas.manager is None  # pyplot knows nothing of it


def test_a_large_field_still_fits_a_page_and_its_top_can_be_drawn_by_name():
    report = ladder(100)
    assert max(*report.heatmap().get_size_inches(), *report.interval_plot().get_size_inches()) < 7.5
    assert len(report.interval_plot(top=10).axes[0].get_yticklabels()) == 10


def test_a_task_report_prints_its_headline_metrics_and_saves_them_all(tasks):
    text = repr(tasks)
    assert all(each in text for each in ("Nash", "On oval", "12.25", "scores the same: same"))
    assert ("jerk" in text, "On +knot" in text) == (False, False)
    assert (tasks.ranking["entrant"].tolist(), tasks.scores.loc["quick", "oval"]) == (["quick", "=slow"], 1)
    assert json.loads(tasks.to_json(full=True))["metrics"]["data"][1] == [None, 1]


def test_a_held_out_report_ranks_its_agents(held_out):
    best = {"rank": 1, "entrant": "=new", "nash_win_rate": 0.6, "nash_win_rate_low": 0.5, "nash_win_rate_high": 0.7}
    assert json.loads(held_out.to_json())[0] == best | {"games": 50}
    assert all(each in repr(held_out) for each in ("[50.0, 70.0]", "not played", "frozen population"))


@pytest.mark.parametrize(("kind", "suffix", "start"), [("tasks", ".PDF", b"%PDF"), ("held_out", ".png", b"\x89PNG")])
def test_the_suffix_picks_the_format(request, tmp_path, kind, suffix, start):
    [file] = request.getfixturevalue(kind).save(tmp_path / f"report{suffix}")
    assert file.read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("out.xlsx", "one of .csv"),
        ("file/out.csv", "is not a folder"),
        ("file", "is not a folder"),
        ("x" * 300, "long"),
    ],
)
def test_a_bad_destination_is_refused_before_there_is_a_report(tmp_path, path, message):
    (tmp_path / "file").touch()
    with pytest.raises(ArenaError, match=message):
        check_destination(tmp_path / path)
    assert [each.name for each in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize("names", [["games.csv"], ["report.json", "ranking.csv"]])
def test_files_that_are_not_a_reports_are_never_replaced(report, tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("mine")
    for attempt in (check_destination, report.save):
        with pytest.raises(ArenaError, match="is not from an earlier report"):
            attempt(tmp_path)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == dict.fromkeys(names, "mine")


def test_an_earlier_report_may_be_replaced(report, tmp_path):
    for name in ("report.json", "ranking.csv", "games.csv"):
        report.save(tmp_path / name)
    check_destination(tmp_path)


def test_every_file_of_a_folder_is_checked_beforehand(report, tasks, held_out):
    assert {name for each in (report, tasks, held_out) for name in each._folder()} == set(FOLDER_FILES)


def test_the_input_is_never_overwritten(tmp_path):
    source, text = tmp_path / "win_rates.csv", ",a,b\na,,0.7\nb,,\n"
    source.write_text(text)
    for destination in (source, tmp_path):
        with pytest.raises(ArenaError, match="would be lost"):
            rate(source).save(destination)
    assert (source.read_text(), list(tmp_path.iterdir())) == (text, [source])
