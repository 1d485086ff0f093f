"""The one controller behind every house team."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import inline, kernel
from arena.physics.vector import ZERO, Vec3, f32
from arena.scenarios.volleyball.court import COURTS
from arena.scenarios.volleyball.house.guidance import hold, kept_safe, shun, swing
from arena.scenarios.volleyball.house.pilot import command, present_thrust
from arena.scenarios.volleyball.house.situation import Columns, Drone, Layout, Row, read3, read_drone
from arena.scenarios.volleyball.house.style import Style
from arena.scenarios.volleyball.house.tactics import Plan, Posts, make_plan
from arena.spec import MatchInfo, Observation

_BALL_ROOM = f32(1.5)  # m that the others leave around the place where the ball comes down
_TEAMMATE_ROOM = f32(1)  # m


class HouseTeam:
    """A policy that plays in its subclass's `style`. A game's actions depend on its row of the observation alone."""

    style: ClassVar[Style]

    def __init__(self, info: MatchInfo) -> None:
        court = COURTS[info.settings["team_size"]]
        self._seed = info.seed
        self._layout = Layout(
            Columns(*(info.spec.columns[name].start for name in Columns._fields)),
            info.spec.drones,
            f32(court.half_length),
            f32(court.half_width),
            direct_rotors=info.settings["control"] == "rotors",
        )
        posts = [(self.style.guard_depth * x, y, self.style.guard_height) for x, y, _ in court.posts]
        self._posts = np.array(posts, f32).ravel()

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        actions = np.empty((len(obs), *obs.spec.action_shape), f32)
        _play(obs.state, obs.games, self._seed, self._layout, self.style, self._posts, actions)
        return actions


@kernel
def _play(
    state: NDArray[np.float32],
    games: NDArray[np.int32],
    seed: int,
    layout: Layout,
    style: Style,
    posts: Posts,
    actions: NDArray[np.float32],
) -> None:
    for game in range(len(state)):
        row = state[game]
        plan = make_plan(row, layout, style, posts, np.uint64(seed << 32 | games[game]))
        for index in range(layout.drones):
            drone = read_drone(row, layout.columns, index)
            thrust = present_thrust(drone)
            if index == plan.hitter:
                wanted = swing(drone, thrust, plan.strike)
            else:
                post = plan.attacker_post if index == plan.attacker else read3(posts, 0, index)
                wanted = hold(drone, post) + _make_way(row, layout, plan, drone, index)
            for control, value in enumerate(command(drone, thrust, kept_safe(drone, wanted), layout.direct_rotors)):
                actions[game, index, control] = value


@inline
def _make_way(row: Row, layout: Layout, plan: Plan, drone: Drone, index: int) -> Vec3:
    """A push away from the ball and from teammates."""
    offset, velocity = drone.position - plan.spot, drone.velocity
    push = Vec3(ZERO, ZERO, ZERO)
    if plan.spot.x > ZERO:
        push = shun(Vec3(offset.x, offset.y, ZERO), Vec3(velocity.x, velocity.y, ZERO), _BALL_ROOM)
    for mate in range(layout.drones):
        if mate != index:
            offset = drone.position - read3(row, layout.columns.position, mate)
            push = push + shun(offset, velocity - read3(row, layout.columns.velocity, mate), _TEAMMATE_ROOM)
    return push
