"""Flat-coloured convex polygons, drawn through a pinhole. A pixel takes the colour of what covers its centre."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, subroutine
from arena.physics.vector import HALF, ZERO, Vec3, clip, f32, greater, lesser

NEAR = f32(0.05)  # m: nothing closer is drawn


class Film(NamedTuple):
    """One picture being drawn. Points are in the camera's axes: x right, y down and z forward."""

    rows: NDArray[np.uint8]  # [height, 3 * width]
    inks: NDArray[np.uint8]  # [colours, 3 * width]: a whole row of each, so that a span is one copy
    edges: NDArray[np.float32]  # [2, height]: room for where a polygon begins and ends in each row


@inline
def paint(film: Film, row: int, left: f32, right: f32, ink: int) -> None:
    """The pixels of this row whose centres are from `left` up to `right`."""
    width = f32(film.rows.shape[1] // 3)
    begin, end = 3 * _pixel(left, width), 3 * _pixel(right, width)
    target, source = film.rows[row, begin:end], film.inks[ink, begin:end]
    for index in range(len(target)):
        target[index] = source[index]


@subroutine
def fill(film: Film, corners: tuple[Vec3, Vec3, Vec3, Vec3], ink: int) -> None:
    """A flat, convex quadrilateral, cut off where it comes nearer than NEAR."""
    top, bottom = len(film.rows), 0
    leaving = entering = corners[0]
    cut = False
    for index in range(4):
        a, b = corners[index], corners[(index + 1) % 4]
        if a.z < NEAR and b.z < NEAR:
            continue
        if a.z < NEAR:
            a = entering = _at_near(b, a)
        elif b.z < NEAR:
            b = leaving = _at_near(a, b)
            cut = True
        top, bottom = _trace_edge(film, a, b, top, bottom)
    if cut:
        top, bottom = _trace_edge(film, leaving, entering, top, bottom)
    for row in range(top, bottom):
        paint(film, row, film.edges[0, row], film.edges[1, row], ink)
        film.edges[0, row], film.edges[1, row] = np.inf, -np.inf


@inline
def _trace_edge(film: Film, a: Vec3, b: Vec3, top: int, bottom: int) -> tuple[int, int]:
    """Widen each row's span to this edge, and return the range of rows so far."""
    height, focus = f32(len(film.rows)), f32(film.rows.shape[1] // 3) * HALF  # 90° across
    ax, ay = focus + focus * a.x / a.z, HALF * height + focus * a.y / a.z
    bx, by = focus + focus * b.x / b.z, HALF * height + focus * b.y / b.z
    if by < ay:  # always downward, so that two polygons which share an edge leave no gap
        ax, ay, bx, by = bx, by, ax, ay
    first, last = _pixel(ay, height), _pixel(by, height)
    if first == last:
        return top, bottom
    slope, lefts, rights = (bx - ax) / (by - ay), film.edges[0, first:last], film.edges[1, first:last]
    for index in range(len(lefts)):
        x = ax + slope * (f32(np.int32(first + index)) + HALF - ay)
        lefts[index], rights[index] = lesser(lefts[index], x), greater(rights[index], x)
    return min(top, first), max(bottom, last)


@inline
def _at_near(front: Vec3, behind: Vec3) -> Vec3:
    x, y, _ = front + ((front.z - NEAR) / (front.z - behind.z)) * (behind - front)
    return Vec3(x, y, NEAR)


@inline
def _pixel(position: f32, limit: f32) -> int:
    """The first pixel whose centre is at or beyond `position`, from 0 to `limit`."""
    within = clip(position, ZERO, limit) if position == position else ZERO
    return int(np.ceil(within - HALF))
