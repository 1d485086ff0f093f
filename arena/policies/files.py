"""The files that make an agent what it is, found by reading its source."""

import ast
import hashlib
import importlib.util
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from os.path import isdir, isfile  # unlike pathlib, these never raise for a string that is no path
from pathlib import Path

from arena.policies.folder import in_library, places

_DATA_SUFFIXES = {
    *(".bin", ".ckpt", ".h5", ".joblib", ".keras", ".msgpack", ".npy", ".npz", ".onnx", ".pickle", ".pkl"),
    *(".pt", ".pt2", ".pth", ".safetensors", ".zip", ".json", ".toml", ".yaml", ".yml"),
}
_MAX_PATH = 255  # characters; a longer string is prose


class AgentFiles:
    """Sources, all that they import, libraries aside, and the data files that their strings name.

    A string is tried as a path from the source's folder, from `folders`, and from any folder that another string in
    the same source names, which covers `Path(__file__).parent / "models" / "best.pt"`.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self.imported: set[str] = set()  # top-level names, libraries included
        self._folders = folders
        self._sources: set[Path] = set()
        self._data: set[Path] = set()
        self._names: dict[Path, str] = {}  # of data whose place matters

    def add(self, sources: Iterable[Path]) -> None:
        for source in sources:
            if source.suffix == ".py" and source not in self._sources and source.is_file():
                self._sources.add(source)
                with suppress(SyntaxError, ValueError, IndexError):  # running it will say what is wrong
                    self._read(source, list(ast.walk(ast.parse(source.read_bytes()))))

    def add_checkpoint(self, path: Path) -> None:
        """A file, or a folder with all that is in it."""
        inside = [each for each in path.rglob("*") if each.is_file()]
        self._names |= {each: each.relative_to(path).as_posix() for each in inside}
        self.add_data(inside if path.is_dir() else [path])

    def add_data(self, paths: Iterable[Path]) -> None:
        self._data.update(paths)

    @property
    def all(self) -> frozenset[Path]:
        return frozenset(self._sources | self._data)

    def version(self) -> str:
        """By content alone: the same agent in another place, or with other line endings, is the same version."""
        hashes = {hashlib.sha256(source.read_bytes().replace(b"\r\n", b"\n")).digest() for source in self._sources}
        for path in self._data:
            with path.open("rb") as file:
                hashes.add(hashlib.file_digest(file, "sha256").digest() + os.fsencode(self._names.get(path, "")))
        return hashlib.sha256(b"".join(sorted(hashes))).hexdigest()[:10]

    def _read(self, source: Path, nodes: list[ast.AST]) -> None:
        constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
        strings = [text for text in constants if isinstance(text, str) and 0 < len(text) <= _MAX_PATH]
        roots = {source.parent, Path.cwd(), *self._folders}
        named_folders = {root / text for root in roots for text in strings if isdir(root / text)}  # noqa: PTH112
        for root in roots | named_folders:
            # Stable-Baselines3 takes "ppo" for ppo.zip.
            paths = (root / (text + suffix) for text in strings for suffix in ("", ".zip"))
            self._data |= {path for path in paths if path.suffix in _DATA_SUFFIXES and isfile(path)}  # noqa: PTH113
        for level, name in _imports(nodes):
            if not level:
                self.imported.add(name.partition(".")[0])
            for root in [source.parents[level - 1]] if level else [*self._folders, *named_folders, *_own_roots(name)]:
                module = root.joinpath(*name.split("."))
                self.add([module.with_name(f"{module.name}.py"), module / "__init__.py"])


def _own_roots(module: str) -> list[Path]:
    """The folder that a module is imported from, if it is the user's own code: on PYTHONPATH, say, or installed -e."""
    top = module.partition(".")[0]
    with suppress(ImportError, ValueError):
        if top != "arena" and (spec := importlib.util.find_spec(top)):
            return [Path(place).parent for place in places(spec) if not in_library(place)]
    return []


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[int, str]]:
    """Each module that may be imported, after the number of its leading dots."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = [node.module] if node.module else []
            yield from ((node.level, name) for name in package)
            yield from ((node.level, ".".join([*package, alias.name])) for alias in node.names)
