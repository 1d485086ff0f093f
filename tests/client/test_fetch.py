"""The query service, through the functions and commands that read from it."""

import asyncio
import json
import logging
import os
import tomllib
from contextlib import suppress
from dataclasses import MISSING, fields

import grpc
import numpy as np
import pytest
from grpc import StatusCode
from typer.testing import CliRunner

from arena import ArenaError, client
from arena.cli import make_app
from arena.league.log import MatchRecord
from arena.outcome import Entrant
from arena.report.standings import Row, Standings
from arena.scenarios import load_scenario
from arena.v1 import query_pb2
from arena.v1.query_pb2_grpc import QueryServiceStub
from benchmarks.relay import Relay
from tests.support.server import SmallLeague, bearer, until

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

MARKUP = "[bold]x[/]\x1b[2J"


def record(number):
    entrants = Entrant("a" if number % 2 else "b", "1"), Entrant(MARKUP, "2")
    return MatchRecord(
        number, 1, "final", entrants, 4, (3, 0), 1, (0, 3), ("", "timeout"), "2027-01-01T10:00:00Z", False, True
    )


def row(**values):
    return Row(**{each.name: None for each in fields(Row) if each.default is each.default_factory is MISSING} | values)


@pytest.fixture
async def league(tmp_path):
    async with SmallLeague() as league:
        league.records = [record(number) for number in range(1, 7001)]
        for number in range(1, 71):
            league.replays[number] = tmp_path / f"kept-{number}"
            league.replays[number].write_bytes(os.urandom(3_000_000 if number == 1 else number))
        yield league


@pytest.fixture
def command(monkeypatch):
    for name in ("handlers", "propagate", "level"):  # which the commands set
        monkeypatch.setattr(logging.getLogger("arena"), name, getattr(logging.getLogger("arena"), name))

    async def command(league, *arguments):
        environment = {"ARENA_ADDRESS": league.address, "ARENA_TOKEN": "token-a"}
        run = await asyncio.to_thread(
            CliRunner().invoke, make_app(), ["fetch", *map(str, arguments)], env=environment, catch_exceptions=False
        )
        return run.stdout

    return command


def fetch(function, address, *arguments, **options):
    return asyncio.to_thread(function, address, *arguments, token="token-a", **options)


async def test_standings_keep_their_gaps_and_a_name_is_only_text(league, command):
    rows = row(rank=1, entrant=MARKUP, version="1", wins=3.0, win_rate=0.75), row(entrant="new", provisional=True)
    league.table_of_standings = Standings("Test league", 1, rows, np.zeros((2, 2)), None)
    first, second = json.loads(await command(league, "standings", "--json"))
    assert (first["rank"], first["wins"], second["rank"], second["elo"]) == (1, 3, None, None)
    table = await command(league, "standings", league.address)
    assert all(text in table for text in ("[bold]x[/] [2J", "75.0%", "new (provisional)"))


async def test_matches_are_paged_through_to_the_end_despite_the_rate_limit(league, command):
    assert [each["number"] for each in await fetch(client.fetch_matches, league.address)] == list(range(1, 7001))
    table = await command(league, "matches", "--entrant", "b", "--after", 6997)
    assert [line.split()[0] for line in table.splitlines() if "forfeited 3 by timeout" in line] == ["6998", "7000"]


async def test_replays_arrive_whole_and_those_already_there_or_pruned_are_skipped(league, command, tmp_path):
    out = tmp_path / "out"
    league.replays[3].unlink()
    listed = await command(league, "replays", league.address, 1, "3-70", 6999, 99999, "--out", out)
    assert listed.split() == [str(each) for each in sorted(out.iterdir())]
    expected = {f"{number:06d}.replay": league.replays[number].read_bytes() for number in (1, *range(4, 71))}
    assert {each.name: each.read_bytes() for each in out.iterdir()} == expected
    league.replays[1].write_bytes(b"not fetched again")
    [file] = await fetch(client.fetch_replays, league.address, out, [1, 2], entrant="a")
    assert file.read_bytes() == expected[file.name]


async def test_a_download_that_is_cut_starts_again_and_is_never_seen_in_part(league, tmp_path):
    out = tmp_path / "out"
    async with Relay(league.address, bits_per_second=60e6) as relay:
        download = league.start(fetch(client.fetch_replays, relay.address, out, [1]))
        await until(lambda: any(each.stat().st_size for each in out.glob("*.partial")))
        assert not list(out.glob("*.replay"))
        relay.cut()
        [file] = await download
    assert (file.read_bytes(), list(out.iterdir())) == (league.replays[1].read_bytes(), [file])


async def test_downloads_are_limited_and_an_expulsion_cuts_them(league):
    stub = QueryServiceStub(league.dial(("grpc.http2.bdp_probe", 0)))

    def download(match):
        return stub.DownloadReplay(query_pb2.DownloadReplayRequest(match=match), metadata=bearer("a"))

    assert await download(2**64 - 1).code() == StatusCode.NOT_FOUND
    held = download(1), download(1)
    for each in held:
        await each.read()
    assert await download(2).code() == StatusCode.RESOURCE_EXHAUSTED
    league.lobby.expel("a", "removed")
    with suppress(grpc.RpcError):
        while await held[0].read():  # what was on its way already
            pass
    assert await held[0].code() == StatusCode.UNAUTHENTICATED


async def test_settings_are_a_file_of_the_leagues_own_and_a_secret_track_stays_secret(command, tmp_path):
    scenario = load_scenario("racing", {"camera": True, "track": "slalom_3", "image_width": 96})
    async with SmallLeague(scenario, 8, clock={"bank_seconds": 5}) as league:
        league.records = [record(1)]
        await command(league, "settings", "--out", tmp_path / "spring.toml")
        with pytest.raises(ArenaError, match="withholds: track"):
            await fetch(client.fetch_replays, league.address, tmp_path, [1])
    text = (tmp_path / "spring.toml").read_text()
    clock = league.clock.model_dump()
    assert tomllib.loads(text) == {
        "scenario": "racing",
        "rules_version": scenario.rules_version,
        "games": 8,
        "settings": scenario.public_settings,
        "clock": clock,
    }
    assert "# The league withholds track." in text
