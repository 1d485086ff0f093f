"""The match protocol, over real sockets."""

import asyncio
import time

import grpc
import numpy as np
import pytest
from arena_tug import Tug
from grpc_health.v1 import health_pb2, health_pb2_grpc

import arena
from arena.client import play_seat
from arena.match.clock import TimeControl
from arena.match.local import play_local
from arena.server import Server
from arena.v1 import match_pb2
from benchmarks.relay import Relay
from tests.support.agents import hover
from tests.support.matches import make_terms
from tests.support.server import HandClient, channel_to, open_table, status

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

QUICK = {"tick_seconds": 0.2, "bank_seconds": 0.5}


@pytest.fixture
async def dial():
    clients = []

    def dial(address):
        clients.append(HandClient(channel_to(address)))
        return clients[-1]

    yield dial
    for client in clients:
        await client.channel.close()


def seat(address, ticket, agent=hover):
    return asyncio.create_task(asyncio.to_thread(play_seat, address, ticket, agent))


def local_digest():
    return play_local(make_terms(4), [hover, hover]).digest


async def test_a_client_written_from_the_protocol_plays_the_same_match_as_a_local_one(dial):
    async with open_table() as (server, table, match):
        other, client = seat(server.address, table.tickets[1]), dial(server.address)
        briefing = await client.claim(table.tickets[0])
        await client.send(ready=match_pb2.Ready())
        tick = (await client.call.read()).tick
        report = await client.play_on(tick)

        assert (briefing.games, briefing.scenario.name, briefing.time_control.bank_seconds) == (4, "volleyball", 30)
        assert len(tick.state) == 4 * 4 * sum(
            np.prod(field.shape, dtype=int) for field in briefing.scenario.spec.fields
        )
        assert (tick.sequence, np.frombuffer(tick.games, "<i4").tolist()) == (1, [0, 1, 2, 3])
        assert (await match).digest == local_digest()
        assert (report.opponent, report.wins, report.losses) == ("second", (await other).losses, (await other).wins)
        assert sum(report.losses_by_ending.values()) == report.losses
        assert await client.call.code() == grpc.StatusCode.OK
        seeds = [seed.tobytes() for seed in make_terms(4).game_seeds()]
        assert not any(seed in briefing.SerializeToString() + tick.SerializeToString() for seed in seeds)


async def test_another_sport_with_images_travels_the_same_way():
    def look_and_pull(obs):
        assert (obs.spec.tick_seconds, obs["camera"].shape[1:], obs["camera"].dtype) == (0.1, (300, 300, 3), np.uint8)
        assert (obs["camera"] == obs.tick[0]).all()
        return np.ones((len(obs), 1, 2))

    agents = look_and_pull, lambda obs: np.zeros((len(obs), 1, 2))
    async with open_table(make_terms(15, scenario=Tug(image_width=300))) as (server, table, match):
        await asyncio.gather(*(seat(server.address, *each) for each in zip(table.tickets, agents, strict=True)))
        assert (await match).wins == (15, 0)


async def test_a_seat_that_never_says_ready_is_a_no_show():
    async with open_table(ready_seconds=1) as (server, table, match):
        report = await seat(server.address, table.tickets[1])
        assert (report.wins, (await match).endings) == (4, {"no_show": 4})


async def test_a_silent_seat_runs_out_of_time_and_is_told(dial):
    async with open_table(**QUICK) as (server, table, match):
        other, client = seat(server.address, table.tickets[1]), dial(server.address)
        await client.ready(table.tickets[0])
        assert (await client.call.read()).result.fault.startswith("timeout: no answer to tick 1")
        assert ((await match).endings, (await other).wins) == ({"timeout": 4}, 4)


async def test_a_seat_that_leaves_and_stays_away_loses_as_disconnected(dial):
    async with open_table(**QUICK) as (server, table, match):
        other, client = seat(server.address, table.tickets[1]), dial(server.address)
        await client.ready(table.tickets[0])
        await client.channel.close()
        assert ((await match).endings, (await other).wins) == ({"disconnected": 4}, 4)


async def test_a_slow_answer_is_paid_from_that_seats_bank_alone(dial):
    async with open_table(tick_seconds=0.2, bank_seconds=20) as (server, table, _):
        slow, quick = dial(server.address), dial(server.address)
        ticks = await asyncio.gather(slow.ready(table.tickets[0]), quick.ready(table.tickets[1]))
        await quick.answer(ticks[1])
        await asyncio.sleep(1)
        await slow.answer(ticks[0])
        after = (await slow.call.read()).tick
        assert after.latency_seconds > 0.2
        assert after.bank_seconds == pytest.approx(20 - (after.latency_seconds - 0.2))
        assert (await quick.call.read()).tick.bank_seconds == 20


async def test_a_stalled_server_costs_the_seats_nothing(dial):
    async with open_table(**QUICK) as (server, table, match):
        other, client = seat(server.address, table.tickets[1]), dial(server.address)
        tick = await client.ready(table.tickets[0])
        time.sleep(1.5)  # holds the event loop for twice the clock
        await asyncio.sleep(0.06)  # past the next look at the clocks
        await client.play_on(tick)
        assert (await match).forfeits == (0, 0)
        await other


@pytest.mark.parametrize(
    ("misbehave", "detail"),
    [
        (lambda client, tick: client.answer(tick, values=bytes(10)), "got 10 bytes"),
        (lambda client, tick: client.answer(tick, values=bytes(4 * 12 * 5)), "shape (4, 3, 4)"),
        (lambda client, tick: client.answer(tick, sequence=0), "answered tick 0 when tick 1 was due"),
        (lambda client, tick: client.answer(tick, sequence=7), "answered tick 7 when tick 1 was due"),
        (lambda client, tick: client.send(ready=match_pb2.Ready()), "ready out of turn"),
        (lambda client, tick: client.send(claim=match_pb2.Claim()), "claim out of turn"),
        (lambda client, tick: client.send(), "not part of the protocol"),
        (lambda client, tick: client.call.write(b"\xff\xff\xff"), "not part of the protocol"),
    ],
)
async def test_a_malformed_reply_forfeits_with_what_was_wrong(dial, misbehave, detail):
    async with open_table() as (server, table, match):
        other, client = seat(server.address, table.tickets[1]), dial(server.address)
        await misbehave(client, await client.ready(table.tickets[0]))
        result = await match
        assert (result.endings, (await other).wins) == ({"malformed_action": 4}, 4)
        assert detail in result.faults[0].detail


async def test_a_resignations_text_is_cut_to_one_harmless_line(dial):
    async with open_table() as (server, table, match):
        other, client = seat(server.address, table.tickets[1]), dial(server.address)
        await client.claim(table.tickets[0])
        await client.send(resignation=match_pb2.Resignation(detail="a\n\x1b[2Jb" + "c" * 1000))
        assert str((await match).faults[0]) == "crash: a  [2Jb" + "c" * 193
        await other


async def test_presenting_the_ticket_again_resumes_and_ends_the_older_stream(dial):
    async with open_table() as (server, table, match):
        other, first, second = seat(server.address, table.tickets[1]), *(dial(server.address) for _ in range(2))
        await first.answer(await first.ready(table.tickets[0]))
        unanswered = (await first.call.read()).tick
        assert await second.ready(table.tickets[0]) == unanswered
        assert await first.call.code() == grpc.StatusCode.ABORTED
        await second.play_on(unanswered)
        assert (await match).digest == local_digest()
        await other


async def test_the_client_resumes_after_cuts_and_its_policy_sees_each_tick_once():
    loop, built, seen = asyncio.get_running_loop(), [], []
    async with open_table() as (server, table, match), Relay(server.address) as relay:

        class Unlucky:
            def __init__(self, info):
                built.append(info)

            def __call__(self, obs):
                seen.append(obs.tick[0])
                if obs.tick[0] % 20 == 3:
                    loop.call_soon_threadsafe(relay.cut)
                    time.sleep(0.02 * (obs.tick[0] % 40 == 3))  # the answer is lost for sure, or races the cut
                return hover(obs)

        reports = await asyncio.gather(
            seat(relay.address, table.tickets[0], Unlucky), seat(server.address, table.tickets[1])
        )
        assert (await match).digest == local_digest()
        assert (len(built), seen) == (1, list(range(len(seen))))
        assert relay.connections > 3
        assert reports[0].wins == reports[1].losses


async def test_a_client_that_was_too_slow_still_hears_its_result():
    def dawdle(obs):
        time.sleep(1.5)
        return hover(obs)

    async with open_table(**QUICK) as (server, table, _):
        slow, _ = await asyncio.gather(
            *(seat(server.address, *each) for each in zip(table.tickets, (dawdle, hover), strict=True))
        )
        assert slow.losses_by_ending == {"timeout": 4}


async def test_the_client_plays_from_inside_a_running_loop_as_in_a_notebook():
    async with open_table() as (server, table, match):

        async def cell():
            return play_seat(server.address, table.tickets[0], hover)

        await asyncio.gather(asyncio.to_thread(asyncio.run, cell()), seat(server.address, table.tickets[1]))
        assert (await match).digest == local_digest()


async def test_a_stream_without_a_good_ticket_is_refused(dial):
    async with open_table() as (server, _, _):
        guesser, hasty, garbled = (dial(server.address) for _ in range(3))
        await guesser.send(claim=match_pb2.Claim(ticket="a guess"))
        await hasty.send(ready=match_pb2.Ready())
        await garbled.call.write(b"\xff\xff\xff")
        assert await guesser.call.code() == grpc.StatusCode.NOT_FOUND
        assert await status(hasty.call) == await status(garbled.call)
        assert await status(hasty.call) == (grpc.StatusCode.INVALID_ARGUMENT, "the stream must open with a claim")


async def test_a_server_fault_voids_the_match_and_leaves_no_replay(dial, tmp_path):
    async with Server() as server:
        async with server.table(make_terms(4, tmp_path / "r"), [TimeControl()] * 2) as table:
            client = dial(server.address)
            await client.claim(table.tickets[0])
            table.void(OSError("the server's trouble"))
            with pytest.raises(OSError, match="trouble"):
                await table.play()
        assert await client.call.code() == grpc.StatusCode.ABORTED
    assert not list(tmp_path.iterdir())


async def test_the_health_service_answers():
    async with Server() as server, channel_to(server.address) as channel:
        for service in ("", "arena.v1.MatchService"):
            response = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
            assert response.status == health_pb2.HealthCheckResponse.SERVING


async def test_a_second_server_on_the_same_port_is_refused():
    async with Server() as server:
        with pytest.raises(arena.ArenaError, match="in use"):
            await Server(server.address).__aenter__()


@pytest.mark.parametrize(
    ("address", "message"), [("0.0.0.0:0", "unencrypted"), ("50051", "HOST:PORT"), ("localhost:99999", "HOST:PORT")]
)
async def test_an_unsafe_or_mistyped_address_is_refused_before_any_socket_is_made(address, message):
    with pytest.raises(arena.ArenaError, match=message):
        Server(address)
