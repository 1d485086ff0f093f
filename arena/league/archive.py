"""Keeping a league's replays within a budget. Results are never touched."""

import threading
from collections import deque

from arena.league.folder import REPLAYS, replay_name
from arena.league.log import LoggedMatch
from arena.league.store import Store


class Archive:
    """The store forgets a replay before its file goes, so that it never names one that is not there."""

    def __init__(self, store: Store, gigabytes: float | None) -> None:
        self.bytes = 0
        self._store, self._lock = store, threading.Lock()
        self._budget = None if gigabytes is None else gigabytes * 1e9
        self._kept: deque[tuple[int, str, int]] = deque()  # number, path and size, the oldest first
        sizes = {f"{REPLAYS}/{file.name}": file.stat().st_size for file in (store.folder / REPLAYS).iterdir()}
        with store.transaction():
            for match in store.each_match():
                if match.replay:
                    self._keep(match, sizes.get(match.replay, 0))
                elif (name := replay_name(match.pairing.number)) in sizes:  # the league was killed while pruning it
                    (store.folder / name).unlink()
        self._prune()

    def add(self, match: LoggedMatch) -> None:
        with self._lock:
            self._keep(match, (self._store.folder / match.replay).stat().st_size)
            self._prune()

    def _keep(self, match: LoggedMatch, size: int) -> None:
        self.bytes += size
        if self._budget is not None:
            self._kept.append((match.pairing.number, match.replay, size))

    def _prune(self) -> None:
        pruned = {}
        while self._budget is not None and self.bytes > self._budget:
            number, path, size = self._kept.popleft()
            pruned[number] = path
            self.bytes -= size
        if pruned:
            self._store.forget_replays(pruned)
        for path in pruned.values():
            (self._store.folder / path).unlink(missing_ok=True)
