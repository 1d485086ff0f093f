"""The client over links that are slow or broken, and with a server that is paused, killed or restarted."""

import asyncio
import logging
import os
import signal
import sys
import time
from contextlib import asynccontextmanager

import pytest
from arena_tug import Tug

from arena import ArenaError, client
from arena.client import link
from arena.match.local import play_local
from arena.scenarios import load_scenario
from arena.wire.channels import keepalive
from benchmarks.relay import Relay
from tests.support.agents import hover
from tests.support.commands import ROOT
from tests.support.matches import make_terms
from tests.support.server import SmallLeague, open_table, until

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]


def local_digest(scenario=None, games=4):
    return play_local(make_terms(games, scenario=scenario or Tug()), [hover, hover]).digest


def on_second_tick(action):
    def policy(obs):
        if obs.tick[0] == 1:
            action()
        return hover(obs)

    return policy


async def play_over(league, relay, agent=hover):
    """The match's result, and the report of the seat behind the relay."""
    far, _ = await asyncio.gather(league.enter("far", agent, relay.address), league.enter("near"))
    result = await league.play("far", "near")
    league.lobby.say_goodbye("Over.")
    [report] = await far
    return result, report


@asynccontextmanager
async def server_process():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "examples" / "tug")])}
    command = sys.executable, "-m", "tests.support.server", "1"
    process = await asyncio.create_subprocess_exec(*command, env=environment, stdout=asyncio.subprocess.PIPE)
    try:
        yield process, (await process.stdout.readline()).decode().strip()
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_with_100_ms_round_trips_a_match_is_the_same_as_a_local_one_and_needs_one_connection():
    async with SmallLeague() as league, Relay(league.address, round_trip=0.1) as relay:
        result, report = await play_over(league, relay)
    assert (result.digest, relay.connections) == (local_digest(), 1)
    assert report.mean_latency_seconds == result.latencies[0] > result.latencies[1]
    assert report.bank_seconds > 29


async def test_a_camera_match_fits_10_megabits_a_second():
    scenario = load_scenario("racing", {"camera": True, "track": "straight_3", "time_limit": 3})
    async with SmallLeague(scenario, scenario.match_games) as league, Relay(league.address, 0.02, 10e6) as relay:
        result, report = await play_over(league, relay)
    assert result.digest == local_digest(scenario, scenario.match_games)
    assert report.mean_latency_seconds < league.clock.tick_seconds


async def test_a_cut_costs_no_game_and_the_match_is_reported_once():
    async with SmallLeague() as league, Relay(league.address) as relay:
        result, report = await play_over(league, relay, on_second_tick(relay.cut))
    assert (result.digest, report.fault, relay.connections) == (local_digest(), "", 2)


async def test_a_connection_that_dies_in_silence_is_replaced_well_within_the_bank():
    async with SmallLeague() as league, Relay(league.address) as relay:
        result, report = await play_over(league, relay, on_second_tick(relay.stall))
    assert (result.digest, relay.connections) == (local_digest(), 2)
    assert 15 < report.bank_seconds < 29


async def test_a_link_too_slow_for_the_clock_is_told_so_before_it_is_entered(caplog):
    clock = {"tick_seconds": 0.02, "bank_seconds": 10}
    async with SmallLeague(clock=clock) as league, Relay(league.address, round_trip=0.04) as relay:
        stubborn = league.start(league.enter("stubborn", address=relay.address, allow_slow_link=True))
        with pytest.raises(ArenaError, match=r"too slow.*20 ms a tick.*--allow-slow-link"):
            await league.enter("slow", address=relay.address)
        await stubborn
        assert [each.name for each in league.admitted] == ["stubborn"]
    assert "expect to lose on time" in caplog.text


async def test_a_link_that_the_bank_can_carry_is_only_warned(caplog):
    clock = {"tick_seconds": 0.02, "bank_seconds": 1000}
    async with SmallLeague(clock=clock) as league, Relay(league.address, round_trip=0.03) as relay:
        await league.enter("slow", address=relay.address)
    assert "leaves little time" in caplog.text


async def test_a_busy_server_does_not_make_a_link_look_slow():
    class Busy(SmallLeague):
        def authenticate(self, token):
            time.sleep(0.26)  # holds the server's loop
            return super().authenticate(token)

    async with Busy(clock={"tick_seconds": 0.25, "bank_seconds": 0}) as league:
        await league.enter("a")
        assert league.server.lag_seconds > 0.5


async def test_a_server_paused_for_longer_than_the_bank_forfeits_nobody(monkeypatch, caplog):
    monkeypatch.setattr(link, "_ALERT", keepalive(1, 1))  # so that the pause outlasts the connections too
    async with server_process() as (process, address):
        pause = on_second_tick(lambda: process.send_signal(signal.SIGSTOP))
        lasting = asyncio.create_task(client.compete(address, pause, token="token-a"))
        transient = asyncio.create_task(client.compete(address, hover, token="token-b"))
        await until(lambda: caplog.text.count("No connection") == 2)
        await asyncio.sleep(1.5)
        process.send_signal(signal.SIGCONT)
        forfeits, digest, lag = (await process.stdout.readline()).decode().split()
        assert (forfeits, digest) == ("0", local_digest())
        assert float(lag) > 2
        assert [len(each) for each in await asyncio.gather(lasting, transient)] == [1, 1]


async def test_after_a_kill_a_transient_client_exits_and_any_other_plays_on_the_restarted_server(caplog):
    caplog.set_level(logging.INFO)
    async with server_process() as (process, address):
        killers = [process.kill]
        agent = on_second_tick(lambda: killers and killers.pop()())
        lasting = asyncio.create_task(client.compete(address, agent, token="token-a"))
        with pytest.raises(ArenaError, match="nothing is listening"):
            await asyncio.wait_for(client.compete(address, hover, token="token-b"), 15)
    async with SmallLeague(listen=address) as league:
        await league.enter("b")
        assert (await league.play("a", "b")).digest == local_digest()
        await until(lambda: "counts for nothing" in caplog.text)
        league.lobby.say_goodbye("Over.")
        assert len(await lasting) == 1


async def test_a_workers_seat_is_given_up_soon_after_its_server_has_gone():
    async with open_table(make_terms(4, scenario=Tug())) as (server, table, _):
        pass
    began = time.monotonic()
    assert await asyncio.to_thread(client.play_seat, server.address, table.tickets[0], hover, plaintext=True) is None
    assert time.monotonic() - began < 10
