import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support.commands import ROOT


@pytest.mark.timeout(420)
def test_a_built_wheel_installed_elsewhere_runs_the_demo(tmp_path):
    def run(*command):
        environment = os.environ | {"PYTHONPATH": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "runs", "*.egg-info", "__pycache__"))
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", source)
    shutil.rmtree(source)

    # The libraries are borrowed by path, which needs no network and leaves the checkout's own .pth file unread.
    venv.create(tmp_path / "env", symlinks=True)
    python, command = tmp_path / "env" / "bin" / "python", tmp_path / "env" / "bin" / "arena"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("dist/*"))
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import arena; print(arena.__file__)").startswith(str(packages))
    assert {path.name for path in packages.iterdir() if path.suffix == ""} == {"arena"}

    output = run(command, "demo", "--out", "demo")
    assert all(text in output for text in ("OpenSkill", "Nash-avg.", "Win rate of row against column", "demo/replays"))
    rows = json.loads(run(command, "standings", "demo", "--json"))
    assert len(rows) >= 5
    assert rows[-1]["entrant"] == "idle"
    assert not any(row["forfeits"] or row["provisional"] for row in rows)
    assert run(command, "replay", "verify", "demo").startswith("Verified")
    run(command, "export", "demo", "site", "--replays", "1")
    for static in (ROOT / "arena" / "web" / "static").rglob("*"):
        assert (tmp_path / "site" / static.relative_to(ROOT / "arena" / "web")).exists()
