"""Small images as PNG files. Pillow takes three times as long, choosing filters that do nothing for flat colours."""

import struct

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB = 0, 2


def to_png(image: NDArray[np.uint8]) -> bytes:
    """Any shape but [height, width, 3] is stored as grey, [first axis, all the others]."""
    height, is_rgb = len(image), image.shape[2:] == (3,)
    lines = np.zeros((height, 1 + image[0].size), np.uint8)  # each begins with its filter, which is none
    lines[:, 1:] = image.reshape(height, -1)
    width, kind = (image.shape[1], _RGB) if is_rgb else (image[0].size, _GREY)
    header = struct.pack(">IIBBBBB", width, height, 8, kind, 0, 0, 0)
    return _SIGNATURE + _chunk(b"IHDR" + header) + _chunk(b"IDAT" + zlib_ng.compress(lines.data)) + _chunk(b"IEND")


def _chunk(named: bytes) -> bytes:
    return struct.pack(">I", len(named) - 4) + named + struct.pack(">I", zlib_ng.crc32(named))
