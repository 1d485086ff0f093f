"""One run of a league's server: puts its parts together, keeps time, and carries out the organizer's orders."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import NamedTuple

from arena.errors import ArenaError
from arena.league.endpoint import read_endpoint, write_endpoint
from arena.league.file import League
from arena.league.formats import Attendance, Ladder
from arena.league.journal import Action, Journal, Note
from arena.league.log import LoggedMatch, Pairing
from arena.league.store import Store
from arena.league.teams import Kind, Teams
from arena.league.tokens import issue_missing_tokens, token_file
from arena.match.referee import warm_up
from arena.match.result import MatchResult
from arena.outcome import Fault, Forfeit
from arena.policies import AgentReference
from arena.runner.commands import Command
from arena.runner.dispatcher import Dispatcher, Progress
from arena.runner.host import pin
from arena.runner.hosting import Hosting
from arena.runner.jobs import PinnedAgent
from arena.runner.loop import each_of
from arena.runner.metrics import Metrics
from arena.runner.office import LeagueOffice
from arena.runner.practice import PracticeCourts
from arena.runner.process import cores
from arena.runner.roll import Roll
from arena.runner.umpire import Umpire
from arena.runner.venue import Venue
from arena.server import Lobby, Server

log = logging.getLogger(__name__)

_BEAT_SECONDS = 0.25
_UNRESPONSIVE = (Forfeit.TIMEOUT, Forfeit.DISCONNECTED, Forfeit.NO_SHOW)
_EXPULSIONS = {
    Action.ROTATE: "the organizer has replaced this token",
    Action.MODEL: "the league now plays this team's model file for it",
    Action.REMOVE: "the organizer has removed this entrant",
    Action.DISQUALIFY: "the organizer has disqualified this entrant",
}


class Services(NamedTuple):
    hosting: Hosting
    metrics: str | None  # HOST:PORT
    reflection: bool


class Season:
    def __init__(
        self,
        league: League,
        store: Store,
        venue: Venue,
        device: str | None,
        progress: Callable[[Progress], None],
        drain: threading.Event,
    ) -> None:
        self._league, self._store, self._venue, self._progress, self._drain = league, store, venue, progress, drain
        self._roll, self._pool, self._device = Roll(store, league.stages), venue.pool, device
        self._commands = {
            name: Command(name, entry.command, league.folder, partial(self._forfeit, name))
            for name, entry in league.entries.items()
            if entry.command
        }
        self._office = LeagueOffice(league, store, self._roll, self._pool, self._commands)
        slots = league.limits.matches_per_entrant
        self._lobby = Lobby(
            league.name, league.scenario, league.games, league.clock, self._office, matches_at_once=slots
        )
        self._told: set[str] = set()  # online teams that know of any pause or bench
        self._dispatcher: Dispatcher | None = None

    async def run(self, services: Services) -> None:
        async with AsyncExitStack() as parts:
            agents = await self._enrol()
            warm_up(self._league.scenario)
            dispatcher = Dispatcher(
                self._league, self._store, self._venue.workers, self._attendance, self._play, self._progress
            )
            if dispatcher.is_reproducible and (most := self._league.lookahead) < self._venue.workers:
                log.warning("With a seed it plays %d matches at once. Raise `lookahead` to use every worker.", most)
            self._dispatcher = self._office.dispatcher = dispatcher
            server = await self._serve(services, agents, parts)
            async with asyncio.TaskGroup() as tasks:
                chores = [
                    tasks.create_task(self._keep_time(dispatcher, server)),
                    *(tasks.create_task(each.keep_running(server.local_address)) for each in self._commands.values()),
                ]
                if hosts := self._umpire.hosts:
                    chores.append(tasks.create_task(hosts.keep(self._has_outsiders)))
                await self._gather(dispatcher)
                has_ended = await dispatcher.run(tasks)
                if has_ended:
                    self._lobby.say_goodbye("The league has ended.")
                    await asyncio.gather(*(command.finish() for command in self._commands.values()))
                for chore in chores:
                    chore.cancel()
            await self._roll.pass_time(0, (), None, ())
            await self._roll.save()

    async def _enrol(self) -> dict[str, PinnedAgent]:
        """Nothing is written until every agent has loaded."""
        league, store, teams = self._league, self._store, Teams(self._store)
        names = [name for name, entry in league.entries.items() if entry.agent]
        agents = dict(zip(names, await each_of(names, self._pin, min(self._venue.workers, cores())), strict=True))
        with store.transaction():
            teams.follow_file(league.entries)
            for name, agent in agents.items():
                teams.enrol(name, agent.version)
            for name in issue_missing_tokens(store):
                log.info("A token to hand out: %s", token_file(store.folder, name))
            Journal(store).mark_applied(max(Journal(store).orders(), default=0))
        await self._roll.refresh()
        self._announce_what_holds_play()
        return agents

    async def _pin(self, name: str) -> PinnedAgent:
        entry = self._league.entries[name]
        try:
            reference = AgentReference(entry.agent or "", self._league.folder, device=self._device)
            agent = await pin(self._pool, reference, self._league.scenario)
        except ArenaError as error:
            raise ArenaError(f"Entrant '{name}': {error}") from None
        return PinnedAgent(reference, entry.version, hashed=False) if entry.version else agent

    def _announce_what_holds_play(self) -> None:
        folder, roll = self._store.folder, self._roll
        for team in (team for team in roll.teams.values() if team.name in self._league.entries and not team.is_entered):
            log.info("%s is %s. `arena reinstate` lets it play again.", team.name, team.status)
        if len(roll.current) < 2:
            log.info("Waiting for entrants. Add them with: arena entrants add %s NAME", folder)
        if roll.pause:
            log.info("The league is paused (%s). Go on with: arena resume %s", roll.pause.reason, folder)
        for number, stage in enumerate(self._league.stages, 1):
            for what, moment in (("starts", stage.starts), ("ends", stage.deadline)):
                if moment:
                    log.info("Stage %d %s at %s", number, what, moment.isoformat(" ", "seconds"))

    async def _serve(self, services: Services, agents: dict[str, PinnedAgent], parts: AsyncExitStack) -> Server:
        league, store, roll, hosting = self._league, self._store, self._roll, services.hosting
        last, has_remote = read_endpoint(store), any(roll.teams[name].kind == Kind.REMOTE for name in roll.current)
        is_open = len(roll.current) < 2 or any(stage.deadline for stage in league.stages)
        listen = hosting.choose_listen(last, expects_competitors=has_remote or is_open)
        last = read_endpoint(store, like=listen) or last
        certificate = hosting.choose_certificate(listen, store.folder)
        server = Server(
            listen, self._lobby, certificate=certificate, plaintext=hosting.plaintext, reflection=services.reflection
        )
        self._office.courts = PracticeCourts(league, self._pool, server)
        self._umpire = Umpire(league, store, roll, self._venue, server, self._lobby, agents, self._recorded)
        self._metrics = Metrics(server, self._gauges())
        if services.metrics:
            log.info("Metrics at http://%s/metrics", parts.enter_context(self._metrics.served(services.metrics)))
        await parts.enter_async_context(server)
        parts.push_async_callback(self._office.courts.close)

        endpoint = hosting.endpoint(server.address, certificate, last)
        write_endpoint(store, endpoint)
        if not hosting.is_behind_proxy(endpoint):  # which would hide any other server
            share_cores = len(agents) > 1
            self._umpire.hosts = self._venue.hosts(league.scenario, server, endpoint.address, share_cores=share_cores)
        if is_open or len(agents) < len(roll.current) or hosting.listen:
            log.info("Listening on %s", server.address)
        if has_remote or hosting.listen:
            log.info("Competitors run: %s", endpoint.connect_command("..."))
        if last and has_remote and last[1:] != endpoint[1:]:
            log.warning("That has changed. Any who were told before have: %s", last.connect_command("..."))
        return server

    def _gauges(self) -> dict[str, tuple[str, Callable[[], float]]]:
        return {
            "entrants": ("Teams that are entered", lambda: len(self._roll.current)),
            "entrants_online": ("Teams that are connected", lambda: len(self._lobby.online)),
            "matches_in_play": ("Rated matches under way", lambda: self._office.dispatcher.matches_in_play),
            "practice_matches": ("Unrated matches under way", lambda: len(self._office.courts)),
            "paused": ("1 while the league is paused", lambda: self._roll.pause is not None),
            "replay_bytes": ("The size of the replays that are kept", lambda: self._umpire.archive.bytes),
        }

    async def _gather(self, dispatcher: Dispatcher) -> None:
        """Give everyone time to connect, or the quickest would use up a stage's matches."""
        expected, seconds = set(self._commands), self._league.clock.ready_seconds
        remote = {name for name in self._roll.current if self._roll.teams[name].kind == Kind.REMOTE}
        first = self._league.stages[dispatcher.stage_in_hand]
        if remote and isinstance(first, Ladder) and first.matches and not dispatcher.is_finished:
            log.info("Waiting up to %g s for the competitors to connect", seconds)
            expected |= remote
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while expected - {entrant.name for entrant in self._lobby.online}:
                    await dispatcher.changed.wait()
                    dispatcher.changed.clear()
                    if self._drain.is_set():
                        return
        for command in self._commands.values():
            if not command.has_joined:
                raise command.failure_to_join(f"was still not ready after {seconds:g} s")

    async def _keep_time(self, dispatcher: Dispatcher, server: Server) -> None:
        journal, last_beat, is_draining = Journal(self._store), time.monotonic(), False
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            # However late the beat is: time in which the server was held up counts against nobody.
            seconds, last_beat = min(time.monotonic() - last_beat, 2 * _BEAT_SECONDS), time.monotonic()
            if self._drain.is_set() and not is_draining:
                is_draining = True
                log.info("Stopping once the %d matches in play are over", dispatcher.matches_in_play)
                dispatcher.drain()
                await server.drain()
            if orders := await asyncio.to_thread(journal.orders):
                await self._roll.refresh()
                self._carry_out(list(orders.values()), dispatcher)
                await asyncio.to_thread(journal.mark_applied, max(orders))
            stage = self._league.stages[dispatcher.stage_in_hand] if dispatcher.is_open else None
            await self._roll.pass_time(seconds, self._lobby.online, stage, dispatcher.awaited)
            self._tell_arrivals()
            dispatcher.changed.set()

    def _carry_out(self, orders: list[Note], dispatcher: Dispatcher) -> None:
        for order in orders:
            log.info("%s", order)
            action, name, because = Action(order.action), order.subject, f": {order.reason}" if order.reason else ""
            if action in _EXPULSIONS and name not in self._commands:
                self._lobby.expel(name, _EXPULSIONS[action] + (because if action != Action.MODEL else ""))
                self._office.courts.stop(name)
            if action in _EXPULSIONS:
                self._umpire.call_off(name)
            elif action == Action.PAUSE:
                self._told.clear()
            elif action == Action.RESUME:
                self._lobby.notify(None, "The league has resumed.")
        actions = {order.action for order in orders}
        dispatcher.reconsider(results=not actions.isdisjoint((Action.VOID, Action.DISQUALIFY, Action.REINSTATE)))
        self._office.results_changed()

    def _tell_arrivals(self) -> None:
        """What their joining has done, and why they are getting no matches."""
        online, pause = {entrant.name for entrant in self._lobby.online}, self._roll.pause
        for name in online & self._office.greetings.keys():
            self._lobby.notify(name, self._office.greetings.pop(name))
        for name in online - self._told:
            if notice := f"The league is paused: {pause.reason}" if pause else self._roll.bench_notice(name):
                self._lobby.notify(name, notice)
        self._told = online

    def _has_outsiders(self) -> bool:
        return any(each.outsider for each in self._roll.current.values())

    def _attendance(self) -> Attendance:
        stage = self._league.stages[self._dispatcher.stage_in_hand] if self._dispatcher else None
        return self._roll.attendance(self._lobby.online, stage)

    async def _play(self, pairing: Pairing) -> LoggedMatch | None:
        return await self._umpire.play(pairing)

    def _recorded(self, result: MatchResult) -> None:
        self._metrics.count(result)
        self._office.results_changed()
        for entrant, fault in zip(result.entrants, result.faults, strict=True):
            if entrant.name in self._commands and fault and fault.reason in _UNRESPONSIVE:
                self._commands[entrant.name].restart()

    def _forfeit(self, name: str, fault: Fault) -> None:
        self._umpire.forfeit(name, fault)
