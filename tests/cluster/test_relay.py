"""A replay's way back from a node."""

import asyncio

import pytest

import arena
from arena.replay.draft import draft_of
from arena.runner.cluster import relay
from arena.runner.host import VoidError

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]


async def grows_to(path, content):
    async with asyncio.timeout(30):
        while not (path.exists() and path.read_bytes() == content):
            await asyncio.sleep(0.01)


@pytest.fixture
async def relayed(tmp_path):
    there, here, match = tmp_path / "there", tmp_path / "league" / "1.replay", asyncio.Future()
    arrival = asyncio.create_task(relay.receive(relay.send(match, there), here))
    draft_of(there).write_bytes(b"a first attempt")
    await grows_to(draft_of(here), b"a first attempt")
    return there, here, match, arrival


async def test_a_second_attempt_replaces_the_first(relayed):
    there, here, match, arrival = relayed
    draft_of(there).unlink()
    match.set_result(result := arena.play_match("volleyball", "house:idle", "house:idle", games=2, replay=there))
    content = there.read_bytes()
    assert await arrival is result
    assert {path: path.read_bytes() for path in there.parent.rglob("*") if path.is_file()} == {here: content}


async def test_a_failure_leaves_nothing_in_the_archive(relayed):
    _, here, match, arrival = relayed
    match.set_exception(VoidError("lost"))
    with pytest.raises(VoidError):
        await arrival
    assert not list(here.parent.iterdir())
