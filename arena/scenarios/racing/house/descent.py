"""Making a plan cheaper, by the BFGS method. Every sum has a fixed order, so the bits are the same on any CPU."""

from arena.physics.compiler import subroutine
from arena.physics.lanes import Block
from arena.physics.vector import HALF, ONE, TWO, ZERO, f32, greater, lesser
from arena.scenarios.racing.house.cost import cost, pull_back
from arena.scenarios.racing.house.curve import SAMPLED, SHAPES
from arena.scenarios.racing.house.flat import Values, clear, copy
from arena.scenarios.racing.house.mind import LEG_SIZE, PLAN_SIZE
from arena.scenarios.racing.house.task import Task, duration_of, take_up

_FIRST_GAIN, _LEAST_GAIN = f32(0.01), f32(0.0004)  # s: it stops when a step gains so little for each leg
_NEWS = f32(0.3)  # the last step's weight in the running mean of that
_SHORTEST_RETRY = f32(0.1)  # as a share of a step that failed

# The first estimate lets each value go so far for a second of cost:
_DURATION = f32(0.2)  # as a share of itself
_PLACE, _WAYPOINT = f32(0.3), f32(2)  # m
_VELOCITY, _ACCELERATION, _JERK = f32(0.28), f32(3.5), f32(18)  # times the thrust and: the duration, 1, and 1/s
_GIVE = f32(0.25)  # s: the acceleration's variance at a probe, over the thrust's square and the pace
_PROBES = (3, 6, 9, 12, 15)  # samples


@subroutine
def descend(desk: Block, gates: Block, task: Task, tries: int) -> None:
    """Improve the desk's `values` in at most so many tries, and note their `excess`."""
    size = task.legs * LEG_SIZE
    least, desk.excess = cost(desk, desk.values, desk.slopes, gates, task)
    _first_estimate(desk, task)
    _find_way(desk, desk.slopes, size)
    copy(desk.next_way, desk.way)
    slope = _dot(desk.way, desk.slopes)
    step, gain = lesser(ONE, HALF * least / -slope), _FIRST_GAIN
    for _ in range(tries):
        if not slope < ZERO or gain < _LEAST_GAIN * f32(task.legs):
            break
        for index in range(PLAN_SIZE):
            desk.trial[index] = desk.values[index] + step * desk.way[index]
        found, excess = cost(desk, desk.trial, desk.trial_slopes, gates, task)
        if found < least:
            gain = (ONE - _NEWS) * lesser(gain, _FIRST_GAIN) + _NEWS * (least - found)
            step, least, desk.excess = _advance(desk, step, slope, size), found, excess
            slope = _dot(desk.way, desk.slopes)
        else:  # to the bottom of the parabola that fits
            step *= greater(HALF * slope * step / (slope * step + least - found), _SHORTEST_RETRY)


@subroutine
def _advance(desk: Block, step: f32, slope: f32, size: int) -> f32:
    """Take the trial, learn from how the slopes changed, and choose the next way. Returns the step to try along it."""
    _find_way(desk, desk.trial_slopes, size)
    along = _dot(desk.way, desk.trial_slopes)
    curvature = along - slope
    if curvature > f32(-0.01) * slope:
        for index in range(PLAN_SIZE):
            desk.change[index] = desk.way[index] - desk.next_way[index]  # the inverse times the change of the slopes
        across = _dot(desk.change, desk.trial_slopes)
        scale = HALF * (step + (across - _dot(desk.change, desk.slopes)) / curvature) / curvature
        for index in range(PLAN_SIZE):
            desk.change[index] = scale * desk.way[index] - desk.change[index] / curvature
        for row in range(size):
            way, change = desk.way[row], desk.change[row]
            for index in range(PLAN_SIZE):
                desk.inverse[row, index] += way * desk.change[index] + change * desk.way[index]
        across = scale * along - across / curvature
        for index in range(PLAN_SIZE):  # the way that the new inverse would give
            desk.next_way[index] -= across * desk.way[index] + along * desk.change[index]
        step = lesser(ONE, f32(4) * step)
    else:
        step *= TWO
    for index in range(PLAN_SIZE):
        desk.values[index], desk.slopes[index] = desk.trial[index], desk.trial_slopes[index]
        desk.way[index] = desk.next_way[index]
    return step


@subroutine
def _first_estimate(desk: Block, task: Task) -> None:
    """The inverse Hessian of a cost that holds the acceleration to what it is, at a few probes on each leg.

    The values are so entangled that, from a plain diagonal, most tries would go on finding that out.
    """
    for row in range(PLAN_SIZE):
        clear(desk.inverse[row])
    start, thrust = task.start, task.thrust
    for leg in range(task.legs):
        first, duration = leg * LEG_SIZE, duration_of(desk.values, leg)
        place = _PLACE if desk.route[leg].real else _WAYPOINT
        reach = _DURATION * duration, place, _VELOCITY * thrust * duration, _ACCELERATION * thrust, _JERK * thrust
        for index in range(LEG_SIZE):
            freedom = reach[min(index, 1) + index // 3]
            desk.inverse[first + index, first + index] = freedom * freedom
        start = take_up(desk, desk.values, leg, start)
        for probe in range(3 * len(_PROBES)):
            _hold(desk, leg, _PROBES[probe // 3], probe % 3, _GIVE * thrust * thrust * duration * duration * duration)


@subroutine
def _hold(desk: Block, leg: int, sample: int, axis: int, give: f32) -> None:
    """Add one probe to the inverse, by the Sherman-Morrison formula."""
    bend, size = ZERO, (leg + 1) * LEG_SIZE
    clear(desk.weight_slopes)
    for index in range(SHAPES):
        desk.weight_slopes[3 * index + axis] = SAMPLED[2, index, sample]
        bend += SAMPLED[2, index, sample] * desk.weights[3 * index + axis]
    clear(desk.change)
    pull_back(desk, desk.change, leg, duration_of(desk.values, leg), -TWO * bend)
    _find_way(desk, desk.change, size)
    scale = ONE / (give + greater(-_dot(desk.next_way, desk.change), ZERO))
    for row in range(size):
        share = scale * desk.next_way[row]
        for index in range(PLAN_SIZE):
            desk.inverse[row, index] -= share * desk.next_way[index]


@subroutine
def _find_way(desk: Block, slopes: Values, size: int) -> None:
    """Make `next_way` Newton's step for these slopes."""
    for index in range(PLAN_SIZE):
        desk.next_way[index] = ZERO
    for row in range(size):
        slope = slopes[row]
        if slope:
            for index in range(PLAN_SIZE):
                desk.next_way[index] -= slope * desk.inverse[row, index]


@subroutine
def _dot(a: Values, b: Values) -> f32:
    """In four sums, which the processor can add side by side."""
    w = x = y = z = ZERO
    for index in range(0, PLAN_SIZE, 4):
        w, x = w + a[index] * b[index], x + a[index + 1] * b[index + 1]
        y, z = y + a[index + 2] * b[index + 2], z + a[index + 3] * b[index + 3]
    return (w + x) + (y + z)
