"""An agent's version: a hash of the files that make it what it is."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

_WEIGHTS = re.compile(rb"""["']([\w ./\\:-]+\.(?:ckpt|npy|npz|onnx|pkl|pt|pt2|pth|safetensors|zip))["']""")


def version_of(modules: Iterable[ModuleType]) -> str:
    """Covers the modules' sources, and each weights file that a string in them names, from their folder or this one.

    It goes by content alone, so the same agent in another place, or with other line endings, is the same version.
    """
    hashes = set()
    for source in {Path(file) for module in modules if (file := getattr(module, "__file__", None))}:
        text = source.read_bytes()
        hashes.add(hashlib.sha256(text.replace(b"\r\n", b"\n")).digest())
        for name in _WEIGHTS.findall(text):
            places = (folder / name.decode() for folder in (source.parent, Path.cwd()))
            for path in filter(Path.is_file, places):
                with path.open("rb") as weights:
                    hashes.add(hashlib.file_digest(weights, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(hashes))).hexdigest()[:10]
