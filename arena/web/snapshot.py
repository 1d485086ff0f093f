"""What takes a pass over a league's whole log, and so is worked out ahead of the requests."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.league.log import Enrolment, by_age
from arena.league.standings import read_log, standings
from arena.league.store import Identity, Store
from arena.match.watch import Watch
from arena.outcome import Entrant
from arena.report.standings import Row, Standings
from arena.report.views import standings_view
from arena.web.history import History, rating_history
from arena.web.tournaments import Tournament, read_tournaments

_COLUMNS = ("number", "first", "second", "games", "first_wins", "second_wins", "draws")
_INDEX = np.dtype([*((name, "i4") for name in _COLUMNS), ("counts", "?")])


class HeadToHead(NamedTuple):
    """In games."""

    opponent: int
    wins: int
    draws: int
    losses: int

    @property
    def win_rate(self) -> float:
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


@dataclass(frozen=True)
class Snapshot:
    revision: int
    identity: Identity
    entrants: list[Enrolment]
    standings: Standings
    notes: list[str]
    history: History
    tournaments: list[Tournament]
    index: NDArray[np.void]  # of every match
    seconds: float  # of processor time that it took

    @cached_property
    def ids(self) -> dict[Entrant, int]:
        return {each.entrant: each.id for each in self.entrants}

    @cached_property
    def rows(self) -> dict[int, Row]:
        """By id, in the order of the standings. Old versions may have none."""
        return {self.ids[Entrant(row.entrant, row.version)]: row for row in self.standings.rows}

    @cached_property
    def places(self) -> dict[int, int]:
        """By id, the index into the standings' tables."""
        return {each: place for place, each in enumerate(self.rows)}

    @cached_property
    def in_play(self) -> list[int]:
        """The ids that the charts show: those with games that are not retired, best first."""
        return [each for each, row in self.rows.items() if row.games and not row.retired]

    @property
    def games(self) -> int:
        return int(self.index["games"].sum(where=self.index["counts"]))

    @cached_property
    def teams(self) -> dict[str, int]:
        """The id of each team's latest version."""
        return {each.entrant.name: each.id for each in by_age(self.entrants)}

    def matches(self, *ids: int) -> NDArray[np.void]:
        """Those with all of these entrants, the latest first."""
        index = self.index[::-1]
        for each in ids:
            index = index[(index["first"] == each) | (index["second"] == each)]
        return index

    def opponents(self, entrant: int) -> list[HeadToHead]:
        """In the order of the standings."""
        matches = (matches := self.matches(entrant))[matches["counts"]]
        is_first = matches["first"] == entrant
        others = np.where(is_first, matches["second"], matches["first"])
        counts = np.where(is_first, matches["first_wins"], matches["second_wins"]), matches["draws"], matches["games"]
        wins, draws, games = (np.bincount(others, each).astype(int).tolist() for each in counts)
        met = sorted(np.unique(others).tolist(), key=lambda each: self.places.get(each, len(self.places)))
        return [HeadToHead(each, wins[each], draws[each], games[each] - wins[each] - draws[each]) for each in met]


@dataclass(frozen=True)
class SnapshotJob:
    folder: Path

    def run(self, watch: Watch | None = None) -> Snapshot:
        """In a running league its parts may be a few matches apart. The entrants are read last, so they cover all."""
        began, folder = time.process_time(), self.folder
        with Store(folder) as store:
            revision, table, history = store.revision(), standings(folder), rating_history(read_log(folder))
            with store.transaction():
                identity = store.identity() or Identity(folder.name, "", 0, {}, [])
                entrants, index = store.entrants(), np.fromiter(store.match_index(), _INDEX)
                tournaments = read_tournaments(store, identity, entrants)
        if {Entrant(row.entrant, row.version) for row in table.rows} - {each.entrant for each in entrants}:
            return self.run()  # a team has joined for the first time meanwhile, which gave its row a version
        notes = list(standings_view(table).notes)
        return Snapshot(
            revision, identity, entrants, table, notes, history, tournaments, index, time.process_time() - began
        )
