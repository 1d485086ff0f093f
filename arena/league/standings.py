"""Standings, derived from the log alone."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured

from arena.league.store import Store
from arena.report.derive import standings_of
from arena.report.results import MATCH, MatchLog
from arena.report.standings import Standings

_COLUMNS = 14  # of Store.match_totals, which are MATCH's fields laid flat


def read_log(folder: str | PathLike[str]) -> MatchLog:
    """The results so far of the league in this folder, which may be running. An entrant's place is its id."""
    with Store(Path(folder)) as store, store.transaction():
        identity, entrants, totals = store.identity(), store.entrants(), store.match_totals()
    matches = unstructured_to_structured(np.array(totals, dtype=np.float64).reshape(-1, _COLUMNS), MATCH)
    matches["first_points"] /= 2
    retired = np.array([each.retired for each in entrants], dtype=np.bool_)
    return MatchLog(identity.name if identity else "", tuple(each.entrant for each in entrants), retired, matches)


def standings(folder: str | PathLike[str]) -> Standings:
    """The standings of the league in this folder, which may be running."""
    return standings_of(read_log(folder))
