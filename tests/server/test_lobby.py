"""The lobby, over real sockets."""

import asyncio
import subprocess
import sys

import grpc
import pytest

import arena
from arena.league.log import check_label
from arena.outcome import Entrant
from arena.scenarios import load_scenario
from arena.server import Lobby, Server
from arena.v1 import lobby_pb2, lobby_pb2_grpc
from tests.support.agents import hover
from tests.support.server import channel_to

ALPHA = Entrant("alpha", "1")


@pytest.fixture
async def served(one_loop):
    changed = asyncio.Queue()

    async def authenticate(token):
        return {"secret": "alpha"}.get(token)

    async def admit(entrant):
        check_label(entrant.version, "A version")

    lobby = Lobby("Test league", load_scenario("volleyball"), authenticate, admit, lambda: changed.put_nowait(None))
    async with Server(lobby=lobby) as server, channel_to(server.address) as channel:

        async def join():
            call = lobby_pb2_grpc.LobbyServiceStub(channel).Join(metadata=[("authorization", "Bearer secret")])
            await call.write(lobby_pb2.JoinRequest(hello=lobby_pb2.Hello(version="1")))
            welcome = (await call.read()).welcome
            assert (welcome.league, welcome.entrant, welcome.scenario.name) == ("Test league", "alpha", "volleyball")
            await changed.get()
            return call

        yield server, lobby, join, changed


@pytest.mark.anyio
async def test_an_entrant_is_online_while_its_stream_is_open(served):
    _, lobby, join, changed = served
    call = await join()
    assert lobby.online == {ALPHA}
    call.cancel()
    await changed.get()
    assert not lobby.online


@pytest.mark.anyio
async def test_joining_again_replaces_the_old_stream_and_repeats_the_assignment(served):
    _, lobby, join, _ = served
    old = await join()
    with lobby.assigned(ALPHA, 7, "ticket"):
        assignment = (await old.read()).assignment
        assert (assignment.match, assignment.address, assignment.ticket) == (7, "", "ticket")
        new = await join()
        assert (await new.read()).assignment == assignment
    assert await old.code() == grpc.StatusCode.ABORTED
    assert lobby.online == {ALPHA}


@pytest.mark.anyio
async def test_the_client_passes_over_a_lapsed_assignment_and_returns_at_goodbye(served):
    server, lobby, _, changed = served
    client = asyncio.create_task(asyncio.to_thread(arena.connect, server.address, hover, token=" secret\r\n"))
    await changed.get()
    with lobby.assigned(ALPHA, 1, "lapsed"):
        lobby.say_goodbye("Over.")
    assert await client == []


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"token": "wrong"}, "does not know the token"),
        ({"token": "“secret”"}, "Copy it again"),
        ({"token": None}, "Set ARENA_TOKEN"),
        ({"token": "secret", "version": "x" * 65}, "1 to 64 printable"),
        ({"token": "secret", "version": "a\nb"}, "1 to 64 printable"),
    ],
)
async def test_a_refused_agent_is_told_why(served, options, message, monkeypatch):
    monkeypatch.delenv("ARENA_TOKEN", raising=False)
    server, lobby, _, _ = served
    with pytest.raises(arena.ArenaError, match=message):
        await asyncio.to_thread(arena.connect, server.address, hover, **options)
    assert not lobby.online


@pytest.mark.anyio
async def test_a_league_that_has_stopped_is_reported_as_out_of_reach(one_loop):
    async with Server() as server:
        pass
    with pytest.raises(arena.ArenaError, match="Cannot reach a league at"):
        await asyncio.to_thread(arena.connect, server.address, hover, token="secret", patience=0.3)


def test_the_client_loads_no_simulator_and_no_server():
    script = "import sys, arena.client, arena.policies; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "grpc" in loaded
    assert not loaded & {"numba", "scipy", "pydantic", "rich", "typer", "zstandard", "arena.scenarios", "arena.server"}
