"""What a pilot may know of its camera."""

from enum import IntEnum
from math import cos, radians, sin

_TILT = radians(20)

# In the body's axes. The focal length is half the image's width, and the principal point is its middle.
RIGHT = (0.0, -1.0, 0.0)
DOWN = (sin(_TILT), 0.0, -cos(_TILT))
FORWARD = (cos(_TILT), 0.0, sin(_TILT))


class Ink(IntEnum):
    SKY = 0
    GROUND = 1
    NEXT_GATE = 2
    GATE = 3
    RIVAL = 4


COLOURS = {
    Ink.SKY: (190, 190, 190),
    Ink.GROUND: (110, 110, 110),
    Ink.NEXT_GATE: (255, 128, 0),
    Ink.GATE: (70, 90, 140),
    Ink.RIVAL: (20, 20, 20),
}
