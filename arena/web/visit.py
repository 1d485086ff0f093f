"""A league at one moment, and the look-ups that its pages and its API share."""

import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from arena.league.log import MatchRecord
from arena.league.store import GameRow, Particulars, Store
from arena.web.documents import Document, MissingError
from arena.web.folder import LeagueFolder
from arena.web.form import LISTED_GAMES, Form, recent_form
from arena.web.rendering import render

PAGE = 50  # matches


class Results(NamedTuple):
    records: list[MatchRecord]
    total: int
    pages: int


class Visit:
    def __init__(self, folder: LeagueFolder, replays: int | None) -> None:
        self.folder, self._replays = folder, replays
        self.snapshot, self.pulse, self.sport = folder.state

    @cached_property
    def revision(self) -> str:
        """It differs once any page would."""
        pulse = self.pulse
        shown = self.snapshot.revision, pulse.is_running, pulse.is_paused, sorted(pulse.online), pulse.live
        return f"{zlib.crc32(repr(shown).encode()):08x}"

    def render(self, template: str, path: str, **values: object) -> Document:
        return render(template, path, league=self, sport=self.sport, **values)

    def can_watch(self, record: MatchRecord) -> bool:
        index, limit = self.snapshot.index["number"], self._replays
        is_recent = limit is None or len(index) - int(np.searchsorted(index, record.number)) <= limit
        return record.has_replay and is_recent and not self.sport.hides_games

    def results(self, ids: Sequence[int], page: int, size: int = PAGE) -> Results:
        """Of the matches with all of these entrants, the latest first. Pages count from 1."""
        numbers = self.snapshot.matches(*map(self.known, ids))["number"]
        pages = ceil(len(numbers) / size) or 1
        if not 1 <= page <= pages:
            raise MissingError("There is no such page of matches.")
        return Results(self._records(numbers[(page - 1) * size :][:size].tolist()), len(numbers), pages)

    def match(self, number: int) -> tuple[MatchRecord, list[GameRow], Particulars]:
        records = self._records([number])
        if not records or records[0].number != number:
            raise MissingError(f"Match {number} has not finished.")
        with Store(self.folder.path) as store:
            return records[0], store.games(number, LISTED_GAMES), store.particulars(number)

    def form(self, entrant: int) -> Form:
        matches = self.snapshot.matches(self.known(entrant))
        matches = matches[matches["counts"]]
        with Store(self.folder.path) as store, store.transaction():
            return recent_form(
                store, zip(matches["number"].tolist(), (matches["second"] == entrant).tolist(), strict=True)
            )

    def known(self, entrant: int) -> int:
        if entrant >= len(self.snapshot.entrants):
            raise MissingError("There is no such entrant.")
        return entrant

    def _records(self, numbers: Iterable[int]) -> list[MatchRecord]:
        with Store(self.folder.path) as store, store.transaction():
            return [record for number in numbers for record in store.records(number - 1, 1)]
