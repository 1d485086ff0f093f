"""A real server on loopback, a small league behind it, and clients that speak the protocol by hand.

Run as a module, it is a server to pause or kill: it prints its address, and how one match of a against b ended.
"""

import asyncio
import itertools
import sys
from contextlib import AsyncExitStack, asynccontextmanager

import grpc
import numpy as np
from arena_tug import Tug

from arena import client
from arena.match.clock import TimeControl
from arena.match.referee import warm_up
from arena.match.terms import Terms, seeded_key
from arena.outcome import Entrant
from arena.server import Lobby, Server
from arena.server.office import RefusalError
from arena.v1 import lobby_pb2, lobby_pb2_grpc, match_pb2
from arena.v1.match_pb2 import PlayRequest, PlayResponse
from tests.support.agents import HOVER, hover
from tests.support.matches import make_terms


def channel_to(address, *options):
    return grpc.aio.insecure_channel(
        address, [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1), *options]
    )


def bearer(name):
    return [("authorization", f"Bearer token-{name}")]


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)


async def status(call):
    return await call.code(), await call.details()


async def play_out(table):
    result = await table.play()
    table.announce(result)
    return result


@asynccontextmanager
async def open_table(terms=None, **clock):
    """The server, the table, and a task that plays it and announces the result."""
    terms = terms or make_terms(4)
    warm_up(terms.scenario)
    async with Server() as server, server.table(terms, [TimeControl(**clock)] * 2) as table:
        task = asyncio.create_task(play_out(table))
        try:
            yield server, table, task
        finally:
            task.cancel()


class SmallLeague:
    """An Office with its lobby and server. The token of NAME is "token-NAME", unless it is in `withdrawn`."""

    broadcasts = None  # for a test of the live feed to set

    def __init__(self, scenario=None, games=4, *, listen="127.0.0.1:0", clock=None, matches_at_once=4, **options):
        self.scenario, self.games, self.clock = scenario or Tug(), games, TimeControl(**clock or {})
        self.withdrawn, self.transient, self.admitted, self.changes = set(), set(), [], 0
        self.admitting = asyncio.Event()  # cleared to hold admissions up
        self.admitting.set()
        self.table_of_standings, self.records, self.replays, self.places = None, [], {}, 1
        self.lobby = Lobby("Test league", self.scenario, games, self.clock, self, matches_at_once=matches_at_once)
        self.server = Server(listen, self.lobby, **options)
        self._numbers, self._stack = itertools.count(1), AsyncExitStack()

    async def __aenter__(self):
        warm_up(self.scenario)
        await self._stack.enter_async_context(self.server)
        self.address = self.server.address
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    def authenticate(self, token):
        return token.removeprefix("token-") if token.startswith("token-") and token not in self.withdrawn else None

    def is_transient(self, name):
        return name in self.transient

    async def admit(self, entrant):
        self.admitted.append(entrant)
        await self.admitting.wait()
        if entrant.version == "one too many":
            raise RefusalError(grpc.StatusCode.FAILED_PRECONDITION, "no more versions today")

    def attendance_changed(self):
        self.changes += 1

    async def practice(self, name, opponent):
        if opponent != "house:pro":
            raise RefusalError(grpc.StatusCode.INVALID_ARGUMENT, f"there is no {opponent}")
        if not self.places:
            raise RefusalError(grpc.StatusCode.RESOURCE_EXHAUSTED, "every place is taken")
        table = await self._stack.enter_async_context(self.server.table(self.terms(name, opponent), [self.clock] * 2))
        house = self.scenario.house()["pro"]
        self.start(asyncio.to_thread(client.play_seat, self.server.local_address, table.tickets[1], house))
        self.start(play_out(table))
        return table.tickets[0]

    async def standings(self):
        return self.table_of_standings

    async def matches(self, after, limit, name):
        later = (each for each in self.records if each.number > after)
        return [each for each in later if name is None or name in dict(each.entrants)][:limit]

    async def replay(self, match):
        if match not in self.replays:
            raise RefusalError(grpc.StatusCode.NOT_FOUND, "there is no such match")
        return self.replays[match]

    def start(self, work):
        """A task that does not outlive the league."""
        task = asyncio.create_task(work)
        self._stack.callback(task.cancel)
        return task

    def terms(self, *names):
        return Terms(self.scenario, tuple(Entrant(name, "1") for name in names), self.games, seeded_key(1))

    async def enter(self, name, agent=hover, address=None, **options):
        """The task of a real client, once it is online."""
        task = self.start(client.compete(address or self.address, agent, token=f"token-{name}", **options))
        await until(lambda: task.done() or Entrant(name, "1") in self.lobby.online)
        if task.done():
            task.result()
        return task

    @asynccontextmanager
    async def seated(self, *names):
        terms, number = self.terms(*names), next(self._numbers)
        async with self.server.table(terms, [self.clock] * 2) as table, AsyncExitStack() as seats:
            for seat, entrant in enumerate(terms.entrants):
                seats.enter_context(self.lobby.assigned(entrant, number, table.tickets[seat]))
            yield table

    async def play(self, *names):
        async with self.seated(*names) as table:
            return await play_out(table)

    def dial(self, *options):
        channel = channel_to(self.address, *options)
        self._stack.push_async_callback(channel.close)
        return channel

    async def join(self, name, **hello):
        """A lobby stream by hand, on which Hello has been sent."""
        call = lobby_pb2_grpc.LobbyServiceStub(self.dial()).Join(metadata=bearer(name))
        await call.write(lobby_pb2.JoinRequest(hello=lobby_pb2.Hello(**{"version": "1"} | hello)))
        return call

    async def welcomed(self, name, **hello):
        call = await self.join(name, **hello)
        assert (await call.read()).HasField("welcome")
        return call


class HandClient:
    def __init__(self, channel):
        self.channel = channel
        self.call = self.channel.stream_stream("/arena.v1.MatchService/Play", None, PlayResponse.FromString)()

    async def send(self, **payload):
        await self.call.write(PlayRequest(**payload).SerializeToString())

    async def claim(self, ticket):
        await self.send(claim=match_pb2.Claim(ticket=ticket))
        self.briefing = (await self.call.read()).briefing
        return self.briefing

    async def ready(self, ticket):
        """Returns the first tick."""
        await self.claim(ticket)
        await self.send(ready=match_pb2.Ready())
        return (await self.call.read()).tick

    async def answer(self, tick, **changes):
        spec = self.briefing.scenario.spec
        actions = np.zeros((len(tick.games) // 4, spec.drones, len(spec.controls)), np.float32)
        actions[..., 0] = HOVER
        await self.send(actions=match_pb2.Actions(**{"sequence": tick.sequence, "values": actions.tobytes()} | changes))

    async def play_on(self, tick):
        while True:
            await self.answer(tick)
            response = await self.call.read()
            if response.HasField("result"):
                return response.result
            tick = response.tick


async def _serve_one_match(bank_seconds):
    async with SmallLeague(clock={"bank_seconds": bank_seconds}) as league:
        league.transient.add("b")
        print(league.address, flush=True)
        await until(lambda: len(league.lobby.online) == 2)
        result = await league.play("a", "b")
        print(sum(result.forfeits), result.digest, league.server.lag_seconds, flush=True)
        league.lobby.say_goodbye("Over.")


if __name__ == "__main__":
    asyncio.run(_serve_one_match(float(sys.argv[1])))
