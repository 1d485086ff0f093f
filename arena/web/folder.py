"""A league's folder, followed as it changes. Nothing here writes to it, or holds anything of it open."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.league.folder import EVALUATION, is_running, replay_name
from arena.league.journal import Journal
from arena.league.live import Broadcasts
from arena.league.store import Store
from arena.league.teams import Teams
from arena.outcome import Entrant
from arena.runner.worker import Pool, WorkerLostError
from arena.web.documents import MissingError
from arena.web.screening import Screening
from arena.web.snapshot import Snapshot, SnapshotJob
from arena.web.sport import Sport, describe

log = logging.getLogger(__name__)

_PULSE_SECONDS = 1
_REST = 9  # times as long as a snapshot took, before the next. That leaves the league its cores.
_LEAST_REST_SECONDS = 2
_UNVISITED_SECONDS = 60  # between snapshots while nobody is looking
_KEPT_SCREENINGS = 32


class Pulse(NamedTuple):
    """What is quick to read."""

    revision: int  # of the store
    is_running: bool = False
    is_paused: bool = False
    online: frozenset[str] = frozenset()
    live: tuple[tuple[int, tuple[Entrant, ...]], ...] = ()  # each match that can be watched, and its entrants


class State(NamedTuple):
    snapshot: Snapshot
    pulse: Pulse
    sport: Sport


class LeagueFolder:
    """`state` is replaced whole. A `frozen` one is never replaced, and shows nothing that would soon be untrue."""

    def __init__(self, path: Path, *, reveal: bool, frozen: bool) -> None:
        self.path, self.frozen, self.broadcasts, self.visited = path, frozen, Broadcasts(path), True
        self._reveal, self._job = reveal, SnapshotJob(path.absolute())
        self._screenings = lru_cache(_KEPT_SCREENINGS)(Screening)
        self._in_play: dict[int, tuple[Entrant, ...]] = {}
        snapshot = self._job.run()
        self.state = State(snapshot, Pulse(snapshot.revision) if frozen else self._read_pulse(), self._sport(snapshot))
        for number in snapshot.index["number"][-1:].tolist():
            with suppress(ArenaError):  # loads the decoder's kernel, for which no visitor should wait
                self.screening(number).game(0)

    def screening(self, number: int) -> Screening:
        """Raises MissingError unless the match has finished, and its replay is kept and may be shown."""
        if self.state.sport.hides_games:
            raise MissingError("The games are not shown, since they would give away what the league withholds.")
        with Store(self.path) as store:
            match = store.match(number)
        # A store may come from a stranger, and name any file.
        if not match or match.replay not in (replay_name(number), replay_name(number, whole=False)):
            raise MissingError(f"No replay of match {number} is kept.")
        try:
            return self._screenings(self.path / match.replay)
        except ArenaError:
            raise MissingError(f"The replay of match {number} cannot be read.") from None

    async def follow(self) -> None:
        """Snapshots are taken in a worker, since a thread would hold up the pages."""
        async with Pool(0) as pool, asyncio.TaskGroup() as tasks:
            taking: asyncio.Task[None] | None = None
            while True:
                await asyncio.sleep(_PULSE_SECONDS)
                try:
                    pulse = await asyncio.to_thread(self._read_pulse)
                except ArenaError as error:
                    log.debug("The site cannot read the league: %s", error)
                    continue
                self.state = self.state._replace(pulse=pulse)
                if pulse.revision != self.state.snapshot.revision and (taking is None or taking.done()):
                    taking = tasks.create_task(self._renew(pool))

    async def _renew(self, pool: Pool) -> None:
        self.visited = False
        try:
            snapshot = await pool.run(self._job)
            self.state = State(snapshot, self.state.pulse, self._sport(snapshot))
        except (ArenaError, WorkerLostError) as error:
            log.warning("The site's standings could not be renewed: %s", error)
        began, rest = time.monotonic(), max(_REST * self.state.snapshot.seconds, _LEAST_REST_SECONDS)
        while self.state.pulse.is_running:
            if time.monotonic() - began > (rest if self.visited else max(rest, _UNVISITED_SECONDS)):
                break
            await asyncio.sleep(_PULSE_SECONDS / 4)

    def _sport(self, snapshot: Snapshot) -> Sport:
        identity = snapshot.identity
        return describe(identity.scenario, identity.settings, reveal=self._reveal or identity.formats == [EVALUATION])

    def _read_pulse(self) -> Pulse:
        with Store(self.path) as store, store.transaction():
            if not is_running(self.path):
                return Pulse(store.revision())
            online = frozenset(name for name, team in Teams(store).all().items() if team.presence.online)
            revision, is_paused = store.revision(), Journal(store).pause() is not None
        # A match that is over between two pulses would be over before anyone had tuned in.
        seen, self._in_play = self._in_play, {each.number: each.replay.entrants for each in self.broadcasts.matches()}
        live = tuple(each for each in self._in_play.items() if each[0] in seen)
        return Pulse(revision, True, is_paused, online, live)
