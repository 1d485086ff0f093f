"""The measures of the sport, in metres and seconds. The ground is the plane z = 0."""

from numpy import float32 as f32

DRONE_RADIUS = f32(0.2)
TOP_SPEED = 38  # m/s, in a level dash

BAR_WIDTH = f32(0.6)  # from a gate's opening to its outer edge
FRAME_HALF_DEPTH = f32(0.13)

RUN_OFF = f32(10)  # how far a drone may fly beyond the box around the start and the gates
STALL_SECONDS = f32(10)  # without a new gate

START_SPREAD = f32(0.1)  # on each axis
SLOT_OFFSET = f32(0.5)  # to either side of the start, in contact mode

SAME_TIME = f32(0.001)
SAME_DISTANCE = f32(0.01)

SECRET_SHIFT = 0.15, 0.1, 0.2  # of a hidden gate, at most: m sideways, m up, and rad of yaw
REVEAL_DISTANCE = f32(3)
