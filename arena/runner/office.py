"""The league as its gRPC services see it."""

import asyncio
import logging
import math
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from grpc import StatusCode

from arena.errors import ArenaError
from arena.league.file import League
from arena.league.live import Broadcasts
from arena.league.log import LoggedMatch, MatchRecord
from arena.league.store import Store
from arena.league.teams import Teams, token_hash
from arena.league.versions import change_version
from arena.outcome import Entrant
from arena.report.standings import Standings
from arena.runner.commands import Command
from arena.runner.dispatcher import Dispatcher
from arena.runner.jobs import StandingsJob
from arena.runner.practice import PracticeCourts
from arena.runner.roll import Roll
from arena.runner.worker import Pool
from arena.server.office import RefusalError

log = logging.getLogger(__name__)

_STANDINGS_REST = 4  # times as long as they took, before they are computed again


class LeagueOffice:
    dispatcher: Dispatcher  # these two need the server, which needs the office
    courts: PracticeCourts

    def __init__(self, league: League, store: Store, roll: Roll, pool: Pool, commands: Mapping[str, Command]) -> None:
        self._league, self._store, self._roll, self._pool, self._commands = league, store, roll, pool, commands
        self.broadcasts = Broadcasts(store.folder.absolute())
        self._command_tokens = {token_hash(command.token): name for name, command in commands.items()}
        self.greetings: dict[str, str] = {}  # by team: to be told once it is online
        self._admitting = asyncio.Lock()
        self._standings: asyncio.Task[Standings] | None = None
        self._standings_expire, self._standings_are_stale = 0.0, True

    def authenticate(self, token: str) -> str | None:
        key = token_hash(token)
        return self._roll.token_owners.get(key) or self._command_tokens.get(key)

    def is_transient(self, name: str) -> bool:
        return name in self._commands

    async def admit(self, entrant: Entrant) -> None:
        await asyncio.shield(self._enrol(entrant))  # the store and the roll must agree even if it hangs up meanwhile
        if entrant.name in self._commands:
            self._commands[entrant.name].has_joined = True
        else:
            log.info("%s joined with version %s", *entrant)

    def attendance_changed(self) -> None:
        self.dispatcher.changed.set()

    def results_changed(self) -> None:
        self._standings_are_stale = True

    async def practice(self, name: str, opponent: str) -> str:
        return await self.courts.open(name, opponent)

    async def standings(self) -> Standings:
        """From a worker, which leaves the matches their interpreter, and seldom enough to leave them the cores."""
        if self._standings is None or (self._standings_are_stale and time.monotonic() > self._standings_expire):
            self._standings_expire, self._standings_are_stale = math.inf, False
            self._standings = asyncio.create_task(self._compute_standings())
        return await asyncio.shield(self._standings)

    async def matches(self, after: int, limit: int, name: str | None) -> list[MatchRecord]:
        def read() -> list[MatchRecord]:
            with Store(self._store.folder) as store:  # its own, so that results are not held up
                try:
                    team = name and Teams(store).find(name).name
                except ArenaError as error:
                    raise RefusalError(StatusCode.NOT_FOUND, str(error)[:200]) from None
                return store.records(after, limit, team)

        return await asyncio.to_thread(read)

    async def replay(self, match: int) -> Path:
        found: LoggedMatch | None = await asyncio.to_thread(self._store.match, match)
        if not (found and found.replay):
            cause = f"the replay of match {match} is no longer kept" if found else f"no match {match} has finished"
            raise RefusalError(StatusCode.NOT_FOUND, cause)
        return self._store.folder / found.replay

    async def _enrol(self, entrant: Entrant) -> None:
        async with self._admitting:
            current = self._roll.current.get(entrant.name)
            if current and current.entrant == entrant:
                return
            if entrant.name in self._commands:
                await asyncio.to_thread(Teams(self._store).enrol, *entrant)
            elif current:
                index, limit = self.dispatcher.stage_in_hand, self._league.limits.versions_per_day
                fixed_in = index if self._league.stages[index].fixes_versions else None
                change = self._store, current, entrant.version, limit, fixed_in, datetime.now(UTC)
                if refusal := await asyncio.to_thread(change_version, *change):
                    log.info("%s was refused with version %s: %s", *entrant, refusal)
                    raise RefusalError(StatusCode.FAILED_PRECONDITION, refusal)
                if old := current.entrant.version:
                    notice = f"This version retires {old}, and has its own results. The limit is {limit} changes a day."
                    self.greetings[entrant.name] = notice
            self._roll.start_afresh(entrant.name)
            await self._roll.refresh()
            self.results_changed()

    async def _compute_standings(self) -> Standings:
        began = time.monotonic()
        try:
            return await self._pool.run(StandingsJob(self._store.folder.absolute()))
        except Exception as error:
            self._standings_are_stale = True
            log.warning("The standings could not be computed: %s", error)
            raise RefusalError(StatusCode.UNAVAILABLE, "the standings could not be computed") from None
        finally:
            self._standings_expire = time.monotonic() + _STANDINGS_REST * (time.monotonic() - began)
