import json
import logging
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from arena.cli import make_app
from tests.support.commands import ROOT

DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"the public payoff tables are not in {DATA}")


@pytest.fixture
def arena_rate(monkeypatch):
    """Runs the command in this process, and afterwards undoes what it does to the logger."""
    for setting in ("handlers", "propagate", "level"):
        monkeypatch.setattr(logging.getLogger("arena"), setting, getattr(logging.getLogger("arena"), setting))
    return lambda *arguments: CliRunner().invoke(make_app(), ["rate", *map(str, arguments)])


def column(rows, names, key):
    by_name = {row["entrant"]: row[key] for row in rows}
    return pytest.approx([by_name[name] for name in names], abs=1e-7, rel=0)


@needs_data
@pytest.mark.parametrize("name", ["soccer10", "rrps43"])
def test_the_public_tables_of_win_rates_come_out(arena_rate, name):
    expected = json.loads((DATA / f"{name}.json").read_text())
    rows, names = json.loads(arena_rate(DATA / f"{name}.csv", "--json").stdout), expected["names"]
    assert expected["win_rate"]["maxent_nash"] == column(rows, names, "nash_weight")
    assert expected["win_rate"]["nash_average"] == column(rows, names, "nash_win_rate")
    if "logit" in expected:
        assert expected["logit"]["maxent_nash"] == column(rows, names, "logit_nash_weight")
        assert expected["logit"]["nash_average"] == column(rows, names, "logit_nash_average")


@needs_data
def test_the_public_table_of_tasks_comes_out(arena_rate, tmp_path):
    expected = json.loads((DATA / "atari-rainbow.json").read_text())
    rows = json.loads(arena_rate(DATA / "atari-rainbow.csv", "--json", "--save", tmp_path / "all.json").stdout)
    assert expected["agent_nash"] == column(rows, expected["agents"], "nash_weight")
    assert expected["agent_nash_average"] == column(rows, expected["agents"], "nash_skill")
    tasks = json.loads((tmp_path / "all.json").read_text())["tasks"]
    assert tasks["index"] == expected["tasks"]
    assert [weight for weight, _ in tasks["data"]] == pytest.approx(expected["task_nash"], abs=1e-7, rel=0)


def test_results_go_to_standard_output_and_what_was_taken_to_standard_error(arena_rate, tmp_path):
    (tmp_path / "times.csv").write_text("agent,lap\n=1+1,9.5\n007,12\n")
    saves = "--save", tmp_path / "a.csv", "--save", tmp_path / "b.tex"
    run = arena_rate(tmp_path / "times.csv", "--lower-is-better", "lap", "--csv", *saves)
    assert [line.split(",")[1] for line in run.stdout.splitlines()] == ["entrant", "'=1+1", "007"]
    assert "Lower is better on 'lap'" in run.stderr
    assert ((tmp_path / "a.csv").read_text(), (tmp_path / "b.tex").exists()) == (run.stdout, True)


@pytest.mark.parametrize(("options", "message"), [("--json --csv", "Choose one"), ("--save out.doc", "Cannot save")])
def test_bad_output_options_are_refused_before_the_file_is_read(arena_rate, options, message):
    assert message in str(arena_rate("absent.csv", *options.split()).exception)


def test_the_help_loads_no_numpy_and_a_printed_report_neither_pandas_nor_matplotlib():
    code = """
import sys
import arena.cli
assert "numpy" not in sys.modules
import arena.league.standings, arena.report.frames
assert not {"pandas", "matplotlib"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
