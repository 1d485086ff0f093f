"""What a leg asks of the vehicle, and the penalty for asking too much. The loops over samples vectorise."""

from typing import TypeAlias

from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block, get3, set3
from arena.physics.quadrotor import GRAVITY
from arena.physics.vector import ONE, TWO, ZERO, Vec3, clip, dot, f32, greater, root
from arena.scenarios.racing.house.curve import PER_GAP, SAMPLED, SAMPLES, SHAPES
from arena.scenarios.racing.house.flat import NOTHING, Values, read, write
from arena.scenarios.racing.house.task import Task

Weights: TypeAlias = tuple[Vec3, Vec3, Vec3, Vec3, Vec3, Vec3, Vec3]

# Seconds of penalty for a second spent at twice the limit. They grow with the square of the excess.
_THRUST_WEIGHT, _TURN_WEIGHT, _SPEED_WEIGHT = f32(15), f32(2.9), f32(8)
# Small costs with no limit, which keep a path easy to follow:
_EASE = f32(0.05)  # of a second at the full turn rate
_SMOOTHING = f32(0.25)  # of a second with a snap of _ROUGH
_ROUGH = f32(10_000)  # m/s⁴
_LEAST_THRUST = f32(0.3)  # as a share of the most: with less, there is little to steer by
_TINY = f32(1e-4)  # under each root, whose slope would be infinite at 0


@subroutine
def strain(desk: Block, duration: f32, task: Task) -> tuple[f32, f32]:
    """The penalty for the leg on the desk, and its slope by the logarithm of the pace, with the weights held.

    It leaves the leg's points, from its start, and the slopes by weight.
    """
    w, pace, each = desk.weights, ONE / duration, duration * f32(1 / SAMPLES)
    weights = read(w, 0), read(w, 1), read(w, 2), read(w, 3), read(w, 4), read(w, 5), read(w, 6)
    linear_drag, quadratic_drag = task.build.linear_drag, task.build.quadratic_drag
    per_thrust, per_turn, per_speed = ONE / task.thrust, pace / task.turn_rate, ONE / task.top_speed

    for sample in range(SAMPLES):
        velocity, acceleration = pace * _sampled(weights, 1, sample), (pace * pace) * _sampled(weights, 2, sample)
        speed = root(dot(velocity, velocity) + _TINY)
        thrust = acceleration + (linear_drag + quadratic_drag * speed) * velocity + Vec3(ZERO, ZERO, GRAVITY)
        size = root(dot(thrust, thrust) + _TINY)
        set3(desk.point, sample, _sampled(weights, 0, sample))
        set3(desk.velocity, sample, velocity)
        set3(desk.acceleration, sample, acceleration)
        set3(desk.axis, sample, (ONE / size) * thrust)
        desk.speed[sample], desk.thrust[sample] = speed, size

    # Turning is measured between samples: measured at them, a path could flip its thrust unseen in a gap.
    for sample in range(SAMPLES):
        scale = per_turn * PER_GAP[sample]
        swing = scale * (get3(desk.axis, sample + 1) - get3(desk.axis, sample))
        turn = root(dot(swing, swing) + _TINY)
        too_sharp = greater(turn - ONE, ZERO)
        by_swing = TWO * each * (_TURN_WEIGHT * too_sharp / turn + _EASE)
        desk.penalty[sample] = each * (_TURN_WEIGHT * too_sharp * too_sharp + _EASE * turn * turn)
        desk.haste[sample] = by_swing * turn * turn
        set3(desk.twist, sample + 1, (by_swing * scale) * swing)

    for sample in range(SAMPLES):
        velocity, acceleration = get3(desk.velocity, sample), get3(desk.acceleration, sample)
        axis, size, speed = get3(desk.axis, sample), desk.thrust[sample], desk.speed[sample]
        wrong = size * per_thrust - clip(size * per_thrust, _LEAST_THRUST, ONE)
        too_fast = greater(speed * per_speed - ONE, ZERO)
        desk.penalty[sample] += each * (_THRUST_WEIGHT * wrong * wrong + _SPEED_WEIGHT * too_fast * too_fast)

        by_axis = (ONE / size) * (get3(desk.twist, sample) - get3(desk.twist, sample + 1))
        by_thrust = by_axis + (TWO * each * _THRUST_WEIGHT * per_thrust * wrong - dot(by_axis, axis)) * axis
        by_speed = dot(by_thrust, velocity) * quadratic_drag + TWO * each * _SPEED_WEIGHT * per_speed * too_fast
        by_velocity = (linear_drag + quadratic_drag * speed) * by_thrust + (by_speed / speed) * velocity
        desk.haste[sample] += dot(by_velocity, velocity) + TWO * dot(by_thrust, acceleration)
        set3(desk.velocity, sample, pace * by_velocity)  # from here on, these two hold their slopes
        set3(desk.acceleration, sample, (pace * pace) * by_thrust)

    roughness = pace * pace * pace * pace / _ROUGH
    smoothing = each * _SMOOTHING * roughness * roughness
    for sample in range(SAMPLES):
        snap = _sampled(weights, 4, sample)
        by_velocity, by_acceleration = get3(desk.velocity, sample), get3(desk.acceleration, sample)
        by_snap = (TWO * smoothing) * snap
        desk.penalty[sample] += smoothing * dot(snap, snap)
        desk.haste[sample] += f32(4) * dot(by_snap, snap)
        for index in range(SHAPES):
            share = SAMPLED[1, index, sample] * by_velocity + SAMPLED[2, index, sample] * by_acceleration
            x, y, z = share + SAMPLED[4, index, sample] * by_snap
            row = 3 * index
            desk.shares[row, sample], desk.shares[row + 1, sample], desk.shares[row + 2, sample] = x, y, z

    for row in range(3 * SHAPES):
        desk.weight_slopes[row] = _total(desk.shares[row])
    write(desk.weight_slopes, SHAPES, NOTHING)
    return _total(desk.penalty), _total(desk.haste)


@inline
def _sampled(weights: Weights, order: int, sample: int) -> Vec3:
    """A derivative by the share of the duration. Written out, since a loop here would not vectorise."""
    (a, b, c, d, e, f, g), shapes = weights, SAMPLED[order]
    leaving = shapes[0, sample] * a + shapes[1, sample] * b + shapes[2, sample] * c + shapes[3, sample] * d
    total: Vec3 = leaving + shapes[4, sample] * e + shapes[5, sample] * f + shapes[6, sample] * g
    return total


@inline
def _total(samples: Values) -> f32:
    total: f32 = samples[0]
    for sample in range(1, SAMPLES):
        total += samples[sample]
    return total
