"""Joining, playing several matches, leaving and practising, from Python and from the command line."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager

import pytest

import arena
from arena import client
from arena.client import report
from arena.outcome import Entrant
from arena.server import Server
from tests.support.agents import AGENTS, hover
from tests.support.commands import ARENA
from tests.support.server import HandClient, SmallLeague, play_out, until

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]


@pytest.fixture
async def league():
    async with SmallLeague() as league:
        yield league


@asynccontextmanager
async def connect_command(league, *arguments):
    environment = os.environ | {"ARENA_ADDRESS": league.address, "ARENA_TOKEN": "token-a"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = await asyncio.create_subprocess_exec(*ARENA, "connect", *arguments, env=environment, **pipes)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"token": "wrong"}, "does not know the token"),
        ({"token": "“token-a”"}, "Copy it again"),
        ({"token": None}, "Set ARENA_TOKEN"),
        ({"token": "token-a", "version": "x" * 65}, "1 to 64 printable"),
        ({"token": "token-a", "version": "a\nb"}, "1 to 64 printable"),
        ({"token": "token-a", "version": "one too many"}, "no more versions today"),
        ({"token": "token-a", "matches": 0}, "1 to 256 matches"),
    ],
)
async def test_a_refused_agent_is_told_why(league, options, message, monkeypatch):
    monkeypatch.delenv("ARENA_TOKEN", raising=False)
    with pytest.raises(arena.ArenaError, match=message):
        await client.compete(league.address, hover, **options)
    assert not league.lobby.online


async def test_a_league_that_has_stopped_is_out_of_reach_and_need_not_be_waited_for():
    async with Server() as server:
        pass
    with pytest.raises(arena.ArenaError, match=r"Cannot reach a league at .* nothing is listening"):
        await client.compete(server.address, hover, token="token-a", patience=0.3)
    leave = asyncio.Event()
    asyncio.get_running_loop().call_later(0.1, leave.set)
    assert await asyncio.wait_for(client.compete(server.address, hover, token="token-a", leave=leave), 5) == []


async def test_connect_works_in_a_notebook_passes_over_a_void_match_and_returns_at_goodbye(league):
    async def cell():
        return arena.connect(league.address, hover, token=" token-a\r\n")

    notebook = league.start(asyncio.to_thread(asyncio.run, cell()))
    await league.enter("b")
    await until(lambda: len(league.lobby.online) == 2)
    async with league.seated("a", "b"):
        pass
    await league.play("a", "b")
    league.lobby.say_goodbye("Over.")
    assert [(each.match, each.opponent, each.draws) for each in await notebook] == [(2, "b", 4)]


async def test_a_slow_constructor_for_one_match_does_not_drain_anothers_bank():
    threads, second_is_building, first_is_over = [], threading.Event(), threading.Event()

    class Slow:
        def __init__(self):
            self.thread = threading.get_ident()
            threads.append(self.thread)
            if len(threads) == 2:
                second_is_building.set()
                assert first_is_over.wait(10)

        def __call__(self, obs):
            assert threading.get_ident() == self.thread
            return hover(obs)

    async with SmallLeague(clock={"bank_seconds": 2}) as league:
        await asyncio.gather(league.enter("a", Slow, matches=2), league.enter("c"))
        async with league.seated("a", "b") as table:
            first, opponent = league.start(play_out(table)), HandClient(league.dial())
            tick = await opponent.ready(table.tickets[1])
            second = league.start(league.play("a", "c"))
            await until(second_is_building.is_set)
            await opponent.play_on(tick)
            first_is_over.set()
            assert (await first).forfeits == (await second).forfeits == (0, 0)


async def test_the_log_shows_notices_as_plain_text_and_latency_and_a_low_bank(caplog, monkeypatch):
    def dawdle(obs):
        time.sleep(0.1)
        return hover(obs)

    caplog.set_level(logging.INFO)
    monkeypatch.setattr(report, "_PROGRESS_SECONDS", 0)
    async with SmallLeague(clock={"tick_seconds": 0.05, "bank_seconds": 0.18}) as league:
        slow = league.start(
            asyncio.to_thread(arena.connect, league.address, dawdle, token="token-a", allow_slow_link=True)
        )
        await league.enter("b", allow_slow_link=True)
        await until(lambda: len(league.lobby.online) == 2)
        league.lobby.notify(None, "Paused\x1b[2J\nfor lunch")
        await league.play("a", "b")
        league.lobby.say_goodbye("Over.")
        await slow
    for line in ("From the league: Paused [2J for lunch", "Match 1: tick 1, live games 4", "and an empty one forfeits"):
        assert line in caplog.text
    assert "against b: won 0, drew 0, lost 4 (4 timeout). Forfeited by timeout" in caplog.text


async def test_a_client_that_is_replaced_finishes_its_match_before_it_says_so(league):
    old, opponent = await league.enter("a"), HandClient(league.dial())
    async with league.seated("a", "b") as table:
        match = league.start(play_out(table))
        tick = await opponent.ready(table.tickets[1])
        await league.welcomed("a", version="2")
        await opponent.play_on(tick)
        assert (await match).forfeits == (0, 0)
    with pytest.raises(arena.ArenaError, match="joined again from elsewhere"):
        await old


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGINT, signal.SIGINT]])
async def test_the_first_interrupt_finishes_the_match_and_the_second_stops_at_once(league, signals):
    async with connect_command(league, f"{AGENTS}:hover", "--version", "1", "--matches", "2") as process:
        await until(lambda: league.lobby.online == {Entrant("a", "1"): 2})
        async with league.seated("a", "b") as table:
            match, opponent = league.start(play_out(table)), HandClient(league.dial())
            tick = await opponent.ready(table.tickets[1])
            process.send_signal(signals[0])
            await until(lambda: not league.lobby.online)
            if signals[1:]:
                process.send_signal(signals[1])
                assert await asyncio.wait_for(process.wait(), 10) == 130
            else:
                await opponent.play_on(tick)
                assert (await match).forfeits == (0, 0)
        output = (await process.communicate())[0].decode()
    assert "Traceback" not in output
    assert signals[1:] or (process.returncode, "Match 1 against b" in output) == (0, True)


async def test_practice_waits_its_turn_and_enters_no_version(league):
    league.places = 0
    async with connect_command(league, f"{AGENTS}:hover", "--practice", "house:pro") as process:
        await until(lambda: league.server.refusals["RESOURCE_EXHAUSTED"])
        league.places = 1
        output = (await process.communicate())[0].decode()
    assert (process.returncode, league.admitted) == (0, [])
    assert "Practice against house:pro: won 0, drew 0, lost 4" in output
    with pytest.raises(arena.ArenaError, match="there is no house:nobody"):
        await asyncio.to_thread(client.practice, league.address, hover, "house:nobody", token="token-a")


async def test_a_model_for_another_sport_fails_before_it_is_entered(league, tmp_path):
    onnx = pytest.importorskip("onnx")
    pytest.importorskip("onnxruntime")
    text = '<ir_version: 8, opset_import: ["": 17]> g (float[N, 12] state) => (float[N, 12] out) {out = Tanh(state)}'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "model.onnx")
    async with connect_command(league, str(tmp_path / "model.onnx")) as process:
        output = (await process.communicate())[0].decode()
    assert (process.returncode, league.admitted) == (2, [])
    assert "This agent cannot play tug in Test league" in output


def test_the_client_loads_no_simulator_and_no_server():
    script = "import sys, arena.client, arena.policies; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "grpc" in loaded
    heavy = {"numba", "scipy", "pydantic", "rich", "typer", "zstandard", "cryptography"}
    assert not loaded & {*heavy, "arena.scenarios", "arena.server"}
