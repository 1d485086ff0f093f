"""Running a league from its file to its last match."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from os import PathLike
from pathlib import Path

from arena.errors import ArenaError
from arena.league.file import League, read_league
from arena.league.folder import issue_tokens, new_token, open_to_run, replay_name
from arena.league.log import Enrolment, LoggedMatch, Pairing, check_label
from arena.league.standings import standings
from arena.league.store import Store
from arena.match.referee import warm_up
from arena.match.result import MatchResult
from arena.match.terms import Terms, secret_key, seeded_key
from arena.outcome import Entrant, Fault, Forfeit
from arena.policies import AgentReference
from arena.report.standings import Standings
from arena.runner.commands import Command
from arena.runner.dispatcher import Attendance, Dispatcher, Progress
from arena.runner.host import hang_limit_only, pin, play_in_worker, seat_workers
from arena.runner.jobs import PinnedAgent
from arena.runner.loop import run_to_end
from arena.runner.worker import Pool
from arena.server import Lobby, Server, Table
from arena.server.server import ANY_LOOPBACK_PORT
from arena.wire.channels import check_address

log = logging.getLogger(__name__)

DEFAULT_ADDRESS = "127.0.0.1:50051"
_UNRESPONSIVE = (Forfeit.TIMEOUT, Forfeit.DISCONNECTED, Forfeit.NO_SHOW)


def default_folder(league_file: Path) -> Path:
    return league_file.parent / "runs" / league_file.stem


def run_league(
    file: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    listen: str | None = None,
    plaintext: bool = False,
    workers: int | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Standings:
    """Start or resume the league in the folder `out`, and return its standings when the last stage ends.

    `out` defaults to runs/NAME beside the file. `listen` defaults to 127.0.0.1:50051 in a league with remote
    competitors, and to a free loopback port in any other. `workers`, by default the number of cores, is how many
    matches with an `agent` entrant are played at once. It is safe to interrupt: unfinished matches are played again.
    """
    league, folder = read_league(Path(file)), Path(out) if out else default_folder(Path(file))
    if workers is not None and workers < 1:
        raise ArenaError(f"A league needs at least one worker, not {workers}.")
    remote = any(entry.is_remote for entry in league.entries.values())
    address = listen or (DEFAULT_ADDRESS if remote else ANY_LOOPBACK_PORT)
    check_address(address, plaintext=plaintext)  # before anything is written
    with open_to_run(folder, league) as store:
        run = _LeagueRun(league, folder, store, workers or os.cpu_count() or 1, progress)
        try:
            run_to_end(run.serve(address, plaintext))
        except ExceptionGroup as failures:  # the first stopped the league, and the rest follow from it
            raise failures.exceptions[0] from None
    return standings(folder)


class _LeagueRun:
    def __init__(
        self, league: League, folder: Path, store: Store, workers: int, progress: Callable[[Progress], None]
    ) -> None:
        self._league, self._folder, self._store = league, folder, store
        self._entrants: list[Enrolment] = []  # the store's, from `_enrol` on
        self._dispatcher = Dispatcher(league, store, workers, self._attendance, self._play, progress)
        self._pool = Pool(league.hang_seconds)
        self._lobby = Lobby(league.name, league.scenario, self._authenticate, self._admit, self._dispatcher.changed.set)
        self._admitting = asyncio.Lock()
        self._agents: dict[str, PinnedAgent] = {}
        self._commands = {
            name: Command(name, entry.command, league.folder, partial(self._forfeit, name))
            for name, entry in league.entries.items()
            if entry.command
        }
        self._command_tokens = {new_token(): name for name in self._commands}  # good for this run only
        self._seats: dict[str, tuple[Table, int]] = {}  # where each connected entrant is playing

    async def serve(self, address: str, plaintext: bool) -> None:
        self._server = server = Server(address, self._lobby, plaintext=plaintext)
        async with self._pool:
            await self._enrol()
            warm_up(self._league.scenario)
            async with server, asyncio.TaskGroup() as tasks:
                if len(self._agents) < len(self._league.entries):
                    log.info("Listening on %s", server.address)
                keepers = [
                    tasks.create_task(self._commands[name].keep_running(server.local_address, token))
                    for token, name in self._command_tokens.items()
                ]
                await self._gather()
                await self._dispatcher.run(tasks)
                self._lobby.say_goodbye("The league has ended.")
                await asyncio.gather(*(command.finish() for command in self._commands.values()))
                for keeper in keepers:
                    keeper.cancel()

    async def _gather(self) -> None:
        """Give everyone time to connect, or the quickest would use up a stage's matches."""
        expected, seconds = set(self._commands), self._league.clock.ready_seconds
        remote = {name for name, entry in self._league.entries.items() if entry.is_remote}
        if remote and not self._dispatcher.is_finished:
            log.info("Waiting up to %g s for the competitors to connect", seconds)
            expected |= remote
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while expected - {entrant.name for entrant in self._lobby.online}:
                    await self._dispatcher.changed.wait()
                    self._dispatcher.changed.clear()
        for command in self._commands.values():
            if not command.has_joined:
                raise command.failure_to_join(f"was still not ready after {seconds:g} s")

    async def _enrol(self) -> None:
        """Nothing is written until every agent has loaded."""
        league, store = self._league, self._store
        for name, entry in league.entries.items():
            if entry.agent:
                try:
                    reference = AgentReference(entry.agent, league.folder)
                    agent = await pin(self._pool, reference, league.scenario)
                except ArenaError as error:
                    raise ArenaError(f"Entrant '{name}': {error}") from None
                self._agents[name] = PinnedAgent(reference, entry.version, hashed=False) if entry.version else agent
        with store.transaction():
            store.retire_all_but(league.entries)
            for name, entry in league.entries.items():
                store.enrol(name, self._agents[name].version if entry.agent else None)
        self._entrants = store.entrants()
        for path in issue_tokens(self._folder, store, league):
            log.info("A token to hand out: %s", path)

    async def _authenticate(self, token: str) -> str | None:
        if token in self._command_tokens:
            return self._command_tokens[token]
        name = await asyncio.to_thread(self._store.token_owner, token)
        entry = self._league.entries.get(name or "")
        return entry.name if entry and entry.is_remote else None

    async def _admit(self, entrant: Entrant) -> None:
        check_label(entrant.version, "A version")

        async def enrol() -> None:
            async with self._admitting:
                await asyncio.to_thread(self._store.enrol, *entrant)
                self._entrants = await asyncio.to_thread(self._store.entrants)

        await asyncio.shield(enrol())  # the store and our copy must agree even if the entrant hangs up meanwhile
        if entrant.name in self._commands:
            self._commands[entrant.name].has_joined = True
        else:
            log.info("%s joined with version %s", *entrant)

    def _attendance(self) -> Attendance:
        """The organizer's own entrants are always online: a command that is down forfeits, and holds nobody up."""
        entries, connected = self._league.entries, self._lobby.online
        active = (each for each in self._entrants if not each.retired)
        online = {each.id for each in active if not entries[each.entrant.name].is_remote or each.entrant in connected}
        return Attendance(self._entrants, online)

    async def _play(self, pairing: Pairing) -> LoggedMatch:
        league, number = self._league, pairing.number
        first, second = (self._entrants[seat].entrant for seat in pairing.seats)
        own_code = not (league.entries[first.name].is_remote or league.entries[second.name].is_remote)
        key = seeded_key(league.seed, number) if own_code and league.seed is not None else secret_key()
        terms = Terms(
            league.scenario, (first, second), league.games, key, self._folder.absolute() / replay_name(number)
        )
        if first.name in self._agents and second.name in self._agents:
            result = await play_in_worker(self._pool, terms, (self._agents[first.name], self._agents[second.name]))
            return await self._record(pairing, result)
        return await self._play_over_grpc(pairing, terms)

    async def _play_over_grpc(self, pairing: Pairing, terms: Terms) -> LoggedMatch:
        names = [entrant.name for entrant in terms.entrants]
        agents = {seat: self._agents[name] for seat, name in enumerate(names) if name in self._agents}
        controls = [hang_limit_only(self._pool) if seat in agents else self._league.clock for seat in range(2)]
        async with self._server.table(terms, controls) as table, AsyncExitStack() as seats:
            await seats.enter_async_context(
                seat_workers(self._pool, table, self._server.local_address, terms.scenario, agents)
            )
            for seat in {0, 1} - agents.keys():
                seats.enter_context(self._lobby.assigned(terms.entrants[seat], pairing.number, table.tickets[seat]))
                self._seats[names[seat]] = table, seat
                seats.callback(self._seats.pop, names[seat])
            result = await table.play()
            logged = await self._record(pairing, result)
            table.announce(result)
        for name, fault in zip(names, result.faults, strict=True):
            if name in self._commands and fault and fault.reason in _UNRESPONSIVE:
                await self._commands[name].restart()
        return logged

    async def _record(self, pairing: Pairing, result: MatchResult) -> LoggedMatch:
        logged = await asyncio.to_thread(self._store.record, pairing, result, replay_name(pairing.number))
        for entrant, fault, games in zip(result.entrants, result.faults, result.forfeits, strict=True):
            if games:
                cause = fault or Forfeit.NON_FINITE_ACTION
                log.warning("Match %d: %s forfeited %d games by %s", pairing.number, entrant.name, games, cause)
        return logged

    def _forfeit(self, name: str, fault: Fault) -> None:
        if name in self._seats:
            table, seat = self._seats[name]
            table.forfeit(seat, fault)
