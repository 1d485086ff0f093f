"""OpenSpiel's `nash_averaging`."""

import time
from collections.abc import Callable
from contextlib import suppress

import cvxpy
import numpy as np
import pyspiel
from open_spiel.python.algorithms.nash_averaging import nash_averaging

from benchmarks.peers import answer


def prepare(payoffs: str) -> Callable[[], tuple[float, list[float] | None]]:
    """The seconds that it takes over the zero-sum game in this .npy file, and its weights; None if it gives up."""
    table = np.load(payoffs)
    game = pyspiel.create_matrix_game(table, -table)

    def run() -> tuple[float, list[float] | None]:
        began, weights = time.perf_counter(), None
        with suppress(cvxpy.SolverError):
            weights = np.ravel(nash_averaging(game)[0]).tolist()
        return time.perf_counter() - began, weights

    return run


if __name__ == "__main__":
    answer(prepare)
