"""The one controller behind every house team."""

from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.vector import f32
from arena.scenarios.kernels import Packed, packed
from arena.scenarios.volleyball.court import COURTS
from arena.scenarios.volleyball.house.pilot import command, present_thrust
from arena.scenarios.volleyball.house.positioning import hold, kept_safe, make_way
from arena.scenarios.volleyball.house.situation import Columns, Layout, read3, read_drone
from arena.scenarios.volleyball.house.style import Style
from arena.scenarios.volleyball.house.swing import swing
from arena.scenarios.volleyball.house.tactics import Posts, make_plan
from arena.spec import MatchInfo, Observation


class _Briefing(NamedTuple):
    layout: Layout
    style: Style
    seed: int


class HouseTeam:
    """A policy that plays in its subclass's `style`. A game's actions depend on its row of the observation alone."""

    style: ClassVar[Style]

    def __init__(self, info: MatchInfo) -> None:
        court = COURTS[info.settings["team_size"]]
        layout = Layout(
            Columns(*(info.spec.columns[name].start for name in Columns._fields)),
            info.spec.drones,
            f32(court.half_length),
            f32(court.half_width),
            direct_rotors=info.settings["control"] == "rotors",
        )
        self._briefing, self._drones = packed(_Briefing(layout, self.style, info.seed)), info.spec.drones
        posts = [(self.style.guard_depth * x, y, self.style.guard_height) for x, y, _ in court.posts]
        self._posts = np.array(posts, f32).ravel()
        HouseTeam.__call__(self, Observation.empty(info.spec))  # compiles, off the clock

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        actions = np.empty((len(obs.games), self._drones, 4), f32)
        _play(obs.state, obs.games, self._briefing, self._posts, actions)
        return actions


@kernel
def _play(
    state: NDArray[np.float32], games: NDArray[np.int32], briefing: Packed, posts: Posts, actions: NDArray[np.float32]
) -> None:
    layout, style, seed = briefing[0].layout, briefing[0].style, briefing[0].seed
    for game in range(len(state)):
        row = state[game]
        plan = make_plan(row, layout, style, posts, np.uint64(seed << 32 | games[game]))
        for index in range(layout.drones):
            drone = read_drone(row, layout.columns, index)
            thrust = present_thrust(drone)
            if index == plan.hitter:
                wanted = swing(drone, thrust, plan.strike)
            else:
                post = plan.target if index == plan.partner else read3(posts, 0, index)
                wanted = hold(drone, post) + make_way(row, layout, drone, index, plan.spot)
            for control, value in enumerate(command(drone, thrust, kept_safe(drone, wanted), layout.direct_rotors)):
                actions[game, index, control] = value
