"""Each kind of bad client is refused, while two honest ones play match after match on the same port."""

import asyncio
import logging
import socket
from collections import Counter
from contextlib import ExitStack, asynccontextmanager, suppress

import grpc
import pytest
from arena_tug import Tug
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc

from arena.match.local import play_local
from arena.outcome import Entrant
from arena.server import call, listener, server
from arena.v1 import lobby_pb2, match_pb2, query_pb2
from arena.v1.lobby_pb2_grpc import LobbyServiceStub
from arena.v1.query_pb2_grpc import QueryServiceStub
from arena.wire.channels import split_address
from tests.support.agents import hover
from tests.support.server import HandClient, SmallLeague, bearer, channel_to, play_out, status, until

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

METHODS = [
    f"/{service.full_name}/{method.name}"
    for module in (lobby_pb2, query_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]
PLAY = "/arena.v1.MatchService/Play"
NEVER_READING = ("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)  # no room for unread messages
HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


@asynccontextmanager
async def busy_league(*arguments, **options):
    async with SmallLeague(*arguments, **options) as league:
        await asyncio.gather(league.enter("honest"), league.enter("upright"))
        results = []

        async def keep_playing():
            while True:
                results.append(await league.play("honest", "upright"))
                await asyncio.sleep(0.02)

        playing = league.start(keep_playing())
        yield league
        played = len(results)
        await until(lambda: len(results) > played)
        playing.cancel()
        digest = play_local(league.terms("honest", "upright"), [hover, hover]).digest
        assert {(each.forfeits, each.digest) for each in results} == {((0, 0), digest)}


@pytest.fixture
async def league():
    async with busy_league() as league:
        yield league


async def tally(calls):
    return Counter([(await each.code()).name for each in calls])


@pytest.mark.parametrize("metadata", [None, [("authorization", "Bearer a-guess")]])
async def test_every_call_without_a_good_token_is_refused_before_it_has_said_anything(league, metadata, caplog):
    caplog.set_level(logging.DEBUG, "arena")
    channel = league.dial()
    calls = [channel.stream_stream(method)(metadata=metadata) for method in METHODS]
    assert await tally(calls) == league.server.refusals == {"UNAUTHENTICATED": 9}
    assert not any(secret in caplog.text for secret in ("a-guess", "token-"))


async def test_a_made_up_ticket_or_a_token_takes_no_seat_and_anothers_old_ticket_gives_no_other(league):
    await league.enter("rival")
    async with league.seated("honest", "rival") as finished:
        await play_out(finished)
    channel = league.dial()

    def claim(ticket):
        request = match_pb2.PlayRequest(claim=match_pb2.Claim(ticket=ticket)).SerializeToString()
        return channel.unary_unary(PLAY, None, match_pb2.PlayResponse.FromString)(request, metadata=bearer("rival"))

    assert await tally(map(claim, ["", "token-honest", finished.tickets[0][:-1], "x" * 50_000])) == {"NOT_FOUND": 4}
    assert (await claim(finished.tickets[1])).result.opponent == "honest"
    assert (await tally([claim(finished.tickets[1]) for _ in range(100)]))["RESOURCE_EXHAUSTED"] > 50


@pytest.mark.parametrize(
    ("repeated", "detail"), [(True, "actions out of turn"), (False, "answered tick 1 when tick 2")]
)
async def test_a_repeated_or_stale_answer_forfeits_that_seat_alone(league, repeated, detail):
    async with league.seated("bad", "good") as table:
        match, bad, good = league.start(play_out(table)), HandClient(league.dial()), HandClient(league.dial())
        first, other = await asyncio.gather(bad.ready(table.tickets[0]), good.ready(table.tickets[1]))
        await bad.answer(first)
        if repeated:
            await bad.answer(first)
            await asyncio.sleep(0.2)
        finishing = league.start(good.play_on(other))
        if not repeated:
            await bad.call.read()
            await bad.answer(first)
        assert ((await finishing).wins, (await match).forfeits) == (4, (4, 0))
        assert detail in (await match).faults[0].detail


async def test_an_oversized_or_compressed_message_is_refused_and_the_seat_may_resume(league):
    await league.enter("good")
    async with league.seated("big", "good") as table:
        match, big, again = league.start(play_out(table)), HandClient(league.dial()), HandClient(league.dial())
        await big.answer(await big.ready(table.tickets[0]), values=bytes(4 * 8 + 65536))
        assert await big.call.code() == StatusCode.RESOURCE_EXHAUSTED
        await again.play_on(await again.ready(table.tickets[0]))
        assert (await match).forfeits == (0, 0)
    bomb = league.dial().unary_unary(PLAY)(bytes(10_000_000), compression=grpc.Compression.Gzip)
    assert await bomb.code() == StatusCode.UNIMPLEMENTED


async def test_garbled_requests_are_refused_and_the_offices_own_failure_is_kept_from_the_caller(league, caplog):
    channel = league.dial()
    garbled = [channel.unary_unary(method)(b"\xff\xff", metadata=bearer(method)) for method in METHODS]
    assert await tally(garbled) == {"INVALID_ARGUMENT": 9}
    broken = QueryServiceStub(channel).GetStandings(query_pb2.GetStandingsRequest(), metadata=bearer("a"))
    assert await status(broken) == (StatusCode.UNKNOWN, "the server failed, and its log says why")
    assert "AttributeError" in caplog.text
    wordy = LobbyServiceStub(channel).Practice(lobby_pb2.PracticeRequest(opponent="語" * 20_000), metadata=bearer("a"))
    assert await wordy.code() == StatusCode.INVALID_ARGUMENT


async def test_a_flood_of_calls_uses_up_only_its_senders_allowance(league):
    lobby, queries = LobbyServiceStub(league.dial()), QueryServiceStub(league.dial())
    for method, request in (
        (lobby.Describe, lobby_pb2.DescribeRequest()),
        (queries.ListMatches, query_pb2.ListMatchesRequest(limit=1)),
    ):
        counts = await tally([method(request, metadata=bearer("flood")) for _ in range(400)])
        assert counts.keys() - {"UNAVAILABLE"} == {"OK", "RESOURCE_EXHAUSTED"}  # HTTP/2 refuses a stream too many
        assert counts["OK"] < 200
        assert await method(request, metadata=bearer("calm")).code() == StatusCode.OK


async def test_a_flood_of_lobby_messages_ends_the_stream(league):
    flood = await league.welcomed("flood")
    with suppress(grpc.RpcError, asyncio.InvalidStateError):
        for _ in range(100):
            await flood.write(lobby_pb2.JoinRequest())
    await until(lambda: Entrant("flood", "1") not in league.lobby.online)
    assert league.server.refusals == {"RESOURCE_EXHAUSTED": 1}


async def test_an_entrant_that_never_reads_its_lobby_stream_is_dropped(league):
    deaf = LobbyServiceStub(league.dial(*NEVER_READING)).Join(metadata=bearer("deaf"))
    await deaf.write(lobby_pb2.JoinRequest(hello=lobby_pb2.Hello(version="1")))
    await until(lambda: Entrant("deaf", "1") in league.lobby.online)
    for _ in range(1000):
        league.lobby.notify("deaf", "x" * 1000)
        await asyncio.sleep(0)
    assert Entrant("deaf", "1") not in league.lobby.online


async def test_a_seat_that_never_reads_loses_on_time_and_can_pile_up_only_so_many_streams():
    async with busy_league(Tug(image_width=256), 12, clock={"bank_seconds": 1.5}, matches_at_once=1) as league:
        await league.enter("good")
        channel, hands = league.dial(*NEVER_READING), []
        async with league.seated("deaf", "good") as table:
            match = league.start(play_out(table))
            for _ in range(12):
                hands.append(HandClient(channel))
                with suppress(grpc.RpcError, asyncio.InvalidStateError):
                    await hands[-1].send(claim=match_pb2.Claim(ticket=table.tickets[0]))
                    await hands[-1].send(ready=match_pb2.Ready())
                await asyncio.sleep(0.06)
            assert (await match).endings == {"timeout": 12}
        assert league.server.refusals["RESOURCE_EXHAUSTED"] > 0


async def test_silent_streams_by_the_thousand_lock_nobody_out_and_are_closed(monkeypatch):
    monkeypatch.setattr(call, "OPENING_SECONDS", 1.5)
    async with busy_league() as league:
        silent = []
        for method in [PLAY, "/grpc.health.v1.Health/Check"] * 13:
            channel = league.dial()
            silent += [channel.stream_stream(method)() for _ in range(60)]
            await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        await league.enter("newcomer")
        assert (await league.play("newcomer", "honest")).forfeits == (0, 0)
        counts = await tally(silent)
        assert counts.keys() == {"RESOURCE_EXHAUSTED", "INVALID_ARGUMENT"}


async def test_idle_connections_are_capped_and_closed_and_never_block_the_local_port(monkeypatch):
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 300)
    monkeypatch.setattr(listener, "OPENING_SECONDS", 2)
    monkeypatch.setattr(listener, "IDLE_SECONDS", 2)

    def is_open(connection):
        try:
            while connection.recv(4096):
                pass
        except BlockingIOError:
            return True
        except ConnectionError:
            return False
        return False

    async with busy_league() as league, channel_to(league.server.local_address) as local:
        with ExitStack() as stack:
            idle = [stack.enter_context(socket.create_connection(split_address(league.address))) for _ in range(400)]
            for index, connection in enumerate(idle):
                connection.setblocking(False)
                if index % 2 and index < 200:  # these get past the handshake, and then make no call
                    connection.send(HTTP2_GREETING + bytes([0, 0, 0, 4, 1, 0, 0, 0, 0]))
            await until(lambda: sum(map(is_open, idle)) < 300, seconds=1.5)
            await LobbyServiceStub(local).Describe(lobby_pb2.DescribeRequest(), metadata=bearer("worker"))
            assert any(map(is_open, idle))
            await until(lambda: not any(map(is_open, idle)))
        await league.enter("newcomer")
