"""Standings, derived from the log alone."""

from collections.abc import Sequence
from dataclasses import replace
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
from arena.rating.arrays import Floats, Mask
from arena.report.derive import DRAWS, standings_of
from arena.report.results import MATCH, MatchLog
from arena.report.standings import Standings

_FLAT_MATCH = np.dtype((np.float64, 14))  # of Store.match_totals
_NOT_YET_RUN = Identity("", "", 0, {}, [])


def read_log(folder: str | PathLike[str]) -> MatchLog:
    """The results so far of the league in this folder, which may be running. An entrant's place is its id."""
    with Store(Path(folder)) as store, store.transaction():
        identity, entrants, matches = store.identity() or _NOT_YET_RUN, store.entrants(), _matches(store)
    return _log(identity.name, entrants, matches)


def standings(folder: str | PathLike[str]) -> Standings:
    """The standings of the league in this folder, which may be running."""
    return _standings(folder_of(Path(folder)), for_seeding=False)


def seeding_standings(folder: Path) -> Standings:
    """Without intervals. A team whose new version has yet to play stands where its last one does."""
    return _standings(folder, for_seeding=True)


def _standings(folder: Path, *, for_seeding: bool) -> Standings:
    with Store(folder) as store, store.transaction():
        identity, entrants, matches = store.identity() or _NOT_YET_RUN, store.entrants(), _matches(store)
        teams, stages = Teams(store).all(), [parse_stage(table) for table in identity.stages]
        played = store.played_stages() or [0]
        begun = stages[: played[-1] + 1]
        brackets = read_brackets(store, begun, entrants)

    # Collected models take over when they first play, so that the teams which miss the finals keep their ranks.
    deferred = {name for name, team in teams.items() if for_seeding or team.kind == Kind.MODEL}
    entrants, hidden = _with_stand_ins(entrants, np.unique(matches["entrants"]).tolist(), deferred)
    shown = scored([each for each in entrants if each.id not in hidden])
    mask = np.isin(np.arange(len(entrants)), [each.id for each in shown])

    log = _log(identity.name, entrants, matches)
    ranked_stage = next((each for each in reversed(begun) if not isinstance(each, Tournament)), None)
    admission = ranked_stage.admission(shown, _meetings(log, mask)) if ranked_stage and shown else None
    table = standings_of(log, draws=0 if for_seeding else DRAWS, shown=mask, admission=admission)
    if begun:
        table = rank(table, shown, admission, identity.rank_by, begun, brackets)
    return replace(table, roster={name: team.details for name, team in teams.items()})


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


def _with_stand_ins(
    entrants: Sequence[Enrolment], played: Sequence[int], names: set[str]
) -> tuple[list[Enrolment], set[int]]:
    """Each of these teams whose version has not played gets its last that has. Also the ids that give way."""
    veterans = {each.entrant.name: each for each in sorted((entrants[id] for id in played), key=lambda e: e.joined)}
    result, hidden, has_played = list(entrants), set(), set(played)
    for each in entrants:
        name = each.entrant.name
        if name in names and name in veterans and not each.retired and each.id not in has_played:
            result[veterans[name].id] = veterans[name]._replace(retired=False)
            hidden.add(each.id)
    return result, hidden
