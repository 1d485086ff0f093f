"""A running league's matches, read from the drafts of their replays, so that no match ever waits for a spectator."""

import threading
import time
from contextlib import suppress
from functools import lru_cache
from json import loads
from pathlib import Path

from arena.errors import ArenaError
from arena.league.folder import REPLAYS, is_running, replay_name
from arena.replay.container import SUFFIX
from arena.replay.draft import DRAFT_SUFFIX, draft_of
from arena.replay.reader import RecordedGame
from arena.replay.tail import Tail
from arena.scenarios import load_scenario

LIVE_GAMES = 8  # a match's first so many can be watched
IDLE_SECONDS = 30  # after which what was decoded of a match is dropped

_MAX_NUMBER = 2**63 - 1


class LiveMatch:
    """One attempt at a match, for any thread. One that is held as the match ends can still be read to its end.

    `replay` is good for its header alone. Like any replay it has all the settings, even those that are withheld.
    """

    def __init__(self, folder: Path, number: int) -> None:
        path = folder / replay_name(number)
        self._draft, self._tail, self._lock = draft_of(path), Tail(path, LIVE_GAMES), threading.Lock()
        self.number, self.replay, self.games = number, self._tail.replay, self._tail.games
        self._watched_at: float | None = None

    @property
    def revision(self) -> int:
        """Changes when there may be something new, and has no order. Read it before the game that it stands for."""
        try:
            status = self._draft.stat()
        except OSError:
            return 0
        return hash((status.st_ino, status.st_size, status.st_mtime_ns)) % 2**53  # whole in JavaScript too

    @property
    def is_abandoned(self) -> bool:
        """Whether `game` has found that this attempt will never finish."""
        return self._tail.is_lost

    def game(self, game: int) -> RecordedGame | None:
        """The game so far, with the seed 0 and no actions or metrics. Its arrays are shared: do not change them.

        `ending` is "" until its ruling, or for a forfeit until its wave ends. The object stays the same until there
        is something new. None if the game is not among `games` or has yet to begin, or if the attempt is abandoned.
        """
        if not 0 <= game < self.games:
            return None
        with self._lock:
            self._watched_at = time.monotonic()
            self._tail.read_on()
            return self._tail.game(game)

    def is_in_play(self) -> bool:
        return self._tail.is_drafted()

    def is_idle(self) -> bool:
        return self._watched_at is not None and time.monotonic() - self._watched_at > IDLE_SECONDS


class Broadcasts:
    """For any thread, in any process. Nothing shows unless the league is running and its sport is fully observed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._matches: dict[int, LiveMatch] = {}

    def matches(self) -> list[LiveMatch]:
        """In the order of their numbers. Only headers are read, and each only once."""
        ending = SUFFIX + DRAFT_SUFFIX
        stems = [draft.name.removesuffix(ending) for draft in (self._folder / REPLAYS).glob(f"*{ending}")]
        return self._find(sorted({int(stem) for stem in stems if stem.isdecimal()}))

    def match(self, number: int) -> LiveMatch | None:
        """None before the match begins, and once it is over."""
        return next(iter(self._find([number] if 0 <= number <= _MAX_NUMBER else [])), None)

    def _find(self, numbers: list[int]) -> list[LiveMatch]:
        with self._lock:
            if not is_running(self._folder):
                self._matches = {}
                return []
            kept = (each for each in self._matches.values() if each.is_in_play() and not each.is_idle())
            self._matches = {each.number: each for each in kept}
            for number in set(numbers) - self._matches.keys():
                with suppress(ArenaError):  # it has no header yet, or has ended meanwhile
                    self._matches[number] = LiveMatch(self._folder, number)
            found = [self._matches[number] for number in numbers if number in self._matches]
        return [each for each in found if _may_show(each.replay.scenario, each.replay.header.scenario.settings_json)]


@lru_cache(8)
def _may_show(sport: str, settings_json: str) -> bool:
    try:
        return load_scenario(sport, loads(settings_json)).is_fully_observed
    except ArenaError:  # the sport is not installed here
        return False
