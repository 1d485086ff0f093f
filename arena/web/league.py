"""The site of a league or an evaluation."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from pathlib import Path

from arena.web import api, pages
from arena.web.documents import HOME, NUMBER, Document, Site
from arena.web.folder import LeagueFolder
from arena.web.visit import Visit

_KEPT_DOCUMENTS = 256
_SELECTION = rf"(?:all|{NUMBER}(?:-{NUMBER})?)"  # every match, an entrant's, or a pair's

_ROUTES: dict[str, Callable[..., Document]] = {
    HOME: pages.standings,
    rf"heatmap/{NUMBER}-{NUMBER}\.html": pages.heatmap,
    r"heatmap/overview\.png": pages.heatmap_overview,
    r"brackets\.html": pages.brackets,
    r"watch\.html": pages.watch,
    rf"entrants/{NUMBER}\.html": pages.entrant,
    rf"results/{_SELECTION}/{NUMBER}\.html": pages.results,
    rf"matches/{NUMBER}\.html": pages.match,
    r"api/status\.json": api.status,
    r"api/standings\.json": api.standings,
    r"api/win-rates\.json": api.win_rates,
    r"api/history\.json": api.history,
    rf"api/entrants/{NUMBER}\.json": api.entrant,
    rf"api/results/{_SELECTION}/{NUMBER}\.json": api.results,
    rf"api/matches/{NUMBER}\.json": api.match,
}
_UNCACHED_ROUTES: dict[str, Callable[..., Document]] = {
    rf"api/games/{NUMBER}/sheet\.json": api.game_sheet,
    rf"api/games/{NUMBER}/{NUMBER}\.json": api.game,
    rf"replays/{NUMBER}\.replay": api.replay_file,
}


class LeagueSite(Site):
    """A `frozen` one shows the league as it stands now. With `replays`, only so many of the latest can be watched."""

    def __init__(self, path: Path, *, reveal: bool, frozen: bool = False, replays: int | None = None) -> None:
        self._folder = LeagueFolder(path, reveal=reveal, frozen=frozen)
        self._replays, self._visit = replays, Visit(self._folder, replays)
        self._cached = lru_cache(_KEPT_DOCUMENTS)(lambda make, visit, *numbers: make(visit, *numbers))

    @cached_property
    def routes(self) -> Mapping[str, Callable[..., Document]]:
        def call(make: Callable[..., Document], *numbers: int) -> Document:
            return make(self._current(), *numbers)

        cached = {pattern: partial(call, partial(self._cached, make)) for pattern, make in _ROUTES.items()}
        return cached | {pattern: partial(call, make) for pattern, make in _UNCACHED_ROUTES.items()}

    def not_found(self, path: str, cause: str) -> Document:
        return self._current().render("missing.html", path, cause=cause)

    async def keep_fresh(self) -> None:
        await self._folder.follow()

    def _current(self) -> Visit:
        """The same object for as long as nothing changes, so that it keys the cache."""
        self._folder.visited, state = True, self._folder.state
        if self._visit.snapshot is not state.snapshot or self._visit.pulse != state.pulse:
            self._visit = Visit(self._folder, self._replays)
            self._cached.cache_clear()
        return self._visit
