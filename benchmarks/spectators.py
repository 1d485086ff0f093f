"""What spectators cost a league that has both cores busy. They run on those cores too.

python -m benchmarks.spectators [--spectators 50] [--seconds 20] [--rounds 5]
"""

import argparse
import asyncio
import gzip
import multiprocessing
import random
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import grpc

from arena import admin
from arena.admin.entrants import Invitation
from arena.v1 import query_pb2
from arena.v1.query_pb2_grpc import QueryServiceStub
from arena.wire.channels import QUERY_SERVICE
from benchmarks.durability import HOUSE
from benchmarks.leagues import LeagueProcess, competitors, write_league
from benchmarks.measuring import print_table
from benchmarks.soak import scrape

_TEAMS = 12


async def _browse(url: str, served: list[int]) -> None:
    """Does what the pages' scripts do, without a browser's cache. One in five keeps the standings open, and the rest
    watch: a game in play, which is fetched every two seconds, or else one of the latest match about every ten.
    """
    reader, writer = await asyncio.open_connection(urlsplit(url).hostname, urlsplit(url).port)

    async def get(path: str) -> bytes:
        writer.write(f"GET /{path} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n\r\n".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        served.append(int(head.split()[1]))
        return await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))

    page, listing = "index.html" if random.random() < 0.2 else "watch.html", ""
    await asyncio.sleep(random.random())
    try:
        for second in count(random.randrange(6)):
            if second % 3 == 0 or not listing:
                listing = gzip.decompress(await get(page)).decode()
            live, finished = (re.findall(rf'data-src="([^"]*)"{mark}>', listing) for mark in (" data-live", ""))
            if sources := live * (second % 2 == 0) if live else finished[:1] * (random.random() < 0.1):
                await get(f"{random.choice(sources)}{random.randrange(3)}.json")
            await asyncio.sleep(1)
    finally:
        writer.close()


async def _stream(invitation: Invitation, served: list[int]) -> None:
    token = (("authorization", f"Bearer {invitation.token}"),)
    async with grpc.aio.insecure_channel(invitation.address, [("grpc.enable_http_proxy", 0)]) as channel:
        watch: grpc.aio.UnaryStreamMultiCallable[query_pb2.WatchGameRequest, bytes]  # left undecoded
        watch = channel.unary_stream(f"/{QUERY_SERVICE}/WatchGame", query_pb2.WatchGameRequest.SerializeToString)
        while True:
            with suppress(grpc.RpcError, IndexError):
                live = await QueryServiceStub(channel).ListLiveMatches(
                    query_pb2.ListLiveMatchesRequest(), metadata=token
                )
                request = query_pb2.WatchGameRequest(match=random.choice(live.matches).number, game=random.randrange(3))
                async for _ in watch(request, metadata=token):
                    served.append(200)
            await asyncio.sleep(2 * random.random())


def _attend(kind: str, url: str, invitations: Sequence[Invitation], seconds: float) -> tuple[int, float]:
    """Returns how many answers they had, and the processor time that they took themselves."""
    served: list[int] = []

    async def crowd() -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), asyncio.TaskGroup() as tasks:
                for each in invitations:
                    tasks.create_task(_browse(url, served) if kind == "site" else _stream(each, served))

    began = time.process_time()
    asyncio.run(crowd())
    return served.count(200), time.process_time() - began


@contextmanager
def _league(
    folder: Path, connected: bool, spectators: int
) -> Iterator[tuple[str, Callable[[], float], list[Invitation]]]:
    """Yields its site, a way to read its game-ticks so far, and a token for each spectator."""
    agents = {} if connected else {name: f"house:{name}" for name in HOUSE}
    stage = 'format = "nash"\nwait_seconds = 0\nmatches = 1000000'
    file = write_league(folder, "[clock]\nready_seconds = 20\n[limits]\nreplay_gigabytes = 1", [stage], agents)
    with LeagueProcess(file, "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0") as server, ExitStack() as stack:
        url, metrics = server.announced("The site is at"), server.announced("Metrics at")
        server.announced("Competitors run")
        invitations = [admin.add_entrant(file, f"team {index}") for index in range(max(spectators, _TEAMS))]
        if connected:
            stack.enter_context(competitors(invitations[:_TEAMS], "house:rookie", 2, folder / "stop"))
        yield url, lambda: scrape(metrics).get("arena_game_ticks_total", 0), invitations[:spectators]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectators", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--rounds", type=int, default=5)
    options, rows = parser.parse_args(), []
    for name, connected in ("House teams in two workers", False), (f"{_TEAMS} connected teams", True):
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url, ticks, invitations = stack.enter_context(_league(scratch, connected, options.spectators))
            crowd = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            crowd.submit(_attend, "site", url, invitations, 15).result()  # starts the site
            totals = {kind: [0.0] * 3 for kind in ("nobody", "site", "gRPC")}
            for kind in [*totals] * options.rounds:
                before, present = ticks(), invitations * (kind != "nobody")
                attending = crowd.submit(_attend, kind, url, present, options.seconds)
                time.sleep(options.seconds)
                totals[kind] = [*map(sum, zip(totals[kind], (ticks() - before, *attending.result()), strict=True))]
        seconds = options.seconds * options.rounds
        for kind, (played, answers, own) in totals.items():
            share = f"{played / totals['nobody'][0]:.1%}"
            rows.append(
                [name, kind, f"{played / seconds:,.0f}", share, f"{answers / seconds:.0f}", f"{own / seconds:.1%}"]
            )
    print_table(["League", "Watching", "Game-ticks a second", "Speed", "Answers a second", "Their own core"], rows)


if __name__ == "__main__":
    main()
