"""What a picture shows of the gates: points on the outline of the next one, and where the others lie."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block
from arena.physics.vector import HALF, ZERO, Quat, Vec3, dot, f32, greater, rotate, unrotate, vec3
from arena.scenarios.racing.house.flat import NOTHING, write
from arena.scenarios.racing.lens import COLOURS, DOWN, FORWARD, RIGHT, Ink

Pixels: TypeAlias = NDArray[np.uint8]

_RIGHT, _DOWN, _FORWARD = vec3(*RIGHT), vec3(*DOWN), vec3(*FORWARD)
_NEXT, _OTHER, _RIVAL = (COLOURS[ink][0] for ink in (Ink.NEXT_GATE, Ink.GATE, Ink.RIVAL))  # red tells them apart
_GLANCES = 80  # pixels of a row that are looked at to find the gate
_LINES = 8  # rows, and as many columns, along which its edges are then found
_MOST_EDGES = 2 * 4 * _LINES
_SLIVER = 12  # parts of the picture's width

# Directions are in the world's axes, and a ray reaches 1 m along the camera's axis.
OUTLINE = np.dtype(
    [
        ("count", "i4"),
        ("rays", "f4", (3 * _MOST_EDGES,)),  # to points on the gate's edges
        ("outward", "f4", (3 * _MOST_EDGES,)),  # across each edge, away from the bar
        ("box", "f4", (4,)),  # around the gate, in pixels: left, top, right and bottom
        ("sliver", "i4"),  # it only just reaches into the picture
        ("others", "f4", (3,)),  # the ray to the middle of the other gates' pixels, or zero
    ]
)


class Picture(NamedTuple):
    pixels: Pixels
    position: Vec3
    attitude: Quat


@subroutine
def trace(picture: Picture, outline: Block) -> None:
    height, width, _ = picture.pixels.shape
    stride = max(width // _GLANCES, 1)
    left, top, right, bottom, others, others_x, others_y = width, height, -1, -1, 0, 0, 0
    for y in range(0, height, stride):
        for x in range(0, width, stride):
            red = picture.pixels[np.uintp(y), np.uintp(x), 0]
            if red == _NEXT:
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), y
            elif red == _OTHER:
                others, others_x, others_y = others + 1, others_x + x, others_y + y
    write(outline.others, 0, ray(picture, f32(others_x // others), f32(others_y // others)) if others else NOTHING)
    outline.count = 0
    if right < 0:
        return
    outline.box[0], outline.box[1], outline.box[2], outline.box[3] = left, top, right + 1, bottom + 1
    cut = min(left, top) < stride or right + stride >= width or bottom + stride >= height
    outline.sliver = cut and min(right - left, bottom - top) < width // _SLIVER

    # Short of the picture's border, where a pixel lacks neighbours.
    left, top = min(max(left - stride, 1), width - 2), min(max(top - stride, 1), height - 2)
    right, bottom = min(right + stride, width - 2), min(bottom + stride, height - 2)
    for line in range(1, 2 * _LINES, 2):
        _scan(picture, left, top + (bottom - top) * line // (2 * _LINES), right - left, True, outline)
        _scan(picture, left + (right - left) * line // (2 * _LINES), top, bottom - top, False, outline)


@inline
def focal_length(picture: Picture) -> f32:
    """In pixels."""
    return HALF * f32(picture.pixels.shape[1])


@subroutine
def ray(picture: Picture, x: f32, y: f32) -> Vec3:
    """Through this place, in pixels from the top left corner."""
    focus = focal_length(picture)
    right, down = (x - focus) / focus, (y - HALF * f32(len(picture.pixels))) / focus
    return rotate(picture.attitude, _FORWARD + right * _RIGHT + down * _DOWN)


@subroutine
def locate(picture: Picture, point: Vec3) -> tuple[f32, f32, f32]:
    """Where a point appears, in pixels, and by how many focal lengths that is outside the picture."""
    seen, focus = unrotate(picture.attitude, point - picture.position), focal_length(picture)
    depth, half_height = dot(seen, _FORWARD), HALF * f32(len(picture.pixels))
    right, down = focus * dot(seen, _RIGHT) / depth, focus * dot(seen, _DOWN) / depth
    outside = greater(abs(right) - focus, abs(down) - half_height) / focus
    return focus + right, half_height + down, outside if depth > ZERO and right == right else f32(np.inf)


@subroutine
def shows_nothing(picture: Picture, point: Vec3) -> bool:
    """Whether a point is in view, with only ground or sky there."""
    x, y, outside = locate(picture, point)
    if not outside < f32(-0.001):
        return False
    red = picture.pixels[int(y), int(x), 0]
    return bool(red != _NEXT and red != _OTHER and red != _RIVAL)


@subroutine
def _scan(picture: Picture, x: int, y: int, steps: int, across: bool, outline: Block) -> None:
    """Note where a row or a column enters or leaves the gate, unless the rival hides that edge."""
    pixels, dx, dy = picture.pixels, int(across), int(not across)
    red = pixels[y, x, 0]
    for _ in range(steps):
        x, y, before = x + dx, y + dy, red
        red = pixels[np.uintp(y), np.uintp(x), 0]
        if (red == _NEXT) == (before == _NEXT) or red == _RIVAL or before == _RIVAL or outline.count == _MOST_EDGES:
            continue
        right = down = 0
        for row in range(-1, 2):
            for column in range(-1, 2):
                if pixels[y + row, x + column, 0] != _NEXT:
                    right, down = right + column, down + row
        write(outline.rays, outline.count, ray(picture, f32(x) + HALF * f32(dy), f32(y) + HALF * f32(dx)))
        write(outline.outward, outline.count, rotate(picture.attitude, f32(right) * _RIGHT + f32(down) * _DOWN))
        outline.count += 1
