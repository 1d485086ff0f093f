import os
import subprocess
import sys

HELPER = "from arena.physics.compiler import inline\n@inline\ndef answer():\n    return {}\n"
KERNEL = """
import subprocess, sys
from arena.physics.compiler import kernel
from helper import answer
@kernel
def ask():
    return answer()
if sys.argv[1:]:
    for worker in [subprocess.Popen([sys.executable, "-B", __file__]) for _ in range(3)]:
        worker.wait()
else:
    sys.stdout.write(f"{ask()} {sum(ask.stats.cache_hits.values())}\\n")
"""


def run(folder, answer, cache, *arguments):
    (folder / "helper.py").write_text(HELPER.format(answer))
    (folder / "main.py").write_text(KERNEL)
    environment = os.environ | {"ARENA_CACHE": str(cache)}
    return subprocess.check_output(
        [sys.executable, "-B", folder / "main.py", *arguments], env=environment, text=True
    ).split()


def test_a_kernel_is_cached_until_a_helper_in_another_file_changes(tmp_path):
    assert run(tmp_path, 1, tmp_path / "cache") == ["1", "0"]
    assert run(tmp_path, 1, tmp_path / "cache") == ["1", "1"]
    assert run(tmp_path, 2, tmp_path / "cache") == ["2", "0"]


def test_workers_that_start_together_compile_once_even_where_no_cache_can_be_written(tmp_path, monkeypatch, capfd):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert sorted(run(tmp_path, 7, tmp_path / "file" / "cache", "parent")) == ["0", "1", "1", "7", "7", "7"]
    assert capfd.readouterr().err.count("Compiling for this machine") == 1
    assert not list(tmp_path.rglob("*.nbi"))
