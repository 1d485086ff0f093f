"""Text in any script, in the best font that this machine has for it."""

import logging
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageFont

_log = logging.getLogger(__name__)


def fitted(text: str, size: int, width: float, *, bold: bool = False) -> tuple[str, ImageFont.FreeTypeFont]:
    """The text and its font. Beyond `width` pixels it loses its middle, since names tend to differ at their ends."""
    face, shown = font(size, bold=bold, text=text), text
    for kept in range(len(text) - 1, -1, -1):
        if face.getlength(shown) <= width:
            break
        shown = f"{text[: (kept + 1) // 2]}…{text[len(text) - kept // 2 :]}"
    return shown, face


def font(size: int, *, bold: bool = False, text: str = "") -> ImageFont.FreeTypeFont:
    usual = _bundled("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return _load(usual if text.isascii() else _covering(usual, frozenset(text)), size)


@cache
def _load(file: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)


@cache
def _bundled(name: str) -> str:
    """One of matplotlib's fonts, found without the time that it takes to import."""
    package = find_spec("matplotlib")
    assert package is not None
    return str(Path(str(package.origin)).with_name("mpl-data") / "fonts" / "ttf" / name)


@cache
def _covering(usual: str, characters: frozenset[str]) -> str:
    """The first font that has all of the characters, or else the one that has most."""
    from matplotlib.font_manager import fontManager
    from matplotlib.ft2font import FT2Font

    # Last Resort has a placeholder for every character.
    installed = sorted({each.fname for each in fontManager.ttflist if "Last Resort" not in each.name})
    wanted, missing = [ord(each) for each in characters if each.isprintable()], {}
    for file in (usual, *installed):
        try:
            face = FT2Font(file)
        except (OSError, RuntimeError):  # removed or damaged since matplotlib listed it
            continue
        missing[file] = [code for code in wanted if not face.get_char_index(code)]
        if not missing[file]:
            return file
    best = min(missing, key=lambda file: len(missing[file]))
    _warn_once(" ".join(map(chr, sorted(missing[best]))))
    return best


@cache
def _warn_once(lost: str) -> None:
    _log.warning("Boxes stand in for %s. Install a font that has all of this name's characters.", lost)
