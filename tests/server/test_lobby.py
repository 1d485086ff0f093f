"""The lobby, over real sockets."""

import asyncio

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from arena.outcome import Entrant
from arena.scenarios import load_scenario
from arena.server import tickets
from arena.v1 import lobby_pb2, match_pb2
from arena.v1.lobby_pb2_grpc import LobbyServiceStub
from tests.support.server import HandClient, SmallLeague, bearer, play_out, status, until

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

ALPHA = Entrant("alpha", "1")
LEAVE = lobby_pb2.JoinRequest(leave=lobby_pb2.Leave())


@pytest.fixture
async def league():
    async with SmallLeague() as league:
        yield league


async def claim_status(league, ticket):
    hand = HandClient(league.dial())
    await hand.send(claim=match_pb2.Claim(ticket=ticket))
    return await status(hand.call)


@pytest.mark.parametrize(("asked", "given"), [(0, 1), (3, 3), (2**32 - 1, 4)])
async def test_an_entrant_is_online_for_its_matches_while_its_stream_is_open(league, asked, given):
    call = await league.join("alpha", matches=asked)
    welcome = (await call.read()).welcome
    assert (welcome.league, welcome.entrant, welcome.scenario.name) == ("Test league", "alpha", "tug")
    assert (welcome.matches, league.lobby.online, league.changes) == (given, {ALPHA: given}, 1)
    call.cancel()
    await until(lambda: league.changes == 2)
    assert not league.lobby.online


async def test_joining_again_replaces_the_old_stream_and_repeats_every_assignment(league):
    old = await league.welcomed("alpha", matches=2)
    async with league.seated("alpha", "b") as first, league.seated("c", "alpha") as second:
        sent = [(await old.read()).assignment for _ in range(2)]
        expected = [(1, "", first.tickets[0]), (2, "", second.tickets[1])]
        assert [(each.match, each.address, each.ticket) for each in sent] == expected
        new = await league.welcomed("alpha")
        assert [(await new.read()).assignment for _ in range(2)] == sent
    assert await old.code() == StatusCode.ABORTED
    assert league.lobby.online == {ALPHA: 1}


async def test_a_new_version_is_not_given_the_old_ones_seat(league):
    async with league.seated("alpha", "b"):
        call = await league.welcomed("alpha", version="2")
        league.lobby.notify("alpha", "next")
        assert (await call.read()).notice.text == "next"


@pytest.mark.parametrize("in_hello", [False, True])
async def test_a_leaving_entrant_is_offline_and_hears_goodbye_after_its_last_match(league, in_hello):
    async with league.seated("alpha", "b"):
        async with league.seated("alpha", "c"):
            call = await league.welcomed("alpha", leaving=in_hello)
            await call.write(LEAVE)
            await until(lambda: not league.lobby.online)
        league.lobby.notify(None, "one to go")
    kinds = [(await call.read()).WhichOneof("payload") for _ in range(4)]
    assert kinds == ["assignment", "assignment", "notice", "goodbye"]
    assert await call.code() == StatusCode.OK


async def test_whoever_joins_after_the_end_hears_goodbye_and_is_not_entered(league):
    league.lobby.say_goodbye("Over.")
    call = await league.welcomed("alpha")
    assert ((await call.read()).goodbye.reason, league.admitted) == ("Over.", [])


async def test_an_expulsion_cuts_every_stream_and_withdraws_the_ticket(league):
    await league.enter("b")
    call, thief = await league.welcomed("alpha"), HandClient(league.dial())
    async with league.seated("alpha", "b") as table:
        match = league.start(play_out(table))
        old = (await call.read()).assignment.ticket
        await thief.answer(await thief.ready(old))
        await thief.call.read()
        league.lobby.expel("alpha", "the token was rotated")
        assert ALPHA not in league.lobby.online
        refusal = StatusCode.UNAUTHENTICATED, "the token was rotated"
        assert await status(call) == await status(thief.call) == await claim_status(league, old) == refusal
        match.cancel()


async def test_an_expulsion_reaches_a_join_that_is_awaiting_hello_or_admission(league):
    league.admitting.clear()
    silent, waiting = LobbyServiceStub(league.dial()).Join(metadata=bearer("alpha")), await league.join("alpha")
    await until(lambda: league.admitted)
    await asyncio.sleep(0.1)
    league.lobby.expel("alpha", "removed")
    assert await status(silent) == (StatusCode.UNAUTHENTICATED, "removed")
    league.admitting.set()
    assert await status(waiting) == (StatusCode.UNAUTHENTICATED, "removed")
    assert not league.lobby.online


async def test_an_expulsion_cuts_a_practice_seat(league):
    request, hand = lobby_pb2.PracticeRequest(opponent="house:pro"), HandClient(league.dial())
    response = await LobbyServiceStub(league.dial()).Practice(request, metadata=bearer("alpha"))
    await hand.ready(response.assignment.ticket)
    league.lobby.expel("alpha", "removed")
    assert await status(hand.call) == (StatusCode.UNAUTHENTICATED, "removed")


async def test_a_result_can_be_claimed_until_later_ones_displace_it(league, monkeypatch):
    monkeypatch.setattr(tickets, "KEPT_RESULTS", 2)
    await asyncio.gather(league.enter("a"), league.enter("b"))
    async with league.seated("a", "b") as table:
        await play_out(table)
    late = HandClient(league.dial())
    await late.send(claim=match_pb2.Claim(ticket=table.tickets[0]))
    result = (await late.call.read()).result
    assert (result.opponent, result.draws, result.bank_seconds) == ("b", 4, pytest.approx(30, abs=1))
    assert 0 < result.mean_latency_seconds <= result.worst_latency_seconds
    await league.play("a", "b")
    assert (await claim_status(league, table.tickets[0]))[0] == StatusCode.NOT_FOUND


async def test_a_teams_fault_is_not_shown_to_its_opponent(league):
    def crash(obs):
        raise RuntimeError("/home/a/secret")

    clients = await league.enter("a", crash), await league.enter("b")
    await league.play("a", "b")
    league.lobby.say_goodbye("Over.")
    own, other = await asyncio.gather(*clients)
    assert "secret" in repr(own)
    assert "secret" not in repr(other)


async def test_a_secret_track_is_withheld_and_a_probe_is_as_long_as_a_compressed_tick():
    scenario = load_scenario("racing", {"camera": True, "track": "slalom_3"})
    async with SmallLeague(scenario, 8) as league:
        stub, hands = LobbyServiceStub(league.dial()), [HandClient(league.dial()) for _ in range(2)]
        description = await stub.Describe(lobby_pb2.DescribeRequest(), metadata=bearer("alpha"))
        probe = await stub.Probe(lobby_pb2.ProbeRequest(), metadata=bearer("alpha"))
        async with league.seated("a", "b") as table:
            tick, _ = await asyncio.gather(*map(HandClient.ready, hands, table.tickets))
    assert (description.entrant, description.games, description.withheld_settings) == ("alpha", 8, ["track"])
    assert b"slalom" not in description.SerializeToString()
    assert len(probe.padding) == pytest.approx(tick.ByteSize(), rel=0.3)


async def test_health_follows_a_drain_while_calls_are_still_served(league):
    health, request = health_pb2_grpc.HealthStub(league.dial()), health_pb2.HealthCheckRequest
    watch = health.Watch(request(service="arena.v1.QueryService"))
    assert (await watch.read()).status == health_pb2.HealthCheckResponse.SERVING
    with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
        await health.Check(request(service="another"))
    await league.server.drain()
    assert (await watch.read()).status == health_pb2.HealthCheckResponse.NOT_SERVING
    assert (await health.Check(request())).status == health_pb2.HealthCheckResponse.NOT_SERVING
    await league.welcomed("alpha")


async def test_reflection_is_served_only_on_request(league):
    def reflect(league):
        kind = reflection_pb2.ServerReflectionRequest
        requests = [kind(list_services=""), kind(file_containing_symbol="arena.v1.QueryService")]
        return reflection_pb2_grpc.ServerReflectionStub(league.dial()).ServerReflectionInfo(iter(requests))

    with pytest.raises(grpc.RpcError, match=r"UNIMPLEMENTED|INTERNAL"):  # the latter if its write comes second
        await reflect(league).read()
    async with SmallLeague(reflection=True) as open_league:
        listing, file = [each async for each in reflect(open_league)]
    assert "arena.v1.MatchService" in [each.name for each in listing.list_services_response.service]
    assert b"DownloadReplay" in file.file_descriptor_response.file_descriptor_proto[0]
