"""Standings, derived from the log alone."""

from os import PathLike
from pathlib import Path

import numpy as np

from arena.league.log import Enrolment, LoggedMatch, Points
from arena.league.store import Store
from arena.rating import openskill_ratings, rate
from arena.report.standings import Row, Standings

_TIE = 1e-7


def standings(folder: str | PathLike[str]) -> Standings:
    """The standings of the league in this folder, which may be running."""
    with Store(Path(folder)) as store, store.transaction():
        identity, entrants, matches = store.identity(), store.entrants(), store.matches()
    return _derive(identity.name if identity else "", entrants, matches)


def _derive(league: str, entrants: list[Enrolment], matches: list[LoggedMatch]) -> Standings:
    if not entrants:
        return Standings(league, 0, (), np.empty((0, 0)), np.empty((0, 0), int))
    totals = Points()
    for match in matches:
        totals.add(match)
    points = totals.table(len(entrants))
    ratings = rate(points, np.array([not each.retired for each in entrants]))
    skills = openskill_ratings(len(entrants), ((*match.pairing.seats, *match.points) for match in matches))
    records = np.zeros((len(entrants), 5), int)
    for seat in range(2):
        lines = [(1, match.games, match.wins[seat], match.draws, match.forfeits[seat]) for match in matches]
        np.add.at(records, np.array([match.pairing.seats[seat] for match in matches], int), np.reshape(lines, (-1, 5)))

    rows: list[Row] = []
    figures = np.column_stack([ratings.nash_win_rates, ratings.nash_weights, ratings.elo])[ratings.order]
    differs = ~np.isclose(np.diff(figures, axis=0, prepend=np.inf), 0, atol=_TIE).all(axis=1)
    places = np.maximum.accumulate(np.where(differs, np.arange(1, len(entrants) + 1), 0))  # shared by equals
    for place, index in zip(places.tolist(), ratings.order, strict=True):
        (name, version), retired = entrants[index].entrant, entrants[index].retired
        played, games, wins, draws, forfeits = records[index].tolist()
        provisional, rated = bool(ratings.provisional[index]), bool(points[index].any() or points[:, index].any())
        rows.append(
            Row(
                rank=None if provisional or retired else place,
                entrant=name,
                version=version,
                provisional=provisional,
                retired=retired,
                matches=played,
                games=games,
                wins=wins,
                draws=draws,
                losses=games - wins - draws,
                forfeits=forfeits,
                win_rate=(wins + draws / 2) / games if games else None,
                nash_weight=float(ratings.nash_weights[index]) if rated else None,
                nash_win_rate=float(ratings.nash_win_rates[index]) if rated else None,
                elo=float(ratings.elo[index]) if rated else None,
                rating=skills[index].ordinal,
                mu=skills[index].mu,
                sigma=skills[index].sigma,
            )
        )
    points = points[np.ix_(ratings.order, ratings.order)]
    counts = points + points.T
    win_rates = np.divide(points, counts, out=np.full_like(points, np.nan), where=counts > 0)
    return Standings(league, len(matches), tuple(rows), win_rates, counts.astype(int))
