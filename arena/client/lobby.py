"""Joining a league and playing what it assigns."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

import grpc

from arena.client.channel import Patience, channel_options
from arena.client.seat import MatchReport, play_seat
from arena.errors import ArenaError
from arena.player import Agent
from arena.v1 import lobby_pb2
from arena.v1.lobby_pb2_grpc import LobbyServiceStub

log = logging.getLogger(__name__)


def connect(
    address: str,
    agent: Agent,
    *,
    version: str = "1",
    token: str | None = None,
    plaintext: bool = False,
    patience: float = 30,
) -> list[MatchReport]:
    """Play in the league at HOST:PORT until it ends, and return this agent's matches.

    `agent` is a policy, or a class that is built once per match with its MatchInfo. It is called on this thread,
    unless an event loop is running here, as in a notebook. Give a changed policy a new `version`, or its results are
    pooled with the old one's. `token` defaults to the environment's ARENA_TOKEN. Raises ArenaError if the league
    refuses the agent, or is out of reach for `patience` seconds. Progress goes to the logger "arena.client".
    """
    token = (token or os.environ.get("ARENA_TOKEN", "")).strip()
    if not token:
        raise ArenaError("No token. Set ARENA_TOKEN to the one that the league's organizer gave you.")
    if not (token.isascii() and token.isprintable()):
        raise ArenaError("The token holds characters that no token has. Copy it again, as plain text.")
    reports = []
    for assignment in _assignments(address, token, version, plaintext, Patience(patience)):
        report = play_seat(assignment.address or address, assignment.ticket, agent, plaintext=plaintext)
        if report:
            log.info("Match %d %s", assignment.match, report)
            reports.append(report)
    return reports


def _assignments(
    address: str, token: str, version: str, plaintext: bool, patience: Patience
) -> Iterator[lobby_pb2.Assignment]:
    with grpc.insecure_channel(address, channel_options(address, plaintext=plaintext)) as channel:
        while True:
            try:
                with _join(channel, token, version) as responses:
                    for response in responses:
                        match response.WhichOneof("payload"):
                            case "welcome":
                                patience.restore()
                                welcome = response.welcome
                                log.info("Joined %s as %s, version %s", welcome.league, welcome.entrant, version)
                            case "assignment":
                                yield response.assignment
                            case "goodbye":
                                log.info("%s", response.goodbye.reason)
                    return
            except grpc.RpcError as error:
                unreachable = error.code() == grpc.StatusCode.UNAVAILABLE
                if unreachable and patience.connected:
                    log.warning("No connection to %s. Trying again.", address)
                if not patience.retry(error):
                    cause = f"Cannot reach a league at {address}" if unreachable else f"{address} refused this agent"
                    raise ArenaError(f"{cause}: {error.details()}") from None


@contextmanager
def _join(channel: grpc.Channel, token: str, version: str) -> Iterator[Iterator[lobby_pb2.JoinResponse]]:
    """The lobby's responses. Leaving the block hangs up."""
    requests: SimpleQueue[lobby_pb2.JoinRequest | None] = SimpleQueue()
    requests.put(lobby_pb2.JoinRequest(hello=lobby_pb2.Hello(version=version)))
    call = LobbyServiceStub(channel).Join(iter(requests.get, None), metadata=[("authorization", f"Bearer {token}")])
    try:
        yield call
    finally:
        call.cancel()
        requests.put(None)
