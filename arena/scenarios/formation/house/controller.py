"""The one controller behind every house team that flies."""

from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.vector import f32
from arena.scenarios.formation.house.fields import attraction, repulsion
from arena.scenarios.formation.house.lookahead import TRIALS, Workspace, best_command
from arena.scenarios.formation.house.situation import Briefing, Columns, command_for, full_speed, mean2, read2
from arena.scenarios.formation.motion import accelerated
from arena.scenarios.kernels import Packed, packed
from arena.spec import MatchInfo, Observation


class Style(NamedTuple):
    """What sets one house team apart from another."""

    led: bool = False  # the first drone sets the course and the others' places, and not the team as a whole
    looks_ahead: bool = False  # the course goes round obstacles
    swerves: bool = False  # each drone but a leader also dodges on its own


class HouseTeam:
    """A policy that flies in its subclass's `style`. A game's actions depend on its row of the observation alone."""

    style: ClassVar[Style]

    def __init__(self, info: MatchInfo) -> None:
        columns = Columns(*(info.spec.columns[name].start for name in Columns._fields))
        obstacles = info.settings["obstacles"]
        self._briefing = packed(Briefing(columns, info.spec.drones, obstacles, f32(info.settings["damping"])))
        self._style, self._drones = packed(self.style), info.spec.drones
        self._work = Workspace(np.zeros(1, TRIALS), np.zeros(4 * obstacles, f32))
        HouseTeam.__call__(self, Observation.empty(info.spec))  # compiles, off the clock

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        actions = np.zeros((len(obs.state), self._drones, 2), f32)
        _play(obs.state, self._briefing, self._style, self._work, actions)
        return actions


@kernel
def _play(
    state: NDArray[np.float32], briefings: Packed, styles: Packed, work: Workspace, actions: NDArray[np.float32]
) -> None:
    briefing, style = briefings[0], styles[0]
    columns, guides = briefing.columns, 1 if style.led else briefing.drones
    for game in range(len(state)):
        row = state[game]
        if not row[columns.flying]:
            continue
        target, guides_slot = read2(row, columns.target, 0), mean2(row, columns.slot, guides)
        centre = mean2(row, columns.position, guides) - guides_slot
        pace = full_speed(target - centre)
        if style.looks_ahead:
            command = best_command(row, briefing, guides, target + guides_slot, work)
            pace = accelerated(mean2(row, columns.velocity, guides), command, briefing.damping)
        for index in range(briefing.drones):
            wanted = pace + attraction(read2(row, columns.position, index), centre + read2(row, columns.slot, index))
            if style.swerves and not (style.led and index == 0):
                wanted = wanted + repulsion(row, briefing, index, wanted)
            command = command_for(wanted, read2(row, columns.velocity, index), briefing.damping)
            actions[game, index, 0], actions[game, index, 1] = command
