"""Every figure of the standings, from a match log or a table of win rates."""

from dataclasses import MISSING, dataclass, fields
from typing import Any

import numpy as np
import scipy

from arena.errors import ArenaError
from arena.outcome import Entrant
from arena.rating import ELO_SCALE, Admission, Payoffs, Ratings
from arena.rating.arrays import Floats, Mask, check_chance
from arena.rating.bradley_terry import linked_groups, strength_errors
from arena.rating.cycles import cyclic_share, cyclic_share_by_chance, strongest_cycles
from arena.rating.intervals import LEVEL
from arena.rating.nash import TOLERANCE, equilibrium_among, gains_against
from arena.rating.posterior import nash_uncertainty
from arena.rating.ranking import rate_payoffs
from arena.rating.sequential import confidence_sequence
from arena.rating.tally import Tally
from arena.report import totals
from arena.report.results import MatchLog, WinRateTable
from arena.report.standings import Cycle, Row, Standings
from arena.report.totals import Columns

DRAWS = 400
"""Tables drawn from the posterior. Ten of them lie beyond each end of a 95% interval."""

_CYCLES = 5
_COUNTS = ("rank", "matches", "games", "wins", "draws", "losses", "forfeits", "group")


@dataclass(frozen=True)
class _Results:
    """What a log and a table have in common."""

    entrants: tuple[Entrant, ...]
    retired: Mask
    win_rates: Floats  # as played; NaN on the diagonal and for pairs that have not met
    payoffs: Payoffs
    tally: Tally | None  # None if the win rates are exact
    records: Columns


def standings_of(
    source: MatchLog | WinRateTable,
    *,
    seed: int = 0,
    draws: int = DRAWS,
    level: float = LEVEL,
    shown: Mask | None = None,
    admission: Admission | None = None,
) -> Standings:
    """The report's figures, with intervals at `level` from `draws` plausible tables. The same seed gives the same.

    A table without `games` is exact: it gets no prior and no intervals, and only its unplayed pairs are predicted.
    With `draws=0` the Nash-averaged win rates get no intervals, which is quicker. Raises `ArenaError` for results
    that break their type's contract.

    Of a log, only the entrants in `shown` get a row, and `admission` runs over those. Games against the others count
    toward their records and OpenSkill alone.
    """
    check_chance(level, "level")
    if draws < 0 or seed < 0:
        raise ArenaError(f"The number of draws and the seed cannot be negative, but are {draws} and {seed}.")
    results = _of_log(source, shown) if isinstance(source, MatchLog) else _of_table(source)
    payoffs, tally = results.payoffs, results.tally
    ratings = rate_payoffs(payoffs, ~results.retired, admission)
    nash_rng, cycles_rng, side_rng = np.random.default_rng(seed).spawn(3)

    logit, logit_certified = _logit_form(payoffs, ratings.ranked)
    figures = {"nash_weight": ratings.nash_weights, "nash_win_rate": ratings.nash_win_rates, "elo": ratings.elo}
    figures |= logit | {"group": _groups(payoffs, ratings)}
    if tally is not None:
        margin = scipy.special.ndtri((1 + level) / 2) * ELO_SCALE * strength_errors(tally, payoffs.theta)
        figures |= {"elo_low": ratings.elo - margin, "elo_high": ratings.elo + margin}
    if tally is not None and draws and ratings.ranked.any():
        nash = nash_uncertainty(tally, payoffs.theta, ratings, nash_rng, draws, level)
        figures |= {"nash_win_rate_low": nash.low, "nash_win_rate_high": nash.high}
        figures["support_chance"] = np.where(ratings.ranked, nash.support_chance, np.nan)

    ceilings, in_order = _ceilings(results, level), np.ix_(ratings.order, ratings.order)
    share, share_by_chance = _cyclic_shares(results, ratings.ranked, cycles_rng, level)
    return Standings(
        league=source.title,
        matches=len(source.matches) if isinstance(source, MatchLog) else None,
        rows=_rows(results, ratings, figures),
        win_rates=results.win_rates[in_order],
        games=None if tally is None else np.rint(tally.games[in_order]).astype(np.int64),
        exploitability_bound=_exploitability_bound(ceilings, ratings),
        cyclic_share=share,
        cyclic_share_by_chance=share_by_chance,
        cycles=_cycles(results.win_rates[in_order], ceilings[in_order], int(ratings.ranked.sum())),
        first_side=totals.first_side(source, side_rng, level) if isinstance(source, MatchLog) else None,
        certified=ratings.certified and logit_certified,
        level=None if tally is None else level,
        draws=None if tally is None else draws,
        seed=None if tally is None else seed,
    )


def _of_log(whole: MatchLog, shown: Mask | None) -> _Results:
    log = whole if shown is None else whole.among(shown)
    tally = totals.log_tally(log)
    win_rates = totals.ratio(tally.points, tally.games)
    records = {name: each if shown is None else each[shown] for name, each in totals.records(whole).items()}
    return _Results(log.entrants, log.retired, win_rates, Payoffs.fit(tally.points), tally, records)


def _of_table(table: WinRateTable) -> _Results:
    rates = totals.table_rates(table)
    opponents = np.isfinite(rates).sum(axis=1, dtype=np.float64)
    records = {"win_rate": totals.ratio(np.nansum(rates, axis=1), opponents)}
    entrants, retired = tuple(Entrant(name, "") for name in table.names), np.zeros(len(rates), dtype=np.bool_)
    if table.games is None:
        return _Results(entrants, retired, rates, Payoffs.exact(rates), None, records)
    tally = totals.table_tally(rates, table.games)
    records["games"] = table.games * opponents
    return _Results(entrants, retired, rates, Payoffs.fit(tally.points), tally, records)


def _logit_form(payoffs: Payoffs, ranked: Mask) -> tuple[Columns, bool]:
    """Its columns, and whether its equilibrium is certified. An infinite payoff leaves the game without one."""
    game = payoffs.log_odds
    if not ranked.any() or not np.isfinite(game[np.ix_(ranked, ranked)]).all():
        return {}, True
    equilibrium = equilibrium_among(ranked, game)
    with np.errstate(invalid="ignore"):  # an unranked entrant can have infinite payoffs of both signs
        averages = gains_against(game, equilibrium.weights)
    return {"logit_nash_weight": equilibrium.weights, "logit_nash_average": averages}, equilibrium.certified


def _groups(payoffs: Payoffs, ratings: Ratings) -> Floats:
    """Numbered from 1 in the order of the rows, passing over entrants without games."""
    labels, has_played = linked_groups(payoffs.games), payoffs.games.sum(axis=1) > 0
    in_order = dict.fromkeys(labels[ratings.order[has_played[ratings.order]]].tolist())
    numbers = np.full(len(labels), np.nan)
    numbers[list(in_order)] = np.arange(1, len(in_order) + 1)
    return numbers[labels]


def _ceilings(results: _Results, level: float) -> Floats:
    """Upper limits that hold for all true win rates at once, whenever the games were stopped."""
    if results.tally is None:
        ceilings = np.nan_to_num(results.win_rates, nan=1.0)
    else:
        entrants, points = len(results.entrants), results.tally.worth * results.tally.points
        pairs, ceilings = np.triu_indices(entrants, k=1), np.empty_like(points)
        low, ceilings[pairs] = confidence_sequence(points[pairs], points.T[pairs], (1 - level) / (len(pairs[0]) or 1))
        ceilings.T[pairs] = 1 - low
    np.fill_diagonal(ceilings, 0.5)
    return ceilings


def _exploitability_bound(ceilings: Floats, ratings: Ratings) -> float | None:
    gains = ceilings[ratings.ranked] @ ratings.nash_weights - 0.5
    return float(gains.max(initial=0)) if len(gains) else None


def _cyclic_shares(
    results: _Results, ranked: Mask, rng: np.random.Generator, level: float
) -> tuple[float | None, float | None]:
    """The ranked entrants' share, and what luck alone could give. It takes three to make a cycle."""
    game = results.payoffs.log_odds[np.ix_(ranked, ranked)]
    if len(game) < 3 or not np.isfinite(game).all():
        return None, None
    if results.tally is None:
        return cyclic_share(game), None
    theta = results.payoffs.theta[ranked]
    return cyclic_share(game), cyclic_share_by_chance(results.tally.among(ranked), theta, rng, level)


def _cycles(win_rates: Floats, ceilings: Floats, ranked: int) -> tuple[Cycle, ...]:
    """Among the first `ranked` rows of tables that are in the standings' order."""
    cycles = []
    for rows in strongest_cycles(win_rates[:ranked, :ranked], _CYCLES):
        beaten = np.roll(rows, -1)
        first, second, third = win_rates[rows, beaten].tolist()
        cycles.append(Cycle(rows, (first, second, third), significant=bool((ceilings[beaten, rows] < 0.5).all())))
    return tuple(cycles)


def _rows(results: _Results, ratings: Ratings, figures: Columns) -> tuple[Row, ...]:
    """The `figures` of an entrant without a game that counted would be mere predictions, so they are left out."""
    has_played = results.payoffs.games.any(axis=1)
    columns = results.records | {name: np.where(has_played, values, np.nan) for name, values in figures.items()}
    columns["rank"] = np.where(ratings.ranked, ratings.ranks, np.nan)
    rows = []
    for index in ratings.order:
        cells: dict[str, Any] = {field.name: None for field in fields(Row) if field.default is MISSING}
        cells |= {name: _plain(name, float(values[index])) for name, values in columns.items()}
        cells["entrant"], cells["version"] = results.entrants[index]
        cells["provisional"], cells["retired"] = bool(ratings.provisional[index]), bool(results.retired[index])
        rows.append(Row(**cells))
    return tuple(rows)


def _plain(name: str, value: float) -> float | None:
    if not np.isfinite(value):
        return None
    return round(value) if name in _COUNTS and abs(value - round(value)) < TOLERANCE else value
