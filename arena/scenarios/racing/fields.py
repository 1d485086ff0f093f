"""What a pilot observes."""

from arena.spec import Field

TELEMETRY = (
    Field("attitude", (4,), "", "Quaternion (w, x, y, z), body to world, with w ≥ 0."),
    Field("velocity", (3,), "m/s", "In the world's axes."),
    Field("body_rates", (3,), "rad/s", "About the body's x, y and z."),
    Field("acceleration", (3,), "m/s²", "What an accelerometer reads, in the body's axes: (0, 0, 9.81) in a hover."),
    Field("last_action", (4,), "", "As it was applied; zeros at the start."),
    Field("gates_passed", (), "", "Over all laps."),
    Field("racing", (), "", "1 until your run ends. Then the drone stands frozen, and your actions do nothing."),
    Field("time", (), "s", "Since the start."),
)

SHUTTER = (Field("frame_age", (), "s", "0 when `camera` is new, and 0.02 when it repeats the last tick's."),)

RIVAL = (
    Field("rival_offset", (3,), "m", "From you to your rival, in the world's axes."),
    Field("rival_velocity", (3,), "m/s", "In the world's axes."),
    Field("rival_attitude", (4,), "", "As `attitude`."),
    Field("rival_lead", (), "", "How many more gates it has passed than you."),
    Field("rival_racing", (), "", "1 while it is on the track. When it is not, these are all 0."),
)


COURSE = (
    Field("position", (3,), "m", "The drone's centre."),
    Field("gates_left", (), "", "To the finish."),
    Field("next_gate", (3,), "m", "From the drone to its next gate's centre, in the body's axes."),
    Field("last_gate_offset", (3,), "m", "As `gate_offset`, for the gate just passed, or else the start."),
    Field("last_gate_heading", (2,), "", "As `gate_heading`, for that gate or the start."),
)


def coming_gates(ahead: int) -> tuple[Field, ...]:
    return (
        Field("gate_offset", (ahead, 3), "m", "From the drone to each coming gate's centre, in the world's axes."),
        Field("gate_heading", (ahead, 2), "", "The cosine and sine of each one's yaw."),
        Field("gate_known", (ahead,), "", "1 if that is its true pose, and 0 if it is only the planned one."),
    )


def camera(width: int) -> Field:
    return Field("camera", (width * 9 // 16, width, 3), "", "RGB, with the top row first.")
