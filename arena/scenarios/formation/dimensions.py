"""The measures of the task, in metres and seconds. Distances are from centre to centre."""

import numpy as np

TICK_SECONDS = 0.1
TICK = np.float32(TICK_SECONDS)
MAX_TICKS = 45

HALF_MAP = np.float32(2)
START = np.float32(-1.5)  # x and y of the team's centre

MAX_ACCELERATION = np.float32(5)  # on each axis
MAX_SPEED = np.float32(1)

DRONE_RADIUS = np.float32(0.02)
OBSTACLE_RADIUS = np.float32(0.03)
OBSTACLE_LIMIT = HALF_MAP - OBSTACLE_RADIUS  # where an obstacle's centre turns back
TEAMMATE_CONTACT = DRONE_RADIUS + DRONE_RADIUS
OBSTACLE_CONTACT = DRONE_RADIUS + OBSTACLE_RADIUS

ARRIVAL_RADIUS = np.float32(0.2)
SLOT_TOLERANCE = np.float32(0.05)
AVOIDANCE_RADIUS = np.float32(0.3)  # an obstacle this near to any drone puts the team in avoidance mode
