"""An animated GIF that is written a frame at a time, each holding only the pixels that changed."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

Pixels: TypeAlias = NDArray[np.uint8]  # [height, width, 3]

MAGIC = b"GIF89a"
_COLOURS = 63
_UNCHANGED = _COLOURS  # the transparent index
_KEEP = 1  # the disposal that leaves a frame under the next


def write_gif(file: BinaryIO, frames: Iterable[tuple[Pixels, int]], samples: Sequence[Pixels]) -> None:
    """Frames come with their milliseconds, a multiple of 10. All share one palette, chosen from `samples`."""
    palette = _palette(samples)
    known = np.zeros(2**24, np.uint8)  # by packed colour: its index plus 1, once it has been looked for
    height, width, _ = samples[0].shape
    shown, previous = np.full((height, width), _UNCHANGED, np.uint8), None
    screen = Image.new("P", (width, height))
    screen.putpalette(np.vstack([palette, palette[:1]]).astype(np.uint8).tobytes())
    file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0, "optimize": False})[0])
    for pixels, milliseconds in frames:
        places = np.arange(shown.size) if previous is None else np.flatnonzero(pixels != previous) // 3
        colours = _packed(pixels.reshape(-1, 3)[places])
        new = np.unique(colours[known[colours] == 0])
        known[new] = 1 + _distances(_unpacked(new)[:, None], palette).argmin(axis=1)
        indices = known[colours] - 1
        changed = indices != shown.flat[places]
        shown.flat[places], previous = indices, pixels
        rows, columns = np.divmod(places[changed], width)
        patch, corner = _patch(rows, columns, indices[changed])
        options = {"duration": milliseconds, "transparency": _UNCHANGED, "disposal": _KEEP}
        file.writelines(GifImagePlugin.getdata(Image.fromarray(patch), corner, **options))
    file.write(b";")


def _patch(
    rows: NDArray[np.intp], columns: NDArray[np.intp], indices: NDArray[np.uint8]
) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """The smallest box around these pixels, and its left and top."""
    if not len(rows):
        return np.full((1, 1), _UNCHANGED, np.uint8), (0, 0)
    top, left = int(rows.min()), int(columns.min())
    patch = np.full((rows.max() - top + 1, columns.max() - left + 1), _UNCHANGED, np.uint8)
    patch[rows - top, columns - left] = indices
    return patch, (left, top)


def _palette(samples: Sequence[Pixels]) -> NDArray[np.int32]:
    """Colours that occur, each the one most missed so far. Averaged ones would tint the flat areas."""
    packed, counts = np.unique(np.concatenate([_packed(each).ravel() for each in samples]), return_counts=True)
    colours, weights = _unpacked(packed), np.sqrt(counts)
    palette, misses = [], np.full(len(colours), 3 * 255**2)
    for _ in range(_COLOURS):
        palette.append(colours[np.argmax(weights * np.sqrt(misses))])
        misses = np.minimum(misses, _distances(colours, palette[-1]))
    return np.array(palette)


def _distances(these: NDArray[np.int32], those: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.asarray(np.square(these - those).sum(axis=-1))


def _packed(pixels: Pixels) -> NDArray[np.int32]:
    wide = pixels.astype(np.int32)
    return np.asarray(wide[..., 0] << 16 | wide[..., 1] << 8 | wide[..., 2])


def _unpacked(colours: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.stack([colours >> 16, colours >> 8 & 255, colours & 255], axis=1)
