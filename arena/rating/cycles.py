"""How far a population is from one in which a single rating each explains every result."""

import heapq

import numpy as np

from arena.rating.arrays import Floats
from arena.rating.bradley_terry import expected_scores
from arena.rating.payoff import Payoffs
from arena.rating.tally import Tally

_SIMULATIONS = 99


def cyclic_share(log_odds: Floats) -> float:
    """The share of a game's squared log-odds that no differences of ratings explain. 0 where all pairs are even."""
    total = np.square(log_odds).sum()
    ratings = log_odds.mean(axis=1)
    return float(np.square(log_odds - np.subtract.outer(ratings, ratings)).sum() / total) if total else 0.0


def cyclic_share_by_chance(tally: Tally, theta: Floats, rng: np.random.Generator, level: float) -> float:
    """The `level` quantile of the cyclic share when the same games are played by entrants of strengths `theta`.

    Luck makes any table look partly cyclic, and one of near-equals almost wholly so.
    """
    upper = np.triu_indices(len(theta), k=1)
    games, drawn, worth = tally.games[upper], tally.draws[upper], tally.worth[upper]
    decided = games - drawn
    trials = np.ceil(decided * worth - 1e-9).astype(np.int64)
    chance = np.clip((games * expected_scores(theta)[upper] - drawn / 2) / np.where(trials, decided, 1), 0, 1)
    prior, points, shares = Payoffs.prior(theta), np.zeros_like(tally.wins), []
    for _ in range(_SIMULATIONS):
        won = decided * (rng.binomial(trials, chance) / np.maximum(trials, 1))
        points[upper], points.T[upper] = won + drawn / 2, decided - won + drawn / 2
        shares.append(cyclic_share(Payoffs(theta, points + prior, tally.wins, points).log_odds))
    return float(np.quantile(shares, level, method="weibull"))


def strongest_cycles(win_rates: Floats, count: int) -> list[tuple[int, int, int]]:
    """Up to `count` triples in which each beats the next and the last the first, by their narrowest lead.

    A pair that is NaN has not met, and is in no cycle. A triple starts at its lowest index.
    """
    found: list[tuple[float, int, int, int]] = []
    for first in range(len(win_rates)):
        later = slice(first + 1, None)
        seconds = first + 1 + np.flatnonzero(win_rates[first, later] > 0.5)
        thirds = first + 1 + np.flatnonzero(win_rates[later, first] > 0.5)
        outer = np.minimum.outer(win_rates[first, seconds], win_rates[thirds, first])
        narrowest = np.minimum(outer, win_rates[np.ix_(seconds, thirds)])
        rows, columns = np.nonzero(narrowest > (-found[-1][0] if len(found) == count else 0.5))
        for best in np.argsort(-narrowest[rows, columns], kind="stable")[:count]:
            row, column = rows[best], columns[best]
            found.append((-narrowest[row, column], first, int(seconds[row]), int(thirds[column])))
        found = heapq.nsmallest(count, found)
    return [cycle[1:] for cycle in found]
