"""Standings, derived from the log alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import NDArray

from arena.league.folder import folder_of
from arena.league.formats import Stage, Tournament, parse_stage
from arena.league.log import Enrolment, scored
from arena.league.places import Bracket, rank
from arena.league.store import Identity, Store
from arena.league.teams import Kind, Teams
from arena.outcome import Entrant
from arena.rating.arrays import Floats, Mask
from arena.report.derive import DRAWS, standings_of
from arena.report.results import MATCH, MatchLog
from arena.report.standings import Standings

MAX_WITH_INTERVALS = 500  # rows. Among more near-equals the draws would take minutes.

_FLAT_MATCH = np.dtype((np.float64, 14))  # of Store.match_totals
_NOT_YET_RUN = Identity("", "", 0, {}, [])


def read_log(folder: str | PathLike[str]) -> MatchLog:
    """The results so far of the league in this folder, which may be running. An entrant's place is its id."""
    with Store(Path(folder)) as store, store.transaction():
        identity, entrants, matches = store.identity() or _NOT_YET_RUN, store.entrants(), _matches(store)
    return _log(identity.name, entrants, matches)


def standings(folder: str | PathLike[str]) -> Standings:
    """The standings of the league in this folder, which may be running."""
    return _Record(folder_of(Path(folder))).standings(DRAWS, is_final=False)


def seeding_standings(folder: Path) -> Standings:
    """As if the stage in hand were over, and without intervals."""
    return _Record(folder).standings(0, is_final=True)


class _Record:
    """A league's store at one moment."""

    def __init__(self, folder: Path) -> None:
        with Store(folder) as store, store.transaction():
            self._identity, self._entrants = store.identity() or _NOT_YET_RUN, store.entrants()
            self._matches, self._teams = _matches(store), Teams(store).all()
            played = store.played_stages() or [0]
            self._begun = [parse_stage(table) for table in self._identity.stages[: played[-1] + 1]]
            self._brackets = read_brackets(store, self._begun, self._entrants)
        ids, ages = np.unique(self._matches["entrants"][::-1], return_index=True)
        self._by_recency = [self._entrants[each] for each in ids[np.argsort(-ages)]]  # those that have played

    def standings(self, draws: int, *, is_final: bool) -> Standings:
        """Once a stage is over, a team stands by the version that it last played with. If that has no rank, it stands
        by its latest that has, since whether a version is placed in time depends on its rivals' being online.

        Collected models take over only when they play, so that the teams which miss the finals keep their ranks.
        """
        has_expired = bool(self._begun) and self._begun[-1].has_expired(datetime.now(UTC))
        teams = self._teams.items()
        settled = {name for name, team in teams if is_final or (has_expired and team.is_outsider)}
        deferred = settled | {name for name, team in teams if team.kind == Kind.MODEL}
        stand_ins = {each.entrant.name: each for each in self._by_recency if each.entrant.name in deferred}
        while True:
            table = self._table(stand_ins, draws)
            unplaced = {row.entrant for row in table.rows if row.provisional and not row.retired} & settled
            if not (fallbacks := self._fallbacks(table, unplaced)):
                return table
            stand_ins, settled = stand_ins | fallbacks, settled - fallbacks.keys()

    def _fallbacks(self, table: Standings, names: set[str]) -> dict[str, Enrolment]:
        """For each of these teams its latest version that is placed, or else the one that has played most."""
        rows = {Entrant(row.entrant, row.version): row for row in table.rows if row.entrant in names}

        def merit(each: Enrolment) -> float:
            return (rows[each.entrant].games or 0) if rows[each.entrant].provisional else math.inf

        best = {
            each.entrant.name: each for each in sorted((e for e in self._by_recency if e.entrant in rows), key=merit)
        }
        return {name: each for name, each in best.items() if rows[each.entrant].retired}

    def _table(self, stand_ins: Mapping[str, Enrolment], draws: int) -> Standings:
        entrants, played = _with_stand_ins(self._entrants, stand_ins), {each.id for each in self._by_recency}
        # A version that gives way before it has played gets no row.
        shown = scored([each for each in entrants if each.id in played or each == self._entrants[each.id]])
        mask = np.isin(np.arange(len(entrants)), [each.id for each in shown])

        log = _log(self._identity.name, entrants, self._matches)
        ranked_stage = next((each for each in reversed(self._begun) if not isinstance(each, Tournament)), None)
        admission = ranked_stage.admission(shown, _meetings(log, mask)) if ranked_stage and shown else None
        table = standings_of(log, draws=draws * (len(shown) <= MAX_WITH_INTERVALS), shown=mask, admission=admission)
        if self._begun:
            table = rank(table, shown, admission, self._identity.rank_by, self._begun, self._brackets)
        return replace(table, roster={name: team.details for name, team in self._teams.items()})


def _matches(store: Store) -> NDArray[np.void]:
    return unstructured_to_structured(np.fromiter(store.match_totals(), _FLAT_MATCH), MATCH)


def _log(title: str, entrants: Sequence[Enrolment], matches: NDArray[np.void]) -> MatchLog:
    out_of_play = np.array([each.retired or each.absent for each in entrants], dtype=np.bool_)
    return MatchLog(title, tuple(each.entrant for each in entrants), out_of_play, matches)


def _meetings(log: MatchLog, shown: Mask) -> Floats:
    meetings = np.zeros((shown.sum(), shown.sum()))
    np.add.at(meetings, tuple(log.among(shown).matches["entrants"].T), 1)
    return meetings + meetings.T


def read_brackets(store: Store, stages: Sequence[Stage], entrants: Sequence[Enrolment]) -> dict[int, Bracket]:
    """Of those of these stages that have been drawn, by index."""
    brackets = {}
    for index, draw in store.draws().items():
        if index < len(stages):
            stage = stages[index]
            brackets[index] = Bracket(draw, None)
            if isinstance(stage, Tournament):
                brackets[index] = Bracket(draw, stage.progression(draw, entrants, store.matches(index)))
    return brackets


def _with_stand_ins(entrants: Sequence[Enrolment], stand_ins: Mapping[str, Enrolment]) -> list[Enrolment]:
    """Each of these takes the place of its team's present version, if the team is still entered."""
    result = list(entrants)
    for each in entrants:
        if not each.retired and (stand_in := stand_ins.get(each.entrant.name)):
            result[each.id] = each._replace(retired=True)
            result[stand_in.id] = stand_in._replace(retired=False)
    return result
