"""Playing in a league: rated matches for as long as it lasts, or one match of practice."""

import asyncio
import logging
from contextlib import AsyncExitStack
from typing import Unpack

from arena.client import league as preflight
from arena.client.blocking import run_blocking
from arena.client.competitor import Competitor
from arena.client.link import Access, Credentials, Link, dial
from arena.client.patience import FIRST_CONTACT_SECONDS, LASTING_SECONDS, Patience
from arena.client.report import MatchReport
from arena.client.seat import Seat
from arena.errors import ArenaError
from arena.player import Agent
from arena.v1 import lobby_pb2
from arena.v1.lobby_pb2_grpc import LobbyServiceStub

log = logging.getLogger(__name__)

_MAX_MATCHES = 256  # at once, each of which is a stream


def connect(
    address: str,
    agent: Agent,
    *,
    version: str = "1",
    matches: int = 1,
    patience: float | None = None,
    allow_slow_link: bool = False,
    rehearse: bool = False,
    **credentials: Unpack[Credentials],
) -> list[MatchReport]:
    """Play in the league at HOST:PORT until it ends, and return this agent's matches. `compete` has the options.

    The first Ctrl-C finishes the matches under way and returns. The second raises KeyboardInterrupt. The agent is
    called on this thread, unless an event loop is running here, as in a notebook.
    """
    leave = asyncio.Event()
    work = compete(
        address,
        agent,
        version=version,
        matches=matches,
        patience=patience,
        allow_slow_link=allow_slow_link,
        rehearse=rehearse,
        leave=leave,
        **credentials,
    )
    return run_blocking(work, leave.set)


async def compete(
    address: str,
    agent: Agent,
    *,
    version: str = "1",
    matches: int = 1,
    patience: float | None = None,
    allow_slow_link: bool = False,
    rehearse: bool = False,
    leave: asyncio.Event | None = None,
    **credentials: Unpack[Credentials],
) -> list[MatchReport]:
    """Play in the league until it ends, or until `leave` is set and the matches under way are over.

    `agent` is a policy, or a class that is built once per match with its MatchInfo. Give a changed policy a new
    `version`, or its results are pooled with the old one's. With `rehearse`, a class is built once more, before
    joining, so that one which cannot play this sport loses no match.

    Policies run on the event loop, so agents that share one take turns. The exception is a class that plays several
    `matches` at once: each instance has a thread, and is built while the others play. Their calls still take turns.

    Raises ArenaError if the league refuses the agent, if the link is too slow for its clock, or if it is out of reach
    for `patience` seconds: by default 30 at first, and a day once it has answered. Progress goes to the logger
    "arena.client".
    """
    if not 1 <= matches <= _MAX_MATCHES:
        raise ArenaError(f"An agent plays 1 to {_MAX_MATCHES} matches at once, not {matches}.")
    access, leave = Access.of(address, **credentials), leave or asyncio.Event()
    async with AsyncExitStack() as stack:
        arrival = asyncio.create_task(_arrive(stack, access, agent, patience, allow_slow_link, rehearse))
        leaving = asyncio.create_task(leave.wait())
        try:
            await asyncio.wait([arrival, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            arrival.cancel()
            leaving.cancel()
            await asyncio.gather(arrival, leaving, return_exceptions=True)
        if leave.is_set():
            return []
        return await Competitor(*arrival.result(), agent, version, matches, leave).run()


def practice(
    address: str,
    agent: Agent,
    opponent: str = "house:pro",
    *,
    patience: float | None = None,
    rehearse: bool = False,
    **credentials: Unpack[Credentials],
) -> MatchReport:
    """Play one unrated match against a house agent, under the league's settings and clock.

    It waits its turn if the league's places for practice are taken. Raises ArenaError as `compete` does, though a
    slow link is only warned of.
    """
    access = Access.of(address, **credentials)

    async def play() -> MatchReport | None:
        async with AsyncExitStack() as stack:
            link, _ = await _arrive(stack, access, agent, patience, True, rehearse)
            method, request = LobbyServiceStub(link.channel).Practice, lobby_pb2.PracticeRequest(opponent=opponent)
            response = await link.ask(lambda: link.call(method, request))
            return await Seat(response.assignment, agent, link.patience.seconds).play(link)

    if report := run_blocking(play()):
        return report
    raise ArenaError("The practice match was not finished. Try again.")


async def _arrive(
    stack: AsyncExitStack, access: Access, agent: Agent, patience: float | None, allow_slow_link: bool, rehearse: bool
) -> tuple[Link, preflight.LeagueInfo]:
    link = await stack.enter_async_context(
        dial(access, Patience(FIRST_CONTACT_SECONDS if patience is None else patience))
    )
    league = await preflight.describe(link)
    if rehearse:
        preflight.rehearse(agent, league)
    await preflight.check_link(link, league.clock, allow_slow=allow_slow_link)
    link.patience.seconds = LASTING_SECONDS if patience is None else patience
    return link, league
