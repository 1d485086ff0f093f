"""A recorded match between two agent processes, beside a bare gRPC echo of the same bytes.

The echo has no protobuf, physics, clocks or recording. For each tick of the match just played it sends two client
processes as many bytes as that tick's observation, and waits for as many as its actions. It is run with blocking
clients and with asyncio ones, and the kind with the higher median counts.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import grpc
import numpy as np

import arena

REPEATS = 11
METHOD = "/Echo/Play"
TRIVIAL = f"{Path(__file__).parent / 'trivial.py'}:Trivial"


async def echo_seconds(rows_by_tick: list[int], tick_bytes: int, reply_bytes: int, client: str) -> float:
    streams: asyncio.Queue[Any] = asyncio.Queue()
    done = asyncio.Event()

    async def play(_: object, context: Any) -> None:
        await context.read()
        streams.put_nowait(context)
        await done.wait()

    async def exchange(context: Any, payload: bytes) -> None:
        await context.write(payload)
        await context.read()

    server = grpc.aio.server()
    handlers: Any = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Echo", handlers)])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    command = sys.executable, __file__, client, address, str(tick_bytes), str(reply_bytes)
    processes = [await asyncio.create_subprocess_exec(*command) for _ in range(2)]
    seats = [await streams.get() for _ in processes]
    payloads = {rows: os.urandom(rows * tick_bytes) for rows in set(rows_by_tick)}

    began = time.perf_counter()
    for rows in rows_by_tick:
        await asyncio.gather(*(exchange(seat, payloads[rows]) for seat in seats))
    seconds = time.perf_counter() - began

    done.set()
    await asyncio.gather(*(process.wait() for process in processes))
    await server.stop(None)
    return seconds


def blocking_client(address: str, tick_bytes: int, reply_bytes: int) -> None:
    replies: SimpleQueue[bytes] = SimpleQueue()
    replies.put(b"ready")
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        play: Any = channel.stream_stream(METHOD)
        for tick in play(iter(replies.get, None)):
            replies.put(bytes(len(tick) // tick_bytes * reply_bytes))


async def asyncio_client(address: str, tick_bytes: int, reply_bytes: int) -> None:
    async with grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        call: Any = channel.stream_stream(METHOD)()
        await call.write(b"ready")
        while (tick := await call.read()) is not grpc.aio.EOF:
            await call.write(bytes(len(tick) // tick_bytes * reply_bytes))


def compare(games: int, replay: Path) -> list[float]:
    """Game-ticks a second of the match, and of the echo with each kind of client."""
    result = arena.play_match("volleyball", TRIVIAL, TRIVIAL, games=games, remote=True, replay=replay)
    assert result.forfeits == (0, 0)
    replay.unlink()
    spec, lengths = result.scenario.spec, result.outcomes["ticks"]
    rows_by_tick = [int((lengths > tick).sum()) for tick in range(lengths.max())]
    sizes = 4 * (2 + spec.state_size), 4 * int(np.prod(spec.action_shape))
    echoes = [asyncio.run(echo_seconds(rows_by_tick, *sizes, client)) for client in ("blocking", "asyncio")]
    return [result.game_ticks / seconds for seconds in (result.seconds, *echoes)]


def main() -> None:
    print(f"Game-ticks a second, the median of {REPEATS}\n{'games':>6} {'match':>10} {'echo':>10}  ratio")
    with tempfile.TemporaryDirectory() as folder:
        for games in (1, 32, 1024, 4096):
            runs = [compare(games, Path(folder, "match.replay")) for _ in range(REPEATS)]
            match, *echoes = (statistics.median(speeds) for speeds in zip(*runs, strict=True))
            print(f"{games:6} {match:10,.0f} {max(echoes):10,.0f}  {match / max(echoes):5.0%}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["blocking", address, tick_bytes, reply_bytes]:
            blocking_client(address, int(tick_bytes), int(reply_bytes))
        case ["asyncio", address, tick_bytes, reply_bytes]:
            asyncio.run(asyncio_client(address, int(tick_bytes), int(reply_bytes)))
        case _:
            main()
