"""The names and meanings of all that a heat reports."""

from enum import IntEnum

PROGRESS_REWARD, GATE_REWARD, CRASH_PENALTY, TICK_PENALTY = 1, 10, 50, 0.01


class Event(IntEnum):
    RULING = 0
    GATE = 1
    CONTACT = 2
    # The rest each end one drone's run.
    FINISH = 3
    FRAME_HIT = 4
    GROUND = 5
    OUT_OF_BOUNDS = 6
    STALLED = 7
    TIME_LIMIT = 8
    DISQUALIFIED = 9


CRASHES = Event.FRAME_HIT.value, Event.GROUND.value, Event.OUT_OF_BOUNDS.value


class Ending(IntEnum):
    """Why the loser lost. The first seven are the ways that its run can end, in the order of `Event`."""

    SLOWER = 0
    FRAME_HIT = 1
    GROUND = 2
    OUT_OF_BOUNDS = 3
    STALLED = 4
    TIME_LIMIT = 5
    DISQUALIFIED = 6
    DEAD_HEAT = 7
    UNOPPOSED = 8


RULINGS = {
    "slower": "Both finished, and the loser later.",
    "frame_hit": "The loser hit a gate's frame.",
    "ground": "The loser hit the ground.",
    "out_of_bounds": "The loser flew 10 m beyond the track.",
    "stalled": "The loser passed no gate for 10 s.",
    "time_limit": "The loser had not finished in time.",
    "disqualified": "The loser was at fault in a contact.",
    "dead_heat": "A draw: both finished within 1 ms, or both got equally far, within 1 cm.",
    "unopposed": "In training: a drone flew alone.",
}

METRICS = {
    "completion": "1 if the drone passed every gate in order, and 0 if not.",
    "lap_time": "From the start to the last gate, in s; none unless it finished.",
    "gates_passed": "How many, over all laps.",
    "gate_speed": "The mean speed through its gates, in m/s; none before the first.",
    "crash_rate": "1 if it hit a frame or the ground, or flew out of bounds, and 0 if not.",
    "timeout_rate": "1 if it stalled or ran out of time, and 0 if not.",
    "disqualification_rate": "1 if it was at fault in a contact, and 0 if not.",
    "jerk": "Angular jerk: the mean change of the body rates from one tick to the next, in rad/s.",
    "jerk_peak": "The greatest such change, in rad/s.",
    "jerk_sum": "The sum of those changes, in rad/s.",
    "jerk_per_second": "Their mean times 50, in rad/s².",
}

REWARD_TERMS = {
    "progress": f"+{PROGRESS_REWARD} for each metre gained on the gate that was next when the tick began.",
    "gate": f"+{GATE_REWARD} for each gate.",
    "crash": f"−{CRASH_PENALTY} for a crash or a disqualification.",
    "time": f"−{TICK_PENALTY} each tick.",
    "jerk": "−`jerk_penalty` × the tick's angular jerk, of which at most `jerk_clip` counts.",
}
