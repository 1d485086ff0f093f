"""The gates just behind and ahead of each drone, kept in the order that it meets them.

Looking them up anew for each tick would cost as much as the flight, so they are part of the state, and are brought up
to date when a drone passes a gate or learns where one is.
"""

from arena.physics.compiler import inline, subroutine
from arena.physics.lanes import Block, get3, set3
from arena.physics.vector import ONE, f32
from arena.scenarios.racing.state import Race, gates_passed


@subroutine
def look_ahead(race: Race, seat: int, lane: int) -> None:
    heat, run, outlook = race.heat, race.runs[seat], race.outlook[seat]
    count, passed = heat.gate_count[lane], gates_passed(heat, run, lane)
    set3(run.aim, lane, get3(race.gates[run.next_gate[lane]].position, lane))
    for slot in range(len(outlook)):
        number = min(passed + slot, count * heat.laps[lane])  # from 1; beyond the finish, the last gate repeats
        gate = race.gates[(number - 1) % count]
        if not number:
            _note(outlook[slot], lane, heat.start, heat.start_heading, ONE)
        elif gate.known[seat, lane]:
            _note(outlook[slot], lane, gate.position, gate.heading, ONE)
        else:
            _note(outlook[slot], lane, gate.planned_position, gate.planned_heading, f32(0))


@inline
def _note(sighting: Block, lane: int, position: Block, heading: Block, known: f32) -> None:
    set3(sighting.position, lane, get3(position, lane))
    sighting.heading[0, lane], sighting.heading[1, lane] = heading[0, lane], heading[1, lane]
    sighting.known[lane] = known
