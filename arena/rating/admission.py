"""Who is in the equilibrium, and who is ranked, where entrants come and go and change version as they please."""

from typing import NamedTuple

import numpy as np

from arena.rating.arrays import Floats, Indices, Mask
from arena.rating.nash import TOLERANCE, Equilibrium, equilibrium_among

PROOF_GAMES = 256
PROOF_ERRORS = 3  # standard errors
_LEADERS = 3  # by Elo, of whom a challenger must have met one
_ONE_BY_ONE = 6  # beyond so many they are admitted in growing groups, or a field of equals would take a solve each


class Admission(NamedTuple):
    """Arrays run over all entrants."""

    qualified: Mask  # has played enough of the field. The others stay provisional.
    joined: Indices  # higher for those that came later
    renewed: Mask | bool = False  # not its team's only version, and so perhaps one of many tries


def admit(game: Floats, games: Floats, theta: Floats, active: Mask, admission: Admission) -> tuple[Equilibrium, Mask]:
    """The equilibrium, over all entrants, and who is established.

    Entrants challenge in the order that they joined, so the burden is always on the newer, and nothing that a rival
    does without playing can unseat a champion.
    """
    met, qualified, joined = have_met(games), admission.qualified, admission.joined
    players = active & games.any(axis=1)
    if not players.any():
        return Equilibrium(active / max(active.sum(), 1), certified=True), players
    players = players & qualified if qualified[players].any() else players
    leaders = theta >= np.sort(theta[players])[-_LEADERS:][0]
    players = seasoned if (seasoned := players & games[:, leaders].any(axis=1)).any() else players

    admitted, challengers = np.zeros_like(active), players
    while challengers.any():
        by_age = np.flatnonzero(challengers)[joined[challengers].argsort(kind="stable")]
        admitted[by_age[: 1 + admitted.sum() // _ONE_BY_ONE]] = True
        equilibrium = equilibrium_among(admitted, game)
        support, gains = equilibrium.weights > 0, game @ equilibrium.weights
        holds_its_own = gains > -TOLERANCE
        # Having met an entrant that is as good as the support will do, or a champion's retirement would undo all.
        peers = holds_its_own & qualified & ~support
        is_tested = met[:, support].all(axis=1) | games[:, peers].any(axis=1)
        evidence = games[:, support | peers].sum(axis=1)
        is_proven = (evidence >= PROOF_GAMES) | (2 * gains * np.sqrt(evidence) >= PROOF_ERRORS)
        challengers = players & ~admitted & holds_its_own & is_tested & (is_proven | np.logical_not(admission.renewed))

    is_placed = admitted | (evidence > 0) | (~holds_its_own & (joined < joined[support].min()))
    return equilibrium, qualified & games.any(axis=1) & is_placed


def have_met(games: Floats) -> Mask:
    """Which pairs need no first game: those that have played, and each entrant with itself."""
    return (games > 0) | np.eye(len(games), dtype=np.bool_)
