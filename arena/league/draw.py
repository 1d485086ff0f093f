"""Choosing and seeding the entrants of a stage that is not open to all."""

import numpy as np

from arena.league.formats import Stage
from arena.league.log import Draw
from arena.league.standings import seeding_standings
from arena.league.store import Store
from arena.league.teams import Teams


def make_draw(store: Store, stage: Stage, earlier: Stage | None, rng: np.random.Generator) -> Draw | None:
    """The `top` of the standings go through, in the stage's order of `seeding`. None if there are not two.

    Before any game the standings are in the order that the teams were entered. Those who only examined the others in
    this stage or the `earlier` one take no place.
    """
    examiners = {*stage.examiners, *(earlier.examiners if earlier else ())}
    listed = [name for name, team in Teams(store).all().items() if team.is_entered and name not in examiners]
    rows = [row for row in seeding_standings(store.folder).rows if not row.retired and row.entrant in set(listed)]
    # Equal ranks stay in the standings' order, which goes on to the Nash-averaged win rate.
    seeds = [row.entrant for row in rows if row.rank or row.games]
    seeds = [*seeds, *(name for name in listed if name not in seeds)][: stage.top]
    if stage.seeding == "listed":
        seeds.sort(key=listed.index)
    elif stage.seeding == "random":
        seeds = [seeds[place] for place in rng.permutation(len(seeds))]
    others = {row.entrant: row.rank for row in rows if row.rank and row.entrant not in seeds}
    return Draw(tuple(seeds), others) if len(seeds) + len(stage.examiners) > 1 else None
