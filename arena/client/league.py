"""What a league plays, and whether this agent and this link are fit for it. Nothing here is rated."""

import asyncio
import logging
import time
from dataclasses import dataclass
from typing import NamedTuple

import grpc

from arena.client.link import Link
from arena.client.text import milliseconds, plain
from arena.errors import ArenaError, agent_traceback
from arena.player import Agent, build
from arena.spec import MatchInfo
from arena.v1 import lobby_pb2
from arena.v1.lobby_pb2_grpc import LobbyServiceStub
from arena.wire import messages
from arena.wire.channels import STOPWATCH_KEY

log = logging.getLogger(__name__)

_ATTEMPTS = 4
_PROBE_PAUSE_SECONDS = 0.2  # so that one hiccup cannot spoil them all
_PROBE_GRACE_SECONDS = 4
_TYPICAL_TICKS = 1000  # of a match, over which its bank is spread
_COMFORTABLE = 0.6  # of a tick's free time; the policy needs the rest


class Clock(NamedTuple):
    tick_seconds: float
    bank_seconds: float
    ready_seconds: float


@dataclass(frozen=True)
class LeagueInfo:
    """All that a competitor may know of a league."""

    league: str
    entrant: str  # the token's owner
    match: MatchInfo  # as in each match, but with the seed 0
    clock: Clock
    withheld_settings: tuple[str, ...]


async def describe(link: Link) -> LeagueInfo:
    method = LobbyServiceStub(link.channel).Describe
    response = await link.ask(lambda: link.call(method, lobby_pb2.DescribeRequest()))
    return LeagueInfo(
        plain(response.league),
        plain(response.entrant),
        messages.decode_match(response.scenario, response.games, 0),
        Clock(*(getattr(response.time_control, name) for name in Clock._fields)),
        tuple(map(plain, response.withheld_settings)),
    )


def rehearse(agent: Agent, league: LeagueInfo) -> None:
    """Build the agent as a match would. Raises ArenaError if that fails."""
    try:
        build(agent, league.match)
    except Exception as error:
        cause = f" {error}" if isinstance(error, ArenaError) else f"\n{agent_traceback(error)}"
        raise ArenaError(f"This agent cannot play {plain(league.match.scenario)} in {league.league}:{cause}") from None


async def check_link(link: Link, clock: Clock, *, allow_slow: bool) -> None:
    """Raises ArenaError if even the quickest of a few round trips would run the bank dry. Warns if it comes close."""
    affordable = clock.tick_seconds + clock.bank_seconds / _TYPICAL_TICKS
    comfortable, best = _COMFORTABLE * clock.tick_seconds, float("inf")
    for attempt in range(_ATTEMPTS):
        await asyncio.sleep(attempt * _PROBE_PAUSE_SECONDS)
        best = min(best, await link.ask(lambda: _time_round_trip(link, affordable + _PROBE_GRACE_SECONDS)))
        if best <= comfortable:
            log.info("A tick's round trip takes %s, of %s", milliseconds(best), milliseconds(clock.tick_seconds))
            return
    finding = (
        f"a tick's round trip takes at least {milliseconds(best)}, before the policy has done anything. The clock gives"
        f" {milliseconds(clock.tick_seconds)} a tick and a bank of {clock.bank_seconds:g} s."
    )
    if best <= affordable:
        log.warning("This link leaves little time: %s", finding)
    elif allow_slow:
        log.warning("This link is too slow, so expect to lose on time: %s", finding)
    else:
        raise ArenaError(
            f"This link is too slow for the league: {finding} Nothing has been rated. Connect from nearer the server,"
            " or pass --allow-slow-link to play anyway."
        )


async def _time_round_trip(link: Link, limit: float) -> float:
    """Two probes in a row. The server's stopwatch between them leaves out its own delays, as a match's clock does."""
    method, seconds, readings = LobbyServiceStub(link.channel).Probe, [], []
    for _ in range(2):
        began, call = time.perf_counter(), link.call(method, lobby_pb2.ProbeRequest(), limit)
        try:
            await call
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                raise
            return limit
        seconds.append(time.perf_counter() - began)
        readings.append(float((await call.trailing_metadata())[STOPWATCH_KEY]))
    return min(*seconds, readings[1] - readings[0])
