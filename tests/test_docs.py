"""Every `python`, `sh` and `toml` block of the docs runs, in the order of its page. A `console` block does not."""

import os
import re
import subprocess
import sys
import sysconfig

import pytest

from arena.outcome import FORFEITS
from arena.scenarios import BUILT_IN, load_scenario
from tests.support.commands import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["sh", "-ec"]}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, tmp_path):
    text = page.read_text()
    for name in ("agents", "examples", "leagues"):
        (tmp_path / name).symlink_to(ROOT / name)
    environment = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        assert language in {*RUNNERS, "toml", "console", "text"}
        if language == "toml":
            (tmp_path / "league.toml").write_text(code)
        elif language in RUNNERS:
            run = subprocess.run(
                [*RUNNERS[language], code], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert run.returncode == 0, run.stderr
            assert "Traceback" not in run.stderr
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", text):
        assert (page.parent / path).exists()
        assert not anchor or anchor in anchors(page.parent / path if path else page)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_sports_page_says_what_its_scenario_says(name):
    scenario, text = load_scenario(name), (ROOT / "docs" / f"{name}.md").read_text()
    for key, meaning in (scenario.rulings | scenario.metrics | scenario.reward_terms).items():
        assert f"| `{key}` | {meaning} |" in text
    fields = [
        rf"\| `{each.name}` \|[^|]*\| {each.unit} \| {re.escape(each.description)} \|" for each in scenario.spec.fields
    ]
    assert re.search("\n".join(fields), text)
    assert all(f"`{key}`" in text for key in (*scenario.events, *type(scenario).model_fields))


def test_every_forfeit_is_explained():
    assert all(f"| `{forfeit}` |" in (ROOT / "docs" / "agents.md").read_text() for forfeit in FORFEITS)
