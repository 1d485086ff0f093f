"""Stepping heats.

No rule deflects a drone, so a whole tick is flown first, over all of a block's lanes at once, and judged afterwards.
Only the lanes that a few cheap tests flag go to the marshal.
"""

import numpy as np
from numpy.typing import NDArray

from arena.outcome import Events
from arena.physics.compiler import inline, kernel, subroutine
from arena.physics.contact import closest_approach
from arena.physics.flags import flagged_lanes, next_lane
from arena.physics.lanes import LANES, Block, blocks_for, get3, get4, live_lanes, padded, set3, unmasked
from arena.physics.quadrotor import SUBSTEPS, force_on, push, rate_loop, spin, spool, turn
from arena.physics.vector import HALF, ZERO, dot, f32, greater, lesser, norm
from arena.scenarios.kernels import Log, Packed, take_commands
from arena.scenarios.racing.contact_rules import may_touch
from arena.scenarios.racing.gates import is_in_range, may_meet, seen_from
from arena.scenarios.racing.marshal import declare_result, is_overdue, judge
from arena.scenarios.racing.measures import DRONE_RADIUS, REVEAL_DISTANCE
from arena.scenarios.racing.outlook import look_ahead
from arena.scenarios.racing.state import RACER, RACING, Blocks, Race, Setup, block_of, drawn_vehicle, true_pose

_SLACK = f32(0.002)  # m: more than any rounding in the cheap tests
_FEW_GATES = 16  # of so few, nearly all are in range of one lane or another


@kernel
def step(
    blocks: Blocks,
    traces: Block,  # by seat
    before: Block,  # by seat: room for the drones as the tick found them
    actions: NDArray[np.int16],
    setups: Packed,
    events: Events,
    length: NDArray[np.intp],
) -> None:
    count, setup = actions.shape[1], setups[0]
    for block in range(blocks_for(count)):
        race, first, lanes = block_of(blocks, block), block * LANES, live_lanes(count, block)
        for seat in range(2):
            run, drone, trace = race.runs[seat], race.drones[seat], traces[seat]
            racing = _begin(run, drone, trace, lanes, setup)
            if racing:
                _fly(run, drone, trace, before[seat], actions[seat, first : first + lanes], racing)
                _flag(race.heat, race.gates, run, trace, padded(lanes), setup)
        for lane in range(lanes if setup.contact else 0):
            traces[0].flagged[lane] |= may_touch(race, traces, lane)
        flagged = flagged_lanes(traces[0].flagged, lanes) | flagged_lanes(traces[1].flagged, lanes)
        while flagged:
            lane, flagged = next_lane(flagged)
            judge(race, traces, lane, setup, Log(events, length, first + lane))
        for seat in range(2):
            _account(race.runs[seat], race.drones[seat], traces[seat], before[seat], padded(lanes))
            if setup.hidden_gates:
                _reveal(race, seat, traces[seat], lanes)
        over = flagged_lanes(race.runs[0].stop, lanes) & flagged_lanes(race.runs[1].stop, lanes)  # RACING is 0
        while over:
            lane, over = next_lane(over)
            declare_result(race, lane, Log(events, length, first + lane))
        for lane in range(lanes):
            race.heat.substeps[lane] += SUBSTEPS


@subroutine
def _begin(run: Block, drone: Block, trace: Block, lanes: int, setup: Setup) -> int:
    """Returns how many of the seat's drones are racing."""
    racing = np.int32(0)
    for lane in range(lanes):
        run.raced[lane] = run.stop[lane] == RACING
        run.new_gates[lane] = 0
        racing = np.int32(racing + run.raced[lane])
    for lane in range(lanes):
        trace.near_edge[lane] = trace.near_gates[lane] = trace.last_near[lane] = trace.flagged[lane] = 0
    _copy(run.aim, trace.target, lanes)
    if setup.camera:
        _copy(drone.position, run.shutter_position, lanes)
        _copy(drone.attitude, run.shutter_attitude, lanes)
        for lane in range(lanes):
            run.shutter_gate[lane] = run.next_gate[lane]
    return int(racing)


@subroutine
def _fly(run: Block, drone: Block, trace: Block, before: Block, actions: NDArray[np.int16], racing: int) -> None:
    """Flying every lane and then putting back those that have stopped is quicker than leaving them out."""
    raced, lanes = run.raced, padded(len(actions))
    _copy(drone.body_rates, before.body_rates, lanes)
    if racing < len(actions):
        for now, kept in _parts(drone, before):
            _copy(now, kept, lanes)
    take_commands(drone.command, actions, 0)
    _copy(drone.position, trace.path[0], lanes)
    _copy(drone.position, trace.origin, lanes)
    for substep in range(SUBSTEPS):
        _substep(drone, trace, lanes)
        _copy(drone.position, trace.path[substep + 1], lanes)
    if racing < len(actions):
        for now, kept in _parts(drone, before):
            for row in range(len(now)):
                for lane in range(lanes):
                    now[row, lane] = unmasked(now[row, lane] if raced[lane] else kept[row, lane])


@subroutine
def _substep(drone: Block, trace: Block, lanes: int) -> None:
    """A loop for each stage: a CPU can overlap the rounds of short loops, and not those of one long one."""
    for lane in range(lanes):
        # The rate loop is tuned for the vehicle as it was designed, whatever was drawn.
        wanted = rate_loop(RACER, get4(drone.command, lane), get3(drone.body_rates, lane))
        spool(drawn_vehicle(drone, lane), drone, lane, wanted)
    for lane in range(lanes):
        set3(trace.force, lane, force_on(drawn_vehicle(drone, lane), drone, lane))
    for lane in range(lanes):
        push(drawn_vehicle(drone, lane), drone, lane, get3(trace.force, lane))
    for lane in range(lanes):
        spin(drawn_vehicle(drone, lane), drone, lane)
    for lane in range(lanes):
        turn(drone, lane)


@subroutine
def _flag(heat: Block, gates: Block, run: Block, trace: Block, lanes: int, setup: Setup) -> None:
    for axis in range(3):
        floor = DRONE_RADIUS if axis == 2 else f32(-np.inf)
        for lane in range(lanes):
            low = high = trace.path[0, axis, lane]
            for point in range(1, SUBSTEPS + 1):
                low, high = lesser(low, trace.path[point, axis, lane]), greater(high, trace.path[point, axis, lane])
            trace.near_edge[lane] |= (low <= greater(floor, heat.low[axis, lane])) | (high >= heat.high[axis, lane])
            trace.middle[axis, lane], trace.reach[axis, lane] = HALF * (low + high), HALF * (high - low) + _SLACK
    for lane in range(lanes):
        trace.radius[lane] = norm(get3(trace.reach, lane))
    for index, gate in enumerate(gates):
        if len(gates) <= _FEW_GATES or _any_in_range(gate, trace, lanes, setup.half_opening):
            _flag_gate(gate, np.int32(index), heat, trace, lanes, setup.half_opening)
    for lane in range(lanes):
        near = trace.near_edge[lane] | (trace.near_gates[lane] > 0)
        trace.flagged[lane] = (near | is_overdue(heat, run, lane, setup)) & run.raced[lane]


@inline
def _any_in_range(gate: Block, trace: Block, lanes: int, half_opening: f32) -> bool:
    found = np.int32(0)
    for lane in range(lanes):
        offset = get3(trace.middle, lane) - get3(gate.position, lane)
        found = np.int32(found + is_in_range(offset, trace.radius[lane], half_opening))
    return bool(found)


@subroutine
def _flag_gate(gate: Block, index: np.int32, heat: Block, trace: Block, lanes: int, half_opening: f32) -> None:
    for lane in range(lanes):
        near = may_meet(seen_from(true_pose(gate, lane), get3(trace.middle, lane)), trace.radius[lane], half_opening)
        near &= index < heat.gate_count[lane]
        last = trace.last_near[lane]
        trace.near_gates[lane] += np.int32(near)
        trace.last_near[lane] = max(last, np.int32(index * near))


@subroutine
def _account(run: Block, drone: Block, trace: Block, before: Block, lanes: int) -> None:
    """What the ranking, the metrics and the rewards need to know of the tick."""
    for lane in range(lanes):
        # Along the chord, from which the path strays by 3 mm at most.
        aim = get3(run.aim, lane)
        nearest = closest_approach(get3(trace.origin, lane) - aim, get3(drone.position, lane) - aim)
        run.closest[lane] = unmasked(lesser(run.closest[lane], nearest if run.raced[lane] else f32(np.inf)))
    for lane in range(lanes):
        target = get3(trace.target, lane)
        gained = norm(get3(trace.path[0], lane) - target) - norm(get3(drone.position, lane) - target)
        run.gained[lane] = gained if run.raced[lane] else ZERO
    for lane in range(lanes):
        jerk = norm(get3(drone.body_rates, lane) - get3(before.body_rates, lane))
        jerk = jerk if run.raced[lane] & (run.ticks[lane] > 0) else ZERO
        run.jerk[lane], run.jerk_peak[lane] = jerk, unmasked(greater(jerk, run.jerk_peak[lane]))
        run.jerk_sum[lane] += jerk
        run.ticks[lane] += run.raced[lane]


@subroutine
def _reveal(race: Race, seat: int, trace: Block, lanes: int) -> None:
    for lane in range(lanes):
        trace.flagged[lane] = False
    for gate in race.gates:
        _reveal_gate(gate, np.uintp(seat), race.runs[seat], race.drones[seat], trace, lanes)
    flagged = flagged_lanes(trace.flagged, lanes)
    while flagged:
        lane, flagged = next_lane(flagged)
        look_ahead(race, seat, lane)


@subroutine
def _reveal_gate(gate: Block, seat: np.uintp, run: Block, drone: Block, trace: Block, lanes: int) -> None:
    for lane in range(lanes):
        offset, known = get3(gate.position, lane) - get3(drone.position, lane), gate.known[seat, lane]
        seen = np.int32(run.raced[lane] & (dot(offset, offset) <= REVEAL_DISTANCE * REVEAL_DISTANCE))
        trace.flagged[lane] |= seen > known
        gate.known[seat, lane] = known | seen


@inline
def _parts(a: Block, b: Block) -> tuple[tuple[NDArray[np.float32], NDArray[np.float32]], ...]:
    """Each field of two DRONE records, as plain arrays, which Numba can loop over."""
    return (
        (a.position[:], b.position[:]),
        (a.attitude[:], b.attitude[:]),
        (a.velocity[:], b.velocity[:]),
        (a.body_rates[:], b.body_rates[:]),
        (a.rotor_thrust[:], b.rotor_thrust[:]),
        (a.command[:], b.command[:]),
    )


@inline
def _copy(source: NDArray[np.float32], target: NDArray[np.float32], lanes: int) -> None:
    for row in range(len(source)):
        for lane in range(lanes):
            target[row, lane] = source[row, lane]
