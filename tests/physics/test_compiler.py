import os
import subprocess
import sys

HELPER = "from arena.physics.compiler import inline\n@inline\ndef answer():\n    return {}\n"
KERNEL = """
from arena.physics.compiler import kernel
from helper import answer
@kernel
def ask():
    return answer()
print(ask(), sum(ask.stats.cache_hits.values()))
"""


def run(folder, answer, cache):
    (folder / "helper.py").write_text(HELPER.format(answer))
    (folder / "main.py").write_text(KERNEL)
    environment = os.environ | {"ARENA_CACHE": str(cache)}
    return subprocess.check_output([sys.executable, "-B", folder / "main.py"], env=environment, text=True).split()


def test_a_kernel_is_cached_until_a_helper_in_another_file_changes(tmp_path):
    assert run(tmp_path, 1, tmp_path / "cache") == ["1", "0"]
    assert run(tmp_path, 1, tmp_path / "cache") == ["1", "1"]
    assert run(tmp_path, 2, tmp_path / "cache") == ["2", "0"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path, 1, tmp_path / "file" / "cache") == ["1", "0"]
    assert not list(tmp_path.rglob("*.nbi"))
