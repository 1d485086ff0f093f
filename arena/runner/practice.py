"""Unrated matches against the house, which leave no record."""

import asyncio
import logging

from grpc import StatusCode

from arena.errors import ArenaError
from arena.league.file import League
from arena.match.terms import Terms, secret_key
from arena.outcome import Entrant
from arena.policies import AgentReference
from arena.policies.house import load_house
from arena.runner.host import hang_limit_only, seat_workers
from arena.runner.jobs import PinnedAgent
from arena.runner.worker import Pool
from arena.server import Server
from arena.server.office import RefusalError

log = logging.getLogger(__name__)


class PracticeCourts:
    """They have workers of their own, so that practice never holds up a rated match."""

    def __init__(self, league: League, pool: Pool, server: Server) -> None:
        self._league, self._pool, self._server = league, pool, server
        self._matches: dict[str, asyncio.Task[None]] = {}  # by team

    def __len__(self) -> int:
        return len(self._matches)

    async def open(self, name: str, opponent: str) -> str:
        """The team's ticket. Raises RefusalError."""
        limit = self._league.limits.practice_matches
        if not limit:
            raise RefusalError(StatusCode.FAILED_PRECONDITION, "this league offers no practice")
        agent = await asyncio.to_thread(self._house_agent, opponent)
        if name in self._matches or len(self._matches) >= limit:
            cause = f"{name} is practising already" if name in self._matches else "every practice place is taken"
            raise RefusalError(StatusCode.RESOURCE_EXHAUSTED, cause)
        ticket: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        task = self._matches[name] = asyncio.create_task(self._play(name, agent, ticket))
        task.add_done_callback(lambda _: (self._matches.pop(name), ticket.cancel()))
        return await asyncio.shield(ticket)

    def stop(self, name: str) -> None:
        if name in self._matches:
            self._matches[name].cancel()

    async def close(self) -> None:
        for name in self._matches:
            self.stop(name)
        await asyncio.gather(*self._matches.values(), return_exceptions=True)

    def _house_agent(self, opponent: str) -> PinnedAgent:
        """The name comes from a stranger, so it must never reach the loader of files and modules."""
        kind, _, name = opponent.partition(":")
        try:
            if kind != "house":
                raise ArenaError("practice is against a house agent, such as house:pro")
            _, version = load_house(name[:64], self._league.scenario)
            return PinnedAgent(AgentReference(opponent), version)
        except ArenaError as error:
            raise RefusalError(StatusCode.INVALID_ARGUMENT, str(error)) from None

    async def _play(self, name: str, agent: PinnedAgent, ticket: asyncio.Future[str]) -> None:
        league, server = self._league, self._server
        entrants = Entrant(name, ""), Entrant(str(agent.reference), agent.version)
        terms = Terms(league.scenario, entrants, league.games, secret_key())
        try:
            async with (
                server.table(terms, [league.clock, hang_limit_only(self._pool)]) as table,
                seat_workers(self._pool, table, server.local_address, league.scenario, {1: agent}),
            ):
                ticket.set_result(table.tickets[0])
                table.announce(await table.play())
        except Exception as error:  # nothing is at stake, so the league goes on
            log.warning("The practice of %s failed: %s", name, error)
