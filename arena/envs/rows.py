"""Choosing rows of a batch."""

import numpy as np
from numpy.typing import ArrayLike

from arena.errors import ArenaError
from arena.physics.lanes import Rows
from arena.spec import Observation

NO_ROWS = np.empty(0, np.intp)


def chosen_games(choice: ArrayLike | None, count: int) -> Rows:
    """The games that a user names by numbers or by a mask, in that order. None is all of them."""
    if choice is None:
        return np.arange(count)
    given = np.atleast_1d(choice)
    if given.dtype == bool and given.shape == (count,):
        return np.flatnonzero(given)
    if given.ndim == 1 and (given.dtype.kind in "iu" or not len(given)):
        games = given.astype(np.intp)
        if np.all((games >= 0) & (games < count)) and len(set(games.tolist())) == len(games):
            return games
    raise ArenaError(f"Choose games by distinct numbers from 0 to {count - 1}, or by a mask of {count}: not {given}.")


def take(obs: Observation, rows: Rows) -> Observation:
    """A copy of these rows."""
    images = {name: image.take(rows, axis=0) for name, image in obs.images.items()}
    return Observation(obs.spec, obs.games[rows], obs.tick[rows], obs.state.take(rows, axis=0), images)
