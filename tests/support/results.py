"""A league's folder with made-up results."""

from contextlib import contextmanager

import numpy as np

from arena.league.file import read_league
from arena.league.folder import open_to_run
from arena.league.log import Pairing
from arena.league.teams import Teams
from arena.match.result import MatchResult
from arena.outcome import DRAW, NEITHER, outcome_dtype
from arena.scenarios import load_scenario
from tests.support.leagues import write_league

SCENARIO = load_scenario("volleyball")


def result(first=0, second=0, draws=0, neither=0):
    outcomes = np.zeros(first + second + draws + neither, outcome_dtype(len(SCENARIO.metrics)))
    outcomes["winner"] = np.repeat([0, 1, DRAW, NEITHER], [first, second, draws, neither])
    outcomes["ending"][outcomes["winner"] == NEITHER] = SCENARIO.endings.index("crash")
    return MatchResult(SCENARIO, (), outcomes, (None, None), 1.0, "digest")


@contextmanager
def remote_league(folder, names, stage='format = "nash"', top=""):
    """Its store, with each name a remote competitor that has joined as version 1."""
    league = read_league(write_league(folder, dict.fromkeys(names), stage, top))
    with open_to_run(folder, league) as store:
        with store.transaction():
            Teams(store).follow_file(league.entries)
            for name in names:
                Teams(store).enrol(name, "1")
        yield store


def record(store, *scores, stage=0, reason="test"):
    """Each is as in "a 7 b 3", between the teams' present versions."""
    with store.transaction():
        ids = {each.entrant.name: each.id for each in store.entrants() if not each.retired}
        [(last,)] = store.query("SELECT ifnull(max(number), 0) FROM matches")
        for number, (first, won, second, lost) in enumerate(map(str.split, scores), last + 1):
            store.record(Pairing(number, stage, (ids[first], ids[second]), reason), result(int(won), int(lost)), "")
