"""The measures of the game, in metres and seconds.

Each team has its own frame: the net in the plane x = 0, its own half at x > 0, and z up from the floor. The other
team's frame is that one turned 180° about z.
"""

from dataclasses import dataclass

from numpy import float32 as f32

BALL_RADIUS = f32(0.1)
RESTITUTION = f32(0.8)
NET_HEIGHT = f32(2.43)

DRONE_RADIUS = f32(0.33)
DRONE_HALF_HEIGHT = f32(0.055)
RACKET_RADIUS = f32(0.2)

MAX_TOUCHES = 3
ONE_TOUCH_SECONDS = f32(0.06)  # a drone's contacts this soon after its first are the same touch
MAX_TOUCH_HEIGHT = f32(4.5)
CEILING = f32(12)  # for the ball and for drones
POSSESSION_SECONDS = f32(8)
RALLY_SECONDS = f32(30)

MIN_DRONE_HEIGHT = f32(0.3)
MIN_TEAMMATE_DISTANCE = f32(0.5)
RUN_OFF = f32(4)  # how far beyond the lines a drone may fly


@dataclass(frozen=True)
class Court:
    half_length: float
    half_width: float
    posts: tuple[tuple[float, float, float], ...]  # where each drone starts
    server: int  # the drone that serves
    toss_height: float  # above the server


COURTS = {
    1: Court(3, 1.5, ((1.5, 0, 2),), server=0, toss_height=1.5),
    3: Court(6, 3, ((3, -1.5, 2), (3, 1.5, 2), (6, 0, 2)), server=2, toss_height=3),
    6: Court(9, 4.5, ((3, -3, 2), (3, 0, 2), (3, 3, 2), (6, -3, 2), (9, 0, 2), (6, 3, 2)), server=4, toss_height=3),
}
