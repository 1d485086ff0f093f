"""The standings of a points table: who is established, their equilibrium, and everyone's score against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from arena.rating.admission import Admission, admit, have_met
from arena.rating.arrays import Floats, Indices, Mask, as_mask, as_points
from arena.rating.bradley_terry import ELO_SCALE
from arena.rating.nash import TOLERANCE, Equilibrium, equilibrium_among, gains_against
from arena.rating.order import best_first, shared_ranks
from arena.rating.payoff import Payoffs, zero_sum_game

OUTCLASSED = 0.05


@dataclass(frozen=True)
class Ratings:
    """Every rating that does not depend on the order of the matches. Arrays run over all entrants."""

    win_rates: Floats
    """The estimated score of each row against each column, shape (n, n). Unplayed pairs hold a prediction."""
    nash_weights: Floats
    """The maximum-entropy equilibrium of the established, active entrants, and exactly zero for the others."""
    nash_win_rates: Floats
    """The expected score against an opponent drawn by Nash weight. Only a provisional or inactive entrant's can
    pass one half."""
    elo: Floats
    """Bradley-Terry strength on the Elo scale, with mean 0."""
    provisional: Mask
    """Who has yet to play some member of the support, and is kept out of the equilibrium for that."""
    ranked: Mask
    """Who is active and established: the players of the game whose equilibrium this is."""
    ranks: Indices
    """From 1: established, then provisional, then inactive. Within each, by Nash-averaged win rate, then Nash weight,
    then Bradley-Terry strength, where differences under 1e-9 are ties. Entrants that tie on all share a rank. Those
    that have never scored against the support tie on the first, and with an `Admission`, all under `OUTCLASSED` do."""
    certified: bool
    """See `Equilibrium.certified`."""

    @property
    def order(self) -> Indices:
        """Entrant indices, best first."""
        return np.argsort(self.ranks, kind="stable")


def rate(points: ArrayLike, active: ArrayLike | None = None, admission: Admission | None = None) -> Ratings:
    """Rate everyone from `points[i, j]`, i's points against j, with a draw worth half each way.

    Entrants that are not `active` (by default all are) are scored against the equilibrium but left out of it, and
    so are provisional ones. Anyone who has played the whole support is established, so a complete table gives the
    plain equilibrium of the active entrants.

    Until an active entrant has played, all of them are provisional and share the weight equally. If nobody is
    active, the weights are all zero and every Nash-averaged win rate is one half.
    """
    return rate_payoffs(Payoffs.fit(points), active, admission)


def rate_payoffs(payoffs: Payoffs, active: ArrayLike | None = None, admission: Admission | None = None) -> Ratings:
    """`rate`, for payoffs that are fitted already or exact."""
    entrants = len(payoffs.theta)
    is_active = np.ones(entrants, dtype=np.bool_) if active is None else as_mask(active, entrants, "active")
    win_rates = payoffs.win_rates
    game = zero_sum_game(win_rates)

    if admission:
        equilibrium, established = admit(game, payoffs.games, payoffs.theta, is_active, admission)
    else:
        equilibrium, established = _establish(game, payoffs.games, payoffs.theta, is_active)
    weights = equilibrium.weights
    nash_win_rates = 0.5 + gains_against(game, weights)
    # Far below the equilibrium the estimate is mostly prior, which shrinks with each game and so favours the idle.
    shut_out = (payoffs.games @ weights > 0) & (payoffs.points @ weights == 0)
    merits = np.clip(nash_win_rates, OUTCLASSED, 0.5) if admission else np.where(shut_out, 0, nash_win_rates)
    return Ratings(
        win_rates=win_rates,
        nash_weights=weights,
        nash_win_rates=nash_win_rates,
        elo=ELO_SCALE * payoffs.theta,
        provisional=~established,
        ranked=is_active & established,
        ranks=shared_ranks(is_active, is_active & established, merits, weights, payoffs.theta),
        certified=equilibrium.certified,
    )


def placement_pairs(points: ArrayLike, ratings: Ratings, available: ArrayLike) -> list[tuple[int, int]]:
    """The unplayed pairs (i < j) of a provisional entrant and a member of the support, both `available`.

    The most promising provisional entrant comes first, because it may change the support that the others have to
    play, and it meets the heaviest member first. Any result can change the list, so ask again with new ratings.
    """
    scored = as_points(points)
    is_available = as_mask(available, len(scored), "available")
    waiting = is_available & ratings.provisional
    members = is_available & (ratings.nash_weights > 0)
    newcomer, member = np.nonzero(np.outer(waiting, members) & ~have_met(scored + scored.T))
    order = best_first(ratings.nash_win_rates[newcomer], ratings.nash_weights[member])
    pairs = zip(np.minimum(newcomer, member)[order].tolist(), np.maximum(newcomer, member)[order].tolist(), strict=True)
    return list(dict.fromkeys(pairs))  # before any game, each pair turns up from both sides


def _establish(game: Floats, games: Floats, theta: Floats, active: Mask) -> tuple[Equilibrium, Mask]:
    """The equilibrium of the established active entrants, over all entrants, and who is established.

    The support decides who is established, and the established decide the support. Several answers can be
    consistent: a newcomer and the one weakling it has beaten would do. So we start from a core of the most widely
    played entrants, who have all met each other, and admit those who have played its support. Nobody is put out
    again, which makes the loop end, and the table's order matters only between entrants with equal records.
    """
    met = have_met(games)
    has_played = games.any(axis=1)
    seniority = best_first(met[:, active].sum(axis=1), games.sum(axis=1), theta)

    def placed_by(equilibrium: Equilibrium) -> Mask:
        return np.logical_and(has_played, met[:, equilibrium.weights > 0].all(axis=1))

    equilibrium = Equilibrium(active / max(active.sum(), 1), certified=True)  # stands if no active entrant has played
    admitted = np.zeros_like(active)
    challengers = active & has_played
    while challengers.any():
        admitted |= _core(challengers, met, seniority)
        equilibrium = equilibrium_among(admitted, game)
        # Whoever loses to the equilibrium would leave it as it is, and needs no new solve.
        holds_its_own = game @ equilibrium.weights > -TOLERANCE
        challengers = active & ~admitted & placed_by(equilibrium) & holds_its_own
    return equilibrium, admitted | placed_by(equilibrium)


def _core(candidates: Mask, met: Mask, seniority: Indices) -> Mask:
    """Candidates who have all met each other, taken greedily in order of seniority."""
    core = candidates.copy()
    for entrant in seniority:
        if core[entrant]:
            core &= met[entrant]
    return core
