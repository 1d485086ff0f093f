"""Has each of a league's pairings played in the way that suits its entrants, and records the result."""

import asyncio
import logging
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from arena.league.archive import Archive
from arena.league.file import League
from arena.league.folder import replay_name
from arena.league.formats import Ladder
from arena.league.log import LoggedMatch, Pairing
from arena.league.store import Store
from arena.league.teams import Kind
from arena.match.referee import Referee
from arena.match.result import MatchResult
from arena.match.terms import Terms, secret_key, seeded_key
from arena.outcome import Fault, Forfeit
from arena.runner.host import KilledError, VoidError, hang_limit_only, seat_workers
from arena.runner.jobs import ConfinedModel, Contestant, PinnedAgent
from arena.runner.roll import Roll
from arena.runner.venue import Venue
from arena.server import Lobby, Server, Table

if TYPE_CHECKING:
    from arena.runner.cluster.hosts import HostedTable, Hosts

log = logging.getLogger(__name__)


class Umpire:
    """`agents` are the organizer's own, by name. `recorded` is told of each result."""

    def __init__(
        self,
        league: League,
        store: Store,
        roll: Roll,
        venue: Venue,
        server: Server,
        lobby: Lobby,
        agents: Mapping[str, PinnedAgent],
        recorded: Callable[[MatchResult], None],
    ) -> None:
        self.archive = Archive(store, league.limits.replay_gigabytes)
        self._league, self._store, self._roll, self._venue = league, store, roll, venue
        self._server, self._lobby, self._agents, self._recorded = server, lobby, agents, recorded
        self.hosts: Hosts | None = None
        self._seats: set[tuple[str, Table | HostedTable, int]] = set()  # where each team is playing over gRPC
        self._unexcused: set[str] = set()  # teams whose worker was killed, until they finish a match

    async def play(self, pairing: Pairing) -> LoggedMatch | None:
        """None if an entrant has left since the match was started, and so was never told of it, or if it is
        void, through the organizer's doing or the loss of a worker.
        """
        league, roll, number = self._league, self._roll, pairing.number
        entrants = [roll.entrants[seat] for seat in pairing.seats]
        first, second = (each.entrant for each in entrants)
        remote = {seat: each for seat, each in enumerate((first, second)) if roll.teams[each.name].kind == Kind.REMOTE}
        missing = [seat for seat, each in remote.items() if each not in self._lobby.online]
        is_walkover = all(roll.is_overdue(remote[seat].name, league.stages[pairing.stage]) for seat in missing)
        if any(each.retired for each in entrants) or not is_walkover:
            return None

        is_secret = league.seed is None or any(each.outsider for each in entrants)
        key = secret_key() if is_secret else seeded_key(league.seed or 0, number)
        replay = self._store.folder.absolute() / replay_name(number)
        terms = Terms(league.scenario, (first, second), league.games, key, replay)
        if missing:
            result = await asyncio.to_thread(_walkover, terms, missing)
            for entrant in (each for seat, each in remote.items() if seat not in missing):
                self._lobby.notify(entrant.name, f"Match {number} is won: the opponent did not show up.")
            return await self._record(pairing, result, missing)
        if first.name in self._agents and second.name in self._agents:
            result = await self._venue.play(terms, (self._agents[first.name], self._agents[second.name]))
            return await self._record(pairing, result)
        try:
            return await self._play_over_grpc(pairing, terms)
        except VoidError as void:
            if isinstance(void, KilledError):
                self._unexcused.add(terms.entrants[void.seat].name)
            log.info("Match %d is called off, and counts for nothing: %s", number, void)
            return None

    def forfeit(self, name: str, fault: Fault) -> None:
        """All that a command is playing."""
        for _, table, seat in [each for each in self._seats if each[0] == name]:
            assert isinstance(table, Table)
            table.forfeit(seat, fault)

    def call_off(self, name: str) -> None:
        """All that the team is playing over gRPC. A forfeit would be a result that nobody earned."""
        for _, table, _ in [each for each in self._seats if each[0] == name]:
            table.void(VoidError(f"the organizer has changed the entry of {name}"))

    async def _play_over_grpc(self, pairing: Pairing, terms: Terms) -> LoggedMatch:
        names = [entrant.name for entrant in terms.entrants]
        hosted = {seat: agent for seat, name in enumerate(names) if (agent := self._hosted(name))}
        async with AsyncExitStack() as seats:
            table, address = await self._lay_table(seats, pairing, terms, hosted)
            for seat, entrant in enumerate(terms.entrants):
                if seat not in hosted:
                    seats.enter_context(self._lobby.assigned(entrant, pairing.number, table.tickets[seat], address))
                self._seats.add((entrant.name, table, seat))
                seats.callback(self._seats.remove, (entrant.name, table, seat))
            result = await table.play()
            logged = await self._record(pairing, result)
            table.announce(result)
        self._unexcused -= {name for name, fault in zip(names, result.faults, strict=True) if not fault}
        return logged

    async def _lay_table(
        self, parts: AsyncExitStack, pairing: Pairing, terms: Terms, hosted: Mapping[int, Contestant]
    ) -> tuple["Table | HostedTable", str]:
        """With workers at the `hosted` seats, and its address unless it is on the league's own server."""
        pool, names = self._venue.pool, [entrant.name for entrant in terms.entrants]
        controls = [hang_limit_only(pool) if name in self._agents else self._league.clock for name in names]
        excused = [seat for seat in hosted if names[seat] not in self._unexcused]
        # A command knows only this machine's loopback.
        if self.hosts and not any(self._roll.teams[name].kind == Kind.COMMAND for name in names):
            away = await parts.enter_async_context(self.hosts.table(terms, controls, hosted, excused))
            connected = {each for seat, each in enumerate(terms.entrants) if seat not in hosted}
            if connected - self._lobby.online.keys() or any(
                self._roll.entrants[each].retired for each in pairing.seats
            ):
                raise VoidError("a team left before it could be told")
            if away:
                return away, away.address
        table = await parts.enter_async_context(self._server.table(terms, controls))
        address = self._server.local_address
        await parts.enter_async_context(seat_workers(pool, table, address, terms.scenario, hosted, excused))
        return table, ""

    def _hosted(self, name: str) -> Contestant | None:
        """What a worker is to play for this team, unless it connects."""
        team = self._roll.teams[name]
        if team.kind == Kind.MODEL:
            return ConfinedModel(self._store.folder.absolute() / team.model, self._league.limits.model_megabytes)
        return self._agents.get(name)

    async def _record(self, pairing: Pairing, result: MatchResult, missing: Collection[int] = ()) -> LoggedMatch:
        def write() -> LoggedMatch:
            logged = self._store.record(pairing, result, replay_name(pairing.number))
            self.archive.add(logged)
            return logged

        logged = await asyncio.to_thread(write)
        _log_result(pairing, result, any(self._roll.entrants[seat].outsider for seat in pairing.seats))
        if not missing:
            self._note_conduct(pairing, result)
        self._recorded(result)
        return logged

    def _note_conduct(self, pairing: Pairing, result: MatchResult) -> None:
        stage = self._league.stages[pairing.stage]
        # A bench goes by the clock, so it would make a seeded league differ from run to run, and hold up a short one.
        benches_own = isinstance(stage, Ladder) and stage.matches is None and self._league.seed is None
        for seat, fault, forfeits in zip(pairing.seats, result.faults, result.forfeits, strict=True):
            each, crashed = self._roll.entrants[seat], fault is not None or 2 * forfeits > result.games
            name, may_bench = each.entrant.name, each.outsider or benches_own
            if not each.retired and self._roll.played(name, stage, crashed=crashed, may_bench=may_bench):
                self._lobby.notify(name, self._roll.bench_notice(name) or "")


def _walkover(terms: Terms, missing: Collection[int]) -> MatchResult:
    fault = Fault(Forfeit.NO_SHOW, "still offline at the stage's deadline")
    with Referee(terms) as referee:
        referee.play([fault if seat in missing else None for seat in range(2)])
        return referee.conclude(lambda: 0)


def _log_result(pairing: Pairing, result: MatchResult, has_outsider: bool) -> None:
    if has_outsider:
        (first, second), (won, lost) = result.entrants, result.wins
        log.info("Match %d: %s %d, %s %d (%s)", pairing.number, first.name, won, second.name, lost, pairing.reason)
    for entrant, fault, games in zip(result.entrants, result.faults, result.forfeits, strict=True):
        if games:
            cause = fault or Forfeit.NON_FINITE_ACTION
            log.warning("Match %d: %s forfeited %d games by %s", pairing.number, entrant.name, games, cause)
