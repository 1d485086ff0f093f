"""A site as static files."""

import shutil
from collections import deque
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.web.documents import HOME, STATIC, Site
from arena.web.sites import open_site

_MANIFEST = ".arena-export"  # lists the files, so that the next export removes only its own


class Export(NamedTuple):
    files: int
    failures: list[str]  # of what could not be read, such as a damaged replay


def export_site(
    path: str | PathLike[str], out: str | PathLike[str], *, replays: int | None = None, reveal: bool = False
) -> Export:
    """Write the site of a league, an evaluation or a replay into a new folder, or over an earlier export.

    With `replays`, only so many of the latest matches can be watched. `reveal` shows what a league withholds.
    """
    folder, manifest = Path(out), Path(out, _MANIFEST)
    if replays is not None and replays < 0:
        raise ArenaError(f"The number of replays cannot be negative, but is {replays}.")
    site = open_site(Path(path), reveal=reveal, frozen=True, replays=replays)
    try:
        if not manifest.is_file() and any(not each.name.startswith(".") for each in folder.glob("*")):
            raise ArenaError(f"{folder} is not empty. Name a new folder, or an earlier export.")
        folder.mkdir(parents=True, exist_ok=True)
        manifest.touch()
        earlier, writer = set(manifest.read_text("utf-8").splitlines()), _Writer(folder, manifest)
        failures = _crawl(site, writer)
        for file in (each for each in STATIC.rglob("*") if each.is_file()):
            writer.write(file.relative_to(STATIC.parent).as_posix(), file)
        for file in (
            each for each in folder.rglob("*") if each.relative_to(folder).as_posix() in earlier - writer.paths
        ):
            file.unlink()
        manifest.write_text("".join(f"{each}\n" for each in sorted(writer.paths)), "utf-8")
    except OSError as error:
        raise ArenaError(f"Cannot write the site to {error.filename or folder}: {error.strerror}.") from None
    return Export(len(writer.paths), failures)


class _Writer:
    def __init__(self, folder: Path, manifest: Path) -> None:
        self.paths: set[str] = set()
        self._folder, self._manifest = folder, manifest

    def write(self, path: str, content: bytes | Path) -> None:
        with self._manifest.open("a", encoding="utf-8") as manifest:  # in case the export is cut short
            print(path, file=manifest)
        self.paths.add(path)
        (file := self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, file)
        else:
            file.write_bytes(content)


def _crawl(site: Site, writer: _Writer) -> list[str]:
    """Everything that can be reached from the front page. Returns what failed."""
    waiting, seen, failures = deque([HOME]), {HOME}, []
    while waiting:
        path = waiting.popleft()
        try:
            document = site.get(path)
            writer.write(path, document.content)
            for name, content in document.siblings():
                writer.write(f"{path.rpartition('/')[0]}/{name}", content)
        except ArenaError as error:
            failures.append(f"{path}: {error}")
            continue
        waiting += (new := dict.fromkeys(each for each in document.links if each not in seen))
        seen.update(new)
    return failures
