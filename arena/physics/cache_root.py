"""The folder under which compiled kernels are kept."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    """The user's, or if that cannot be written a temporary one, which processes started from now on share."""
    root = Path(os.environ.get("ARENA_CACHE") or platformdirs.user_cache_dir("drone-arena"))
    try:
        (root / "kernels").mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root / "kernels").close()
    except OSError:
        root = Path(tempfile.mkdtemp(prefix="arena-"))
        os.environ["ARENA_CACHE"] = str(root)
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root
