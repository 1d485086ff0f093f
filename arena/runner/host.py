"""Playing the organizer's own agents in workers: a whole match, or one seat of a match that a server hosts."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from arena.errors import ArenaError
from arena.match.clock import TimeControl
from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.match.watch import Breakdown
from arena.outcome import NOBODY, Fault, Forfeit
from arena.policies import AgentReference
from arena.replay.draft import draft_of
from arena.runner.jobs import (
    LOADING,
    Contestant,
    LoadJob,
    MatchJob,
    PinnedAgent,
    SeatJob,
    UnplayableError,
)
from arena.runner.worker import Pool, WorkerLostError
from arena.scenarios import Scenario

if TYPE_CHECKING:
    from arena.server import Table

_ATTEMPTS = 3  # at a match whose worker is lost through no fault of an agent's
_WIND_DOWN_SECONDS = 1  # for a seat's worker to read its result; one that has hung is then ended
_START_SECONDS = 30  # for a worker to start and claim its seat
_UNLIMITED_SECONDS = 1e9


class VoidError(Exception):
    """The match counts for nothing, through no fault of either seat's, and can be played again."""


class KilledError(VoidError):
    def __init__(self, seat: int) -> None:
        super().__init__(seat)
        self.seat = seat

    def __str__(self) -> str:
        return "a worker was killed"


async def pin(pool: Pool, reference: AgentReference, scenario: Scenario) -> PinnedAgent:
    """Raises ArenaError if the agent does not load, which is a mistake to mend and no match's result."""
    try:
        return await pool.run(LoadJob(reference, scenario))
    except WorkerLostError as loss:
        raise ArenaError(f"Cannot load {reference}: {loss}.") from None


async def play_in_worker(pool: Pool, terms: Terms, agents: Sequence[Contestant]) -> MatchResult:
    """A worker lost in a seat's code is that seat's fault, except the first that is killed from outside."""
    breakdowns: dict[int, Breakdown] = {}
    excused = 0
    while True:
        try:
            result = await pool.run(MatchJob(terms, agents, breakdowns))
        except WorkerLostError as loss:
            if loss.seat != NOBODY and loss.call != LOADING and not (loss.killed and excused == 0):
                breakdowns[loss.seat] = Breakdown(loss.call, loss.fault)
            elif (excused := excused + 1) == _ATTEMPTS:
                raise ArenaError(f"A worker was lost {_ATTEMPTS} times in one match. The last time, {loss}.") from None
            continue
        finally:
            if terms.replay and draft_of(terms.replay).is_file():  # left by a worker that was ended
                draft_of(terms.replay).unlink()
        if not breakdowns or any(result.faults):
            return result
        # The agents played otherwise this time, and the match ended before the fault. It must not go unpunished.
        breakdowns = {seat: Breakdown(0, fault) for seat, (_, fault) in breakdowns.items()}


def hang_limit_only(pool: Pool) -> TimeControl:
    """The clock of a worker's seat."""
    limit = pool.hang_seconds or _UNLIMITED_SECONDS
    return TimeControl(tick_seconds=limit, bank_seconds=0, ready_seconds=limit + _START_SECONDS)


@asynccontextmanager
async def seat_workers(
    pool: Pool,
    table: "Table",
    address: str,
    scenario: Scenario,
    agents: Mapping[int, Contestant],
    excused: Collection[int] = (),
) -> AsyncIterator[None]:
    """While the block lasts, workers play these seats of the table.

    If that of an `excused` seat is killed from outside, the match is void. An agent can cause that too, by using up
    the memory, so excuse none every time.
    """

    async def play(seat: int) -> None:
        try:
            job = SeatJob(address, table.tickets[seat], agents[seat], scenario, seat)
            await pool.run(job, apart=job.agent.needs_own_process)
        except UnplayableError as error:
            table.forfeit(seat, Fault(Forfeit.CRASH, str(error)))
        except WorkerLostError as loss:
            if loss.killed and seat in excused:
                table.void(KilledError(seat))
            else:
                table.forfeit(seat, loss.fault)
        except Exception as error:
            table.void(error)

    tasks = [asyncio.create_task(play(seat)) for seat in agents]
    try:
        yield
        if tasks:
            await asyncio.wait(tasks, timeout=_WIND_DOWN_SECONDS)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
