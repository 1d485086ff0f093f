"""Who is ranked where: by the league's figure, unless a tournament or a cut has settled it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.league.formats import Stage, Tournament
from arena.league.log import Draw, Enrolment
from arena.league.tournaments.state import Progression
from arena.outcome import Entrant
from arena.rating import Admission
from arena.rating.order import shared_ranks
from arena.report.standings import Row, Standings

_NASH = "nash_win_rate"
_IN_WORDS = {_NASH: "", "win_rate": "win rate", "elo": "Elo", "rating": "OpenSkill rating"}


class Bracket(NamedTuple):
    """A stage that is not open to all."""

    draw: Draw
    progression: Progression | None  # of a tournament


def rank(
    table: Standings,
    entrants: Sequence[Enrolment],
    admission: Admission | None,
    rank_by: str | None,
    stages: Sequence[Stage],
    brackets: Mapping[int, Bracket],
) -> Standings:
    """Rearrange standings that are in the order of Nash-averaged win rates. `stages` are those that have begun."""
    stage, bracket = stages[-1], brackets.get(len(stages) - 1)
    figure = rank_by or stage.figure
    places = {each.entrant: place for place, each in enumerate(entrants)}
    points = _swiss_points(brackets)
    rows = []
    for row in table.rows:
        place = places[Entrant(row.entrant, row.version)]
        each, is_qualified = entrants[place], admission.qualified[place] if admission else True
        rows.append(
            replace(
                row,
                retired=each.retired,
                absent=each.absent and not each.retired,
                disqualified=each.disqualified,
                provisional=row.provisional if figure == _NASH else not (row.games and is_qualified),
                points=None if each.retired else points.get(row.entrant),
            )
        )

    merits = [_merit(row, figure) for row in rows]
    ranked_by = _IN_WORDS[figure]
    if bracket and bracket.progression and isinstance(stage, Tournament) and (stage.eliminates or not rank_by):
        placed = dict(zip(bracket.draw.seeds, bracket.progression.ranks, strict=True))
        merits = [-placed[row.entrant] if row.entrant in placed else None for row in rows]
        ranked_by = "the knockout" if stage.eliminates else "Swiss points"
    tiers = [0] * len(rows)
    for index, row in enumerate(rows):
        if bracket and row.entrant not in bracket.draw.seeds:
            tiers[index], earlier = -1, bracket.draw.others.get(row.entrant)
            merits[index] = earlier and -earlier
        if row.retired or row.entrant in stage.examiners:
            merits[index] = None

    is_ranked = [merit is not None for merit in merits]
    ranks = shared_ranks(is_ranked, tiers, [merit or 0 for merit in merits]).tolist()
    rows = [
        replace(row, rank=place, provisional=False) if ranked else replace(row, rank=None)
        for row, place, ranked in zip(rows, ranks, is_ranked, strict=True)
    ]
    order = sorted(range(len(rows)), key=lambda index: _position(rows[index], figure))
    return replace(table.rearranged(rows, order), ranked_by=ranked_by)


def _merit(row: Row, figure: str) -> float | None:
    """More is better. None for a row that the figure cannot rank."""
    if figure == _NASH:
        return row.rank and -row.rank  # which has broken the ties at one half
    value: float | None = getattr(row, figure)
    return None if row.provisional or row.absent else value


def _position(row: Row, figure: str) -> tuple[float, ...]:
    """The unranked come last: those still placing, then those without games, the absent, and those who are out."""
    value = 0 if figure == _NASH else getattr(row, figure) or 0  # by Nash, they are in order as they come
    return row.rank or math.inf, row.disqualified, row.retired, row.absent, not row.games, -value


def _swiss_points(brackets: Mapping[int, Bracket]) -> dict[str, float]:
    for draw, progression in reversed(list(brackets.values())):
        if progression and progression.points:
            return dict(zip(draw.seeds, progression.points, strict=True))
    return {}
