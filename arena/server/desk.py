"""What an entrant may ask of the lobby without joining: the league's description, a probe, and practice."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from math import prod

import numpy as np

from arena.match.clock import TimeControl
from arena.scenarios import Scenario
from arena.scenarios.wave import Wave, wave_size
from arena.server.accounts import Account, Accounts
from arena.server.call import Call
from arena.server.office import Office
from arena.server.table import serialize_tick
from arena.server.tickets import Tickets
from arena.v1 import lobby_pb2, match_pb2
from arena.wire.channels import STOPWATCH_KEY

_OPEN_CALLS = 8  # per entrant
_PROBE_BYTES_PER_REQUEST = 512 << 10  # a long probe counts as several requests
_SPARE_REQUEST_BYTES = 64 << 10


class Desk:
    def __init__(
        self,
        league: str,
        scenario: Scenario,
        games: int,
        clock: TimeControl,
        office: Office,
        accounts: Accounts,
        tickets: Tickets,
    ) -> None:
        self._scenario, self._office, self._accounts, self._tickets = scenario, office, accounts, tickets
        self._rows = min(games, wave_size(scenario.spec))
        public = scenario.public_settings
        self.description = lobby_pb2.DescribeResponse(
            league=league,
            scenario=scenario.to_message(public),
            games=games,
            time_control=match_pb2.TimeControl(**clock.model_dump()),
            withheld_settings=scenario.withheld_settings,
        )
        self.max_request_bytes = 4 * self._rows * prod(scenario.spec.action_shape) + _SPARE_REQUEST_BYTES
        self.methods = {"Describe": self._describe, "Probe": self._probe, "Practice": self._practice}

    @contextmanager
    def _attending(self, call: Call) -> Iterator[tuple[str, Account]]:
        name, account = self._accounts.caller(call)
        account.lobby_allowance.spend()
        with account.holding(call, "lobby calls", _OPEN_CALLS):
            yield name, account

    async def _describe(self, call: Call) -> None:
        with self._attending(call) as (name, _):
            await call.opening(lobby_pb2.DescribeRequest)
            response = lobby_pb2.DescribeResponse(entrant=name)
            response.MergeFrom(self.description)
            await call.write(response.SerializeToString())

    async def _probe(self, call: Call) -> None:
        with self._attending(call) as (_, account):
            await call.opening(lobby_pb2.ProbeRequest)
            response = await asyncio.shield(self._probe_response)
            account.lobby_allowance.spend(len(response) // _PROBE_BYTES_PER_REQUEST)
            call.context.set_trailing_metadata(((STOPWATCH_KEY, f"{call.now():.6f}"),))
            await call.write(response)

    async def _practice(self, call: Call) -> None:
        with self._attending(call) as (name, account):
            request = await call.opening(lobby_pb2.PracticeRequest)
            ticket = await self._office.practice(name, request.opponent)
            self._tickets.hand_over(ticket, account)
            response = lobby_pb2.PracticeResponse(assignment=lobby_pb2.Assignment(ticket=ticket))
            await call.write(response.SerializeToString())

    @cached_property
    def _probe_response(self) -> asyncio.Future[bytes]:
        def measure() -> bytes:
            """A real tick, since only that shows how well its images compress."""
            wave = Wave(self._scenario, 0, np.arange(self._rows, dtype=np.uint64))
            length = len(serialize_tick(wave.observe(0), 1, 1, 0))
            noise = np.random.default_rng(0).bytes(length)  # which no tunnel can shrink
            return lobby_pb2.ProbeResponse(padding=noise).SerializeToString()

        return asyncio.ensure_future(asyncio.to_thread(measure))
