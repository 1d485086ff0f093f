"""A small drawing of a scene, for training videos, GIFs and the docs."""

import copy
from collections.abc import Sequence
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

Colour: TypeAlias = tuple[int, int, int]

SEAT_COLOURS = ((0, 114, 178), (213, 94, 0))  # told apart with any colour vision
PAPER, FLOOR, FAINT, INK = (255, 255, 255), (238, 240, 243), (175, 181, 190), (45, 50, 58)

_FINER = 2  # drawn this much larger and then reduced, to smooth the edges
_MARGIN = 0.05  # of the picture, on each side
_LEAST_DRONE = 7  # pixels from its centre to a rotor, so that it shows on a large track
_ARMS = np.array([(1, 1, 0), (-1, -1, 0), (1, -1, 0), (-1, 1, 0)]) / np.sqrt(2)


class Canvas:
    """A view without perspective, scaled to take in every point of `extent`, [points, 3]. Later marks cover earlier.

    At an azimuth of 0°, x runs to the right. An elevation of 90° looks straight down. Widths are in pixels.
    """

    def __init__(self, extent: ArrayLike, azimuth: float, elevation: float, size: tuple[int, int] = (640, 360)) -> None:
        turn, tilt = np.radians([azimuth, elevation])
        right, away = np.array([np.cos(turn), np.sin(turn), 0]), np.array([-np.sin(turn), np.cos(turn), 0])
        down = -np.sin(tilt) * away - (0, 0, np.cos(tilt))
        axes, pixels = np.stack([right, down], axis=1), _FINER * np.array(size)
        flat = np.reshape(extent, (-1, 3)) @ axes
        self._scale = ((1 - 2 * _MARGIN) * pixels / np.maximum(np.ptp(flat, axis=0), 1e-6)).min()
        self._axes = self._scale * axes
        self._origin = (pixels - self._scale * (flat.min(axis=0) + flat.max(axis=0))) / 2
        self._image = Image.new("RGB", (_FINER * size[0], _FINER * size[1]), PAPER)
        self._pen = ImageDraw.Draw(self._image)

    def copy(self) -> Self:
        """To draw what moves over a backdrop that is drawn once."""
        other = copy.copy(self)
        other._image = self._image.copy()
        other._pen = ImageDraw.Draw(other._image)
        return other

    def line(self, points: ArrayLike, colour: Colour, width: float = 1) -> None:
        self._pen.line(self._project(points), colour, round(_FINER * width))

    def polygon(self, points: ArrayLike, fill: Colour | None, outline: Colour | None = None, width: float = 1) -> None:
        self._pen.polygon(self._project(points), fill, outline, round(_FINER * width))

    def disc(self, centre: ArrayLike, radius: float, fill: Colour | None, outline: Colour | None = None) -> None:
        """A sphere of this radius in the scene's units, and never too small to see."""
        (x, y), reach = self._project(centre), max(1.5 * _FINER, self._scale * radius)
        self._pen.ellipse((x - reach, y - reach, x + reach, y + reach), fill, outline, _FINER)

    def drone(self, position: NDArray[np.float32], attitude: Sequence[float], radius: float, colour: Colour) -> None:
        """Four arms and their rotors. `attitude` is a quaternion (w, x, y, z)."""
        (w, x, y, z), radius = map(float, attitude), max(radius, _FINER * _LEAST_DRONE / self._scale)
        cross = np.array([(0, z, -y), (-z, 0, x), (y, -x, 0)])  # a row times this is (x, y, z) × the row
        twist = 2 * _ARMS @ cross
        rotors = position + radius * (_ARMS + w * twist + twist @ cross)
        for pair in (rotors[:2], rotors[2:]):
            self.line(pair, colour, 2)
        for rotor in rotors:
            self.disc(rotor, radius / 4, colour)

    def label(self, point: ArrayLike, text: str, colour: Colour = INK) -> None:
        """Centred just above the point."""
        x, y = self._project(point)
        self._pen.text((x, y), text, colour, ImageFont.load_default(11 * _FINER), anchor="md")

    def pixels(self) -> NDArray[np.uint8]:
        """[height, width, 3]"""
        return np.array(self._image.reduce(_FINER))

    def _project(self, points: ArrayLike) -> list[float]:
        flat: list[float] = (np.reshape(points, (-1, 3)) @ self._axes + self._origin).ravel().tolist()
        return flat


def paler(colour: Colour, strength: float = 0.5) -> Colour:
    """For a trail, a shadow or a team's ground."""
    red, green, blue = (int(255 + strength * (part - 255)) for part in colour)
    return red, green, blue
