"""Adding up a match log or a table of win rates: by pair, by entrant and by side."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.errors import ArenaError
from arena.rating import held_out, openskill_ratings
from arena.rating.arrays import Floats
from arena.rating.skill import Match
from arena.rating.tally import Tally, game_worth
from arena.report.results import MatchLog, WinRateTable
from arena.report.standings import Estimate

Columns = dict[str, Floats]  # by the name of a Row's field, a figure for each entrant; NaN where it has none

_ROUNDING = 1e-6


def ratio(points: Floats, games: Floats) -> Floats:
    """NaN where there are no games."""
    return points / np.where(games > 0, games, np.nan)


def log_tally(log: MatchLog) -> Tally:
    """Raises `ArenaError` for a match that cannot have been played."""
    _check_log(log)
    entrants, seats = len(log.entrants), log.matches["entrants"].astype(np.intp)
    cells = seats * entrants + seats[:, ::-1]

    def by_pair(values: ArrayLike) -> Floats:
        return _sums(cells, values, entrants**2).reshape(entrants, entrants)

    wins, draws = by_pair(log.matches["wins"]), by_pair(log.matches["draws"][:, np.newaxis])
    repeats = by_pair(_repeats(log.matches))
    return Tally(wins, draws, game_worth(wins + wins.T + draws, repeats + repeats.T))


def table_rates(table: WinRateTable) -> Floats:
    """The win rates with a diagonal of NaN. Raises `ArenaError` for a cell that breaks the table's contract."""
    rates, names = np.array(table.win_rates, dtype=np.float64), table.names
    if rates.shape != (len(names), len(names)):
        raise ArenaError(f"The win rates of {len(names)} entrants must be a square of that size, not {rates.shape}.")
    if table.games is not None and table.games < 1:
        raise ArenaError(f"There must be at least one game behind each win rate, not {table.games}.")
    np.fill_diagonal(rates, np.nan)
    sound = (rates >= 0) & (rates <= 1) & (np.abs(rates + rates.T - 1) < _ROUNDING)
    for row, column in np.argwhere(~sound & ~(np.isnan(rates) & np.isnan(rates.T))):
        raise ArenaError(
            f"'{names[row]}' scores {rates[row, column]:g} against '{names[column]}', who scores "
            f"{rates[column, row]:g} in return. Win rates must lie from 0 to 1, and a pair's must sum to 1."
        )
    return rates


def table_tally(rates: Floats, games: int) -> Tally:
    """A table does not say how many games were drawn. Taking none gives the widest intervals."""
    return Tally(games * np.nan_to_num(rates), np.zeros_like(rates), np.ones_like(rates))


def records(log: MatchLog) -> Columns:
    """Each entrant's record, in which a game that both seats forfeited is a loss, and its OpenSkill."""
    matches, entrants = log.matches, len(log.entrants)

    def total(values: ArrayLike) -> Floats:
        return _sums(matches["entrants"], values, entrants)

    games, wins = total(matches["games"][:, np.newaxis]), total(matches["wins"])
    draws = total(matches["draws"][:, np.newaxis])
    # One seat's games on the first side are the other's on the second.
    first_games, first_points = matches["first_games"], matches["first_points"]
    skills = openskill_ratings(entrants, scores(matches))
    return {
        "matches": total(1),
        "games": games,
        "wins": wins,
        "draws": draws,
        "losses": np.maximum(games - wins - draws, 0),
        "forfeits": total(matches["forfeits"]),
        "win_rate": ratio(wins + draws / 2, games),
        "first_side_win_rate": ratio(total(first_points), total(first_games)),
        "second_side_win_rate": ratio(total((first_games - first_points)[:, ::-1]), total(first_games[:, ::-1])),
        "rating": np.array([skill.ordinal for skill in skills]),
        "mu": np.array([skill.mu for skill in skills]),
        "sigma": np.array([skill.sigma for skill in skills]),
    }


def scores(matches: NDArray[np.void]) -> Iterator[Match]:
    """Each match's entrants and their points."""
    points = matches["wins"] + matches["draws"][:, np.newaxis] / 2
    return zip(*matches["entrants"].T.tolist(), *points.T.tolist(), strict=True)


def first_side(log: MatchLog, rng: np.random.Generator, level: float) -> Estimate | None:
    """The win rate of whoever had the first side, over the games where that is known.

    A fault falls on both sides alike, so it pulls the rate towards one half but does not widen the interval.
    """
    sided = log.matches[log.matches["first_games"].any(axis=1)]
    if not len(sided):
        return None
    games, points = sided["first_games"].sum(), sided["first_points"].sum()
    # Where only some of a match's games have a known side, its draws may lie among the others.
    unsided = sided["wins"].sum(axis=1) + sided["draws"] - sided["first_games"].sum(axis=1)
    draws = np.maximum(sided["draws"] - unsided, 0).sum()
    wins, losses = max(points - draws / 2, 0), max(games - points - draws / 2, 0)
    return Estimate(*(float(each[0]) for each in held_out([[wins]], [[draws]], [[losses]], [1], rng, level)))


def _sums(places: NDArray[np.integer], values: ArrayLike, size: int) -> Floats:
    return np.bincount(places.ravel(), np.broadcast_to(values, places.shape).ravel(), size).astype(np.float64)


def _repeats(matches: NDArray[np.void]) -> Floats:
    """f (f − 1) for each seat, where its fault gave the other seat f games."""
    void = matches["games"] - matches["wins"].sum(axis=1) - matches["draws"]  # forfeited by both
    blocks: Floats = np.maximum(matches["forfeits"] - void[:, np.newaxis], 1) * matches["faulted"]
    return blocks * (blocks - 1)


def _check_log(log: MatchLog) -> None:
    matches, seats = log.matches, log.matches["entrants"]
    counts = np.column_stack([matches["wins"], matches["draws"]])
    rules = {
        "two different entrants of the log": (seats[:, 0] != seats[:, 1])
        & ((seats >= 0) & (seats < len(log.entrants))).all(axis=1),
        "wins and draws that are not negative and fit in its games": (counts >= 0).all(axis=1)
        & (counts.sum(axis=1) <= matches["games"] + _ROUNDING),
    }
    for rule, holds in rules.items():
        if not holds.all():
            raise ArenaError(f"Match {np.argmin(holds) + 1} must have {rule}.")
