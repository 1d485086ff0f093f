"""The site of a single replay."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from arena.league.store import Particulars, game_rows
from arena.outcome import DRAW
from arena.replay.records import WaveEnd, read_body
from arena.web.documents import HOME, NUMBER, Document, Site
from arena.web.form import LISTED_GAMES, forms_by_seat
from arena.web.rendering import render
from arena.web.screening import Screening
from arena.web.sport import describe


class ReplaySite(Site):
    """Raises ArenaError for a file that is not a whole replay."""

    def __init__(self, path: Path) -> None:
        self._screening = Screening(path)
        replay = self._screening.replay
        outcomes = np.concatenate(
            [each.outcomes for each in read_body(path, chunks=False) if isinstance(each, WaveEnd)]
        )
        games = game_rows(outcomes[:LISTED_GAMES], replay.header.endings)
        counts = np.bincount(outcomes["winner"], minlength=DRAW + 1).tolist()
        self._common = {"league": None, "sport": describe(replay.scenario, replay.settings, reveal=True)}
        forms = forms_by_seat(games, Particulars(list(replay.header.metrics), [None, None]))
        values = {"replay": replay, "games": games, "forms": forms, "wins": counts[:DRAW], "draws": counts[DRAW]}
        self._page = render("replay.html", HOME, **self._common, **values)

    @property
    def routes(self) -> Mapping[str, Callable[..., Document]]:
        return {
            HOME: lambda: self._page,
            r"api/games/sheet\.json": self._screening.sheet,
            rf"api/games/{NUMBER}\.json": self._screening.game,
            r"match\.replay": lambda: Document(self._screening.replay.path),
        }

    def not_found(self, path: str, cause: str) -> Document:
        return render("missing.html", path, **self._common, cause=cause)
