"""What a pilot does while it knows of no gate: it stops, and looks around."""

from arena.physics.compiler import subroutine
from arena.physics.lanes import Block
from arena.physics.vector import ONE, TWO, ZERO, Vec3, dot, f32, greater, norm, rotate, unrotate
from arena.scenarios.racing.house.flat import NOTHING, add, read, write
from arena.scenarios.racing.house.telemetry import TICK, Drone

_RUN_ON = f32(0.3)  # s of its speed, before it stops
_STIFFNESS, _DAMPING = f32(4), f32(3)  # 1/s² and 1/s
_MOST_PULL, _MOST_DROP = f32(12), f32(5)  # m/s²
_GLIDE = f32(0.1)  # s for which it waits for a picture, since braking turns the camera to the sky
_KEENNESS = f32(1.3)  # enough for full yaw stick
_PATIENCE, _SIDLING = f32(0.7), f32(2)  # s, and m/s
_STOOP = f32(0.3)  # m under the floor that it will go for a look
_LOOK_AROUND = f32(2.4)  # s
# m/s² along the nose, which dips the camera. The first levels it, and each look around has its own.
_NODS = (f32(4), f32(-2), f32(10), f32(4))
_NOD_GAIN = f32(10)  # m/s² for each radian that a glimpse is below the horizon


@subroutine
def hover(mind: Block, drone: Drone) -> Vec3:
    """The acceleration that stops the drone, and holds it there."""
    search, position = mind.search, read(mind.position, 0)
    if not search.seconds:
        write(search.spot, 0, position + _RUN_ON * Vec3(drone.velocity.x, drone.velocity.y, ZERO))
        search.spin = -ONE if unrotate(drone.attitude, read(mind.sight.hint, 0)).y < ZERO else ONE
    search.seconds += TICK
    pull = _STIFFNESS * (read(search.spot, 0) - position) - _DAMPING * drone.velocity
    x, y, z = (_MOST_PULL / greater(norm(pull), _MOST_PULL)) * pull
    return Vec3(x, y, greater(z, -_MOST_DROP))


@subroutine
def look_around(mind: Block, drone: Drone, pull: Vec3) -> tuple[Vec3, Vec3]:
    """What to make of the `pull` of hovering, and where to turn the nose: first to where other gates were seen."""
    search = mind.search
    x, y, _ = rotate(drone.attitude, Vec3(ONE, ZERO, ZERO))
    if mind.sight.glimpsed:
        # Come level with it. If that does not help, it may be edge on, so sidle to the side that the start is on.
        hint = read(mind.sight.hint, 0)
        aside = Vec3(-hint.y, hint.x, ZERO) if search.seconds > _PATIENCE else NOTHING
        aside = -ONE * aside if dot(aside, read(mind.position, 0)) > ZERO else aside
        add(search.spot, 0, (TICK * _SIDLING) * (aside + Vec3(ZERO, ZERO, hint.z)))
        search.spot[2] = greater(search.spot[2], mind.floor - _STOOP)
        return pull + (_NODS[0] - _NOD_GAIN * hint.z) * Vec3(x, y, ZERO), TWO * hint
    if search.seconds < _GLIDE:
        return Vec3(ZERO, ZERO, pull.z), NOTHING
    nod = _NODS[int(search.seconds / _LOOK_AROUND) % len(_NODS)]
    return pull + nod * Vec3(x, y, ZERO), (_KEENNESS * search.spin) * Vec3(-y, x, ZERO)
