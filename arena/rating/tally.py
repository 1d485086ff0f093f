"""Results by pair, as the intervals need them."""

from dataclasses import dataclass

import numpy as np

from arena.rating.arrays import Floats, Mask


@dataclass(frozen=True)
class Tally:
    """Games that counted, of each row against each column. All arrays have shape (n, n)."""

    wins: Floats
    draws: Floats  # symmetric
    worth: Floats
    """How much of an independent observation one of a pair's games is: 1, unless faults forfeited several at once."""

    @property
    def points(self) -> Floats:
        return self.wins + self.draws / 2

    @property
    def games(self) -> Floats:
        return self.wins + self.wins.T + self.draws

    def among(self, members: Mask) -> "Tally":
        pairs = np.ix_(members, members)
        return Tally(self.wins[pairs], self.draws[pairs], self.worth[pairs])


def game_worth(games: Floats, repeats: Floats) -> Floats:
    """Kish's effective sample size over the number of games, where a block of f games adds f (f − 1) to `repeats`.

    A mean in which the block counts f times is as uncertain as that many independent games. One block alone is one.
    """
    return np.divide(games, games + repeats, out=np.ones_like(games), where=games > 0)
