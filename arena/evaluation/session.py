"""An evaluation's folder while it is being played. It is a league's folder, run by a league's dispatcher."""

import asyncio
import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Literal

from arena.errors import ArenaError
from arena.evaluation.host import Entered, Host
from arena.evaluation.stages import Quotas
from arena.league.file import Entry, League
from arena.league.folder import open_to_run, replay_name
from arena.league.formats import Attendance, Pair, Stage
from arena.league.log import LoggedMatch, Pairing
from arena.league.store import Store
from arena.match.clock import TimeControl
from arena.match.referee import warm_up
from arena.match.terms import MAX_GAMES, Terms, seeded_key
from arena.outcome import ABSENT
from arena.runner.dispatcher import Dispatcher, Progress
from arena.scenarios import Scenario

log = logging.getLogger(__name__)

TITLE = "Evaluation"
_LOOKAHEAD = 8
_LONGEST_MATCH = 64  # times a sport's usual one: long enough to batch well, and short enough to lose to Ctrl-C


def unwatched(progress: Progress) -> None:
    pass


@dataclass(frozen=True)
class Keeping:
    """Where an evaluation's results go, and what is kept there."""

    folder: Path
    replay_games: int
    seed: int
    salt: bytes = b""  # sets these games apart from others of the same seed
    scratch: tempfile.TemporaryDirectory[str] | None = None  # removed along with the last reference to it

    @classmethod
    def choose(cls, out: str | PathLike[str] | None, replays: int | Literal["all"], seed: int) -> "Keeping":
        if replays != "all" and not (isinstance(replays, Integral) and replays >= 0):
            raise ArenaError(f"`replays` should be a number of games for each match, or 'all', not {replays!r}.")
        if not (isinstance(seed, Integral) and seed >= 0):
            raise ArenaError(f"`seed` should be a whole number, 0 or more, not {seed!r}.")
        if out is not None:
            return cls(Path(out).absolute(), MAX_GAMES if replays == "all" else int(replays), int(seed))
        scratch = tempfile.TemporaryDirectory(prefix="arena-")
        return cls(Path(scratch.name), 0, int(seed), scratch=scratch)

    def within(self, *names: str) -> "Keeping":
        return replace(self, folder=self.folder.joinpath(*names))


class Session:
    """`ids` are the store's for the entrants that it was opened with, in their order."""

    def __init__(
        self, league: League, store: Store, keeping: Keeping, host: Host, entered: Sequence[Entered], alone: bool
    ) -> None:
        self.store, self.scenario, self._league, self._keeping, self._host = (
            store,
            league.scenario,
            league,
            keeping,
            host,
        )
        self.ids = _enrol(store, entered, alone)
        self._agents = {number: each.agent for number, each in zip(self.ids, entered, strict=False)}
        self._attendance = Attendance(store.entrants(), set(self.ids))

    def games(self) -> Counter[Pair]:
        """How many each pair of the present entrants has played."""
        games: Counter[Pair] = Counter()
        for match in self.store.matches():
            if set(seats := match.pairing.seats) <= set(self.ids):
                games[min(seats), max(seats)] += match.games
        return games

    async def fill(self, quotas: Mapping[Pair, int], progress: Callable[[Progress], None]) -> None:
        """Play each pair, seated in its order, until it has had so many games."""
        # One that plays alone has its games in one match, so that they follow on from those that it has had.
        alone = self._attendance.entrants[self.ids[-1]].entrant == ABSENT
        longest = MAX_GAMES if alone else _LONGEST_MATCH * self._league.games
        # Quotas go by no result, so there is no need to wait for any.
        await self.run(Quotas(games=dict(quotas), longest_match=longest), progress, lookahead=4 * self._host.workers)

    async def run(self, stage: Stage, progress: Callable[[Progress], None], lookahead: int = _LOOKAHEAD) -> None:
        league = replace(self._league, stages=(stage,), lookahead=lookahead)
        dispatcher = Dispatcher(league, self.store, self._host.workers, lambda: self._attendance, self._play, progress)
        if dispatcher.is_finished:
            return
        warm_up(league.scenario)  # here, or every worker would compile at once
        try:
            async with asyncio.TaskGroup() as tasks:
                await dispatcher.run(tasks)
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _play(self, pairing: Pairing) -> LoggedMatch:
        keeping, games = self._keeping, pairing.games or self._league.games
        first, second = (self._attendance.entrants[seat].entrant for seat in pairing.seats)
        replay = replay_name(pairing.number, whole=games <= keeping.replay_games) if keeping.replay_games else ""
        terms = Terms(
            self._league.scenario,
            (first, second),
            games,
            seeded_key(keeping.seed, pairing.number) + keeping.salt,
            replay=keeping.folder / replay if replay else None,
            replay_games=keeping.replay_games,
            strict=True,
        )
        if terms.alone:  # everyone gets the same games, so that differences are not luck
            played = self.games()[min(pairing.seats), max(pairing.seats)]
            terms = replace(terms, key=seeded_key(keeping.seed), skipped_games=played)
        result = await self._host.play(terms, [self._agents[seat] for seat in pairing.seats if seat in self._agents])
        for entrant, forfeits in zip(result.entrants, result.forfeits, strict=True):
            if forfeits:
                log.warning("%s lost %d games by an action that was not finite", entrant.name, forfeits)
        return await asyncio.to_thread(self.store.record, pairing, result, replay)


@contextmanager
def open_session(
    scenario: Scenario, keeping: Keeping, host: Host, entered: Sequence[Entered], *, alone: bool = False
) -> Iterator[Session]:
    """With `alone`, the last of its ids is that of the absent opponent."""
    names = [*(each.entrant.name for each in entered), ABSENT.name]
    league = League(
        name=f"{TITLE} with seed {keeping.seed}" if keeping.seed else TITLE,  # so a folder refuses another seed
        scenario=scenario,
        games=scenario.match_games,
        seed=keeping.seed,
        lookahead=_LOOKAHEAD,
        hang_seconds=0,
        clock=TimeControl(),
        stages=(Quotas(games={}, longest_match=1),),
        entries={name: Entry.model_construct(name=name, agent="own") for name in names},
        folder=Path.cwd(),
    )
    with open_to_run(keeping.folder, league) as store:
        yield Session(league, store, keeping, host, entered, alone)


def _enrol(store: Store, entered: Sequence[Entered], alone: bool) -> list[int]:
    entrants = [each.entrant for each in entered] + [ABSENT] * alone
    with store.transaction():
        for booking in store.bookings():  # what is still owed is booked again, under this run's budget
            store.cancel(booking)
        stored = {each.entrant: each.id for each in store.entrants()}
        unclaimed = {entrant.version: number for entrant, number in stored.items() if entrant not in entrants}
        for each in entered:
            if each.follows_files and each.entrant not in stored and each.entrant.version in unclaimed:
                store.rename(unclaimed.pop(each.entrant.version), each.entrant.name)
        store.retire_all_but([entrant.name for entrant in entrants])
        for entrant in entrants:
            store.enrol(*entrant)
        ids = {each.entrant: each.id for each in store.entrants()}
    return [ids[entrant] for entrant in entrants]
