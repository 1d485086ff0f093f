"""Scoring agents against an equilibrium that they are no part of."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from arena.errors import ArenaError
from arena.evaluation.budget import check_games, even
from arena.evaluation.contenders import Contender
from arena.evaluation.host import Host
from arena.evaluation.session import Keeping, open_session
from arena.match.terms import MAX_GAMES
from arena.rating import held_out
from arena.report.frames import HeldOutReport
from arena.runner.dispatcher import Progress
from arena.scenarios import Scenario

_USUAL_MATCHES = 32  # for each agent


class Frozen(NamedTuple):
    """A member of the support, as it was measured."""

    member: Contender
    version: str
    weight: float


async def score_held_out(
    scenario: Scenario,
    keeping: Keeping,
    host: Host,
    outsiders: Sequence[Contender],
    support: Sequence[Frozen],
    games: int | None,
    progress: Callable[[Progress], None],
) -> HeldOutReport:
    """Each outsider's games are shared among the support by Nash weight."""
    if not outsiders or not support:
        raise ArenaError("Held-out scoring needs an agent to score, and a population of two or more that have played.")
    total = _USUAL_MATCHES * scenario.match_games if games is None else check_games(games, MAX_GAMES)
    async with host:
        entered = await host.enter([*outsiders, *(each.member for each in support)], scenario)
        for index, frozen in enumerate(support, len(outsiders)):
            name, version = entered[index].entrant
            if version != frozen.version:
                raise ArenaError(f"The files of {name} have changed since the population was measured.")
            # An outsider may be a member too, and neither may take the other's place in the store.
            entrant = entered[index].entrant._replace(name=f"member {name}", version=f"member {version}")
            entered[index] = entered[index]._replace(entrant=entrant)
        with open_session(scenario, keeping, host, entered) as session:
            rows, columns = session.ids[: len(outsiders)], session.ids[len(outsiders) :]
            shares = [even(total * each.weight) for each in support]
            quotas = {(row, column): share for row in rows for column, share in zip(columns, shares, strict=True)}
            await session.fill(quotas, progress)
            counts = np.zeros((3, len(rows), len(columns)))
            for match in session.store.matches():
                if (seats := match.pairing.seats) in quotas:
                    lost = match.games - match.wins[0] - match.draws
                    counts[:, rows.index(seats[0]), columns.index(seats[1])] += match.wins[0], match.draws, lost

    weights = pd.Series({each.member.name: each.weight for each in support})
    names, played = pd.Index([each.name for each in outsiders]), counts.sum(axis=0)
    scores = held_out(counts[0], counts[1], counts[2], weights.to_numpy(), np.random.default_rng(keeping.seed))
    frame = pd.DataFrame(
        dict(zip(("nash_win_rate", "nash_win_rate_low", "nash_win_rate_high"), scores, strict=True)), names
    )
    win_rates = pd.DataFrame((counts[0] + counts[1] / 2) / played, names, weights.index)
    return HeldOutReport(frame.assign(games=played.sum(axis=1).astype(int)), weights, win_rates)
