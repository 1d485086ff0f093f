"""The one controller behind every house pilot."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from arena.physics.compiler import kernel
from arena.physics.lanes import Block, Rows
from arena.physics.vector import ONE, ZERO, Vec3, dot4, f32, greater, norm
from arena.scenarios.kernels import Packed, packed, put
from arena.scenarios.racing.house.briefing import Columns, brief
from arena.scenarios.racing.house.course import pose_of
from arena.scenarios.racing.house.curve import Motion
from arena.scenarios.racing.house.flat import NOTHING, Values, read
from arena.scenarios.racing.house.memory import Memory
from arena.scenarios.racing.house.mind import BEHIND
from arena.scenarios.racing.house.outline import OUTLINE
from arena.scenarios.racing.house.planner import Rules, keep_planned, planned_motion
from arena.scenarios.racing.house.search import hover, look_around
from arena.scenarios.racing.house.sight import Eyes, watch
from arena.scenarios.racing.house.steering import DAMPING, LEAD, STIFFNESS, steer
from arena.scenarios.racing.house.style import Style
from arena.scenarios.racing.house.task import DESK
from arena.scenarios.racing.house.telemetry import read_drone, sense
from arena.scenarios.racing.measures import DRONE_RADIUS
from arena.spec import MatchInfo, Observation

_HEAVIEST = 1.1  # a drawn vehicle's mass, over the designed one
_ROOMY = 0.5  # m from a gate's middle to where a drone would touch it, in the gates that the styles are made for
_WINDOW_WEIGHT = 6  # s/m², in those
_NARROWEST = 0.2  # the least share of that room that a path may use
_LOOK_THROUGH = f32(2)  # m beyond the next gate


class HousePilot:
    """A policy that flies in its subclass's `style`. A game's actions depend on that game's observations alone."""

    style: ClassVar[Style]

    def __init__(self, info: MatchInfo) -> None:
        spec, settings = info.spec, info.settings
        starts = {name: columns.start for name, columns in spec.columns.items()}
        self._rules = packed(_rules(self.style, settings))
        self._eyes = Eyes(starts.get("frame_age", 0), f32(settings["gate_opening"] / 2), self.style.scatter, info.seed)
        self._columns = packed(Columns(*(starts.get(name, 0) for name in Columns._fields)))
        self._gates_ahead = spec.shapes.get("gate_known", (0,))[0]
        self._memory, self._desk, self._outline = Memory(), np.zeros(1, DESK), np.zeros(1, OUTLINE)
        self(Observation.empty(spec))  # compiles, off the clock

    def __call__(self, obs: Observation) -> NDArray[np.float32]:
        slots, actions = self._memory.recall(obs.games, obs.tick), np.zeros((len(obs), 1, 4), f32)
        minds, eyes = self._memory.minds, self._eyes
        if not obs.images:
            brief(obs.state, slots, minds, self._columns, self._gates_ahead, eyes.scatter, eyes.seed)
        elif self.style.horizon:
            watch(obs.state, obs["camera"], slots, minds, eyes, self._outline)
        _fly(obs.state, slots, minds, self._rules, self._desk, actions)
        return actions


def _rules(style: Style, settings: Mapping[str, Any]) -> Rules:
    """Narrow gates leave no room for a margin, so a pilot flies more gently there, and slowly if they are hidden."""
    room = settings["gate_opening"] / 2 - float(DRONE_RADIUS)
    ease = min(room / _ROOMY, 1)
    style = style._replace(
        effort=f32(float(style.effort) * (0.7 + 0.3 * ease)),
        turn_rate=f32(float(style.turn_rate) * (0.5 + 0.5 * ease)),
        top_speed=min(style.top_speed, f32(5 + 10 * ease if ease < 1 and settings["level"] >= 2 else np.inf)),
    )
    window = max(room - float(style.margin), _NARROWEST * room)
    lightness = 1 / _HEAVIEST if settings["randomize"] or settings["level"] else 1
    return Rules(style, f32(window), f32(_WINDOW_WEIGHT / ease), f32(lightness))


@kernel
def _fly(state: Values, slots: Rows, minds: Block, packed_rules: Packed, desks: Block, actions: Values) -> None:
    rules = packed_rules[0]
    for index in range(len(state)):
        mind, drone = minds[slots[index]], read_drone(state[index])
        if not drone.racing:
            continue
        position, build = read(mind.position, 0), sense(mind.feel, drone, rules.assumed_lightness)
        if mind.known and rules.style.horizon:
            keep_planned(desks[0], mind, drone, build, rules)
            now, soon = planned_motion(mind.plan, ZERO), planned_motion(mind.plan, LEAD)
            correction = STIFFNESS * (now.position - position) + DAMPING * (now.velocity - drone.velocity)
            correction, gate = correction + read(mind.traffic.dodge, 0), pose_of(mind.gates[BEHIND])
            look = gate.centre + _LOOK_THROUGH * Vec3(gate.cos, gate.sin, ZERO) - position
            look, mind.search.seconds = (rules.style.heed / greater(norm(look), ONE)) * look, ZERO
        else:
            now = soon = Motion(position, drone.velocity, NOTHING, NOTHING)
            correction, look, mind.plan.legs = hover(mind, drone), NOTHING, 0
            if rules.style.horizon:
                correction, look = look_around(mind, drone, correction)
        sticks = steer(drone, build, now, soon, correction, look)
        if dot4(sticks, sticks) < f32(np.inf):  # a wild observation can overflow
            put(actions[index, 0], 0, sticks)
