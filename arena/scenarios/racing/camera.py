"""The forward camera: a pinhole, 90° across and tilted 20° up, that sees the ground, the gates and the rival."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel, subroutine
from arena.physics.lanes import LANES, get3, get4
from arena.physics.vector import HALF, ONE, ZERO, Quat, Vec3, dot, f32, greater, rotate, vec3
from arena.scenarios.kernels import Packed
from arena.scenarios.racing.lens import COLOURS, DOWN, FORWARD, RIGHT, Ink
from arena.scenarios.racing.measures import BAR_WIDTH, FRAME_HALF_DEPTH
from arena.scenarios.racing.raster import Film, fill, paint
from arena.scenarios.racing.state import RACING, Blocks, Pose, Race, block_of, frame_is_old, true_pose

_RIGHT, _DOWN, _FORWARD = vec3(*RIGHT), vec3(*DOWN), vec3(*FORWARD)
_RIVAL_HALF_SIZE = vec3(0.14, 0.14, 0.05)  # m
_X, _Y, _Z = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)


class Camera:
    def __init__(self, width: int, most_gates: int) -> None:
        self._inks = np.tile(np.array([COLOURS[ink] for ink in Ink], np.uint8), width)
        self._edges = np.array([[np.inf], [-np.inf]], f32).repeat(width * 9 // 16, axis=1)
        self._order, self._distances = np.empty(most_gates + 1, np.intp), np.empty(most_gates + 1, f32)

    def shoot(self, blocks: Blocks, seat: int, setups: Packed, out: NDArray[np.uint8]) -> None:
        """Fill `out`, [games, height, width, 3]."""
        rows = out.reshape(*out.shape[:2], self._inks.shape[1])
        _shoot(blocks, seat, setups, self._inks, self._edges, self._order, self._distances, rows)


class _Eye(NamedTuple):
    """The camera's place and axes in the world."""

    position: Vec3
    right: Vec3
    down: Vec3
    forward: Vec3


@kernel
def _shoot(
    blocks: Blocks,
    seat: int,
    setups: Packed,
    inks: NDArray[np.uint8],
    edges: NDArray[np.float32],
    order: NDArray[np.intp],
    distances: NDArray[np.float32],
    out: NDArray[np.uint8],
) -> None:
    setup = setups[0]
    for row in range(len(out)):
        race, lane, film = block_of(blocks, row // LANES), row % LANES, Film(out[row], inks, edges)
        position, attitude, next_gate = _at_shutter(race, seat, lane)
        eye = _Eye(position, rotate(attitude, _RIGHT), rotate(attitude, _DOWN), rotate(attitude, _FORWARD))
        _draw_horizon(film, eye)

        gates, shown = race.heat.gate_count[lane], 0
        rival, rival_attitude, _ = _at_shutter(race, 1 - seat, lane)
        other = race.runs[1 - seat]
        was_racing = bool(other.raced[lane]) if frame_is_old(race.heat, lane) else other.stop[lane] == RACING
        rival_is_there = setup.contact and was_racing
        for thing in range(gates + rival_is_there - 1, -1, -1):  # the last are mostly the farthest
            centre = _seen(eye, (rival if thing == gates else get3(race.gates[thing].position, lane)) - position)
            if _may_show(centre, f32(1.5) * (setup.half_opening + BAR_WIDTH)):
                _insert(order, distances, shown, thing, dot(centre, centre))
                shown += 1
        for thing in order[:shown]:
            if thing == gates:
                _draw_rival(film, eye, rival, rival_attitude)
            else:
                ink = Ink.NEXT_GATE.value if thing == next_gate else Ink.GATE.value
                _draw_gate(film, eye, true_pose(race.gates[thing], lane), setup.half_opening, ink)


@inline
def _at_shutter(race: Race, seat: int, lane: int) -> tuple[Vec3, Quat, int]:
    """A drone's position, attitude and next gate when the picture was taken."""
    run, drone = race.runs[seat], race.drones[seat]
    if frame_is_old(race.heat, lane):
        return get3(run.shutter_position, lane), get4(run.shutter_attitude, lane), run.shutter_gate[lane]
    return get3(drone.position, lane), get4(drone.attitude, lane), run.next_gate[lane]


@inline
def _seen(eye: _Eye, v: Vec3) -> Vec3:
    return Vec3(dot(eye.right, v), dot(eye.down, v), dot(eye.forward, v))


@inline
def _may_show(centre: Vec3, radius: f32) -> bool:
    """Whether a sphere reaches into a square pyramid as wide as the view."""
    return bool(greater(abs(centre.x), abs(centre.y)) < centre.z + f32(1.42) * radius)


@inline
def _insert(order: NDArray[np.intp], distances: NDArray[np.float32], count: int, thing: int, distance: f32) -> None:
    """Keeps the farthest first."""
    while count and distances[count - 1] < distance:
        order[count], distances[count] = order[count - 1], distances[count - 1]
        count -= 1
    order[count], distances[count] = thing, distance


@subroutine
def _draw_horizon(film: Film, eye: _Eye) -> None:
    width, height = f32(film.rows.shape[1] // 3), f32(len(film.rows))
    up, focus = _seen(eye, _Z), HALF * width
    left, right = (Ink.GROUND.value, Ink.SKY.value) if up.x >= ZERO else (Ink.SKY.value, Ink.GROUND.value)
    for row in range(len(film.rows)):
        rise = up.y * (f32(row) + HALF - HALF * height) + up.z * focus  # of the ray through the row's middle
        split = focus - rise / (up.x if up.x else f32(1e-20))
        paint(film, row, ZERO, split, left)
        paint(film, row, split, width, right)


@subroutine
def _draw_gate(film: Film, eye: _Eye, gate: Pose, half_opening: f32, ink: int) -> None:
    """Four bars, less what lies under the ground."""
    centre, outer = _seen(eye, gate.centre - eye.position), half_opening + BAR_WIDTH
    along, left = _seen(eye, Vec3(gate.cos, gate.sin, ZERO)), _seen(eye, Vec3(-gate.sin, gate.cos, ZERO))
    up, inner = _seen(eye, _Z), half_opening
    for y_from, y_to, z_from, z_to in (
        (inner, outer, -outer, outer),
        (-outer, -inner, -outer, outer),
        (-outer, outer, inner, outer),
        (-outer, outer, -outer, -inner),
    ):
        z_from = greater(z_from, -gate.centre.z)
        if z_from < z_to:
            middle = centre + (HALF * (y_from + y_to)) * left + (HALF * (z_from + z_to)) * up
            halves = FRAME_HALF_DEPTH * along, (HALF * (y_to - y_from)) * left, (HALF * (z_to - z_from)) * up
            _draw_box(film, middle, halves, ink)


@subroutine
def _draw_rival(film: Film, eye: _Eye, position: Vec3, attitude: Quat) -> None:
    x, y, z = _RIVAL_HALF_SIZE
    halves = (
        _seen(eye, rotate(attitude, x * _X)),
        _seen(eye, rotate(attitude, y * _Y)),
        _seen(eye, rotate(attitude, z * _Z)),
    )
    _draw_box(film, _seen(eye, position - eye.position), halves, Ink.RIVAL.value)


@subroutine
def _draw_box(film: Film, middle: Vec3, halves: tuple[Vec3, Vec3, Vec3], ink: int) -> None:
    """The faces that the eye is outside of. `halves` lead from the middle to three of them."""
    for axis in range(3):
        normal, u, v = halves[axis], halves[(axis + 1) % 3], halves[(axis + 2) % 3]
        beyond = dot(middle, normal)
        if abs(beyond) > dot(normal, normal):
            face = middle + (-ONE if beyond > ZERO else ONE) * normal
            fill(film, (face + u + v, face + u - v, face - u - v, face - u + v), ink)
