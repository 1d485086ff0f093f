"""The running league's copy of who is entered, and its account of who is there."""

import asyncio
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from arena.league.formats import Attendance, Ladder, Stage
from arena.league.formats.stage import Appointed
from arena.league.journal import Action, Journal, Note
from arena.league.log import Enrolment
from arena.league.presence import Attendee
from arena.league.store import Store
from arena.league.teams import Kind, Team, Teams
from arena.outcome import Entrant

log = logging.getLogger(__name__)

_SAVE_SECONDS = 30  # for times away; who comes and goes is saved at once


class Roll:
    """It is empty until the first `refresh`."""

    def __init__(self, store: Store, stages: Sequence[Stage]) -> None:
        self.teams: dict[str, Team] = {}
        self.entrants: list[Enrolment] = []
        self.current: dict[str, Enrolment] = {}  # each entered team's version
        self.token_owners: dict[bytes, str] = {}
        self.pause: Note | None = None
        self._store, self._lock = store, asyncio.Lock()
        self._attendees: dict[str, Attendee] = {}
        self._news: list[tuple[Action, str, str]] = []
        self._unsaved_seconds = 0.0
        self._stages = stages

    async def refresh(self) -> None:
        def read() -> tuple[dict[str, Team], list[Enrolment], dict[bytes, str], Note | None]:
            with self._store.transaction():
                teams = Teams(self._store)
                return teams.all(), self._store.entrants(), teams.token_owners(), Journal(self._store).pause()

        async with self._lock:  # or an older reading could replace a newer one
            old = self.teams
            self.teams, self.entrants, self.token_owners, self.pause = await asyncio.to_thread(read)
            self.current = {each.entrant.name: each for each in self.entrants if not each.retired}
            for name, team in self.teams.items():
                if name not in old or (old[name].kind, old[name].model) != (team.kind, team.model):
                    self._attendees[name] = team.presence

    def attendance(self, connected: Mapping[Entrant, int], stage: Stage | None) -> Attendance:
        """The organizer's own entrants are always online: a command that is down forfeits, and holds nobody up.

        So is a competitor that is past its deadline, which forfeits whatever it is paired for.
        """
        online, slots, now = set(), {}, datetime.now(UTC)
        for name, each in self.current.items():
            kind = self.teams[name].kind
            if isinstance(stage, Ladder) and self._attendees[name].is_benched(now):
                continue
            if kind in (Kind.AGENT, Kind.MODEL):
                online.add(each.id)
            elif kind == Kind.COMMAND or each.entrant in connected or self.is_overdue(name, stage):
                online.add(each.id)
                slots[each.id] = connected.get(each.entrant, 1)
        return Attendance(self.entrants, online, slots, self.pause is not None, now)

    def is_overdue(self, name: str, stage: Stage | None) -> bool:
        attendee = self._attendees[name]
        if not isinstance(stage, Appointed) or attendee.awaited_stage != self._index(stage):
            return False
        return attendee.awaited_seconds >= 60 * stage.no_show_minutes

    def bench_notice(self, name: str) -> str | None:
        attendee = self._attendees[name]
        if attendee.benched_until and attendee.is_benched(datetime.now(UTC)):
            until = f"{attendee.benched_until:%Y-%m-%d %H:%M} UTC"
            return (
                f"Benched until {until}, after forfeits in {attendee.crashes} matches in a row. A new version ends it."
            )
        return None

    async def pass_time(
        self, seconds: float, connected: Collection[Entrant], stage: Stage | None, awaited: Collection[int]
    ) -> None:
        """`stage` is None while none is being played, when nobody's time away counts."""
        now, has_changed = datetime.now(UTC), False
        for name, attendee in self._attendees.items():
            if stage and attendee.awaited_stage != self._index(stage):
                attendee.awaited_stage, attendee.awaited_seconds = self._index(stage), 0
            each = self.current.get(name)
            online = each is not None and each.entrant in connected
            has_changed |= online != attendee.online
            attendee.online, attendee.seen_at = online, now if online else attendee.seen_at
            if each is None or not self.teams[name].is_outsider:
                continue
            is_offline = self.teams[name].kind == Kind.REMOTE and not online
            if isinstance(stage, Ladder) and (is_offline or attendee.is_benched(now)) and not attendee.absent:
                attendee.stay_away(seconds, 3600 * stage.absent_hours)
                if attendee.absent:
                    self._note(Action.ABSENT, name, f"away for {stage.absent_hours:g} h, so out of the equilibrium")
            if isinstance(stage, Appointed) and online:
                attendee.show_up(60 * stage.no_show_minutes)
            elif stage and is_offline and each.id in awaited:
                attendee.awaited_seconds += seconds
        self._unsaved_seconds += seconds
        if has_changed or self._news or self._unsaved_seconds > _SAVE_SECONDS:
            await self.save()

    def played(self, name: str, stage: Stage, *, crashed: bool, may_bench: bool) -> bool:
        """Of a match that the team was there for. True if it is benched for it."""
        attendee, ladder = self._attendees[name], stage if isinstance(stage, Ladder) else None
        if attendee.absent:
            self._note(Action.RETURN, name, "played again")
        attendee.play(3600 * ladder.absent_hours if ladder else 0, crashed=crashed)
        if not (ladder and may_bench) or attendee.is_benched(now := datetime.now(UTC)):
            return False
        length = attendee.bench(now, ladder.bench_after, timedelta(minutes=ladder.bench_minutes))
        if length:
            minutes = length.total_seconds() / 60
            self._note(Action.BENCH, name, f"{minutes:g} minutes, for forfeits in {attendee.crashes} matches in a row")
        return length is not None

    def start_afresh(self, name: str) -> None:
        self._attendees[name].start_afresh()

    async def save(self) -> None:
        news, self._news, self._unsaved_seconds = self._news, [], 0
        attendees = {name: replace(attendee) for name, attendee in self._attendees.items()}
        kinds = {name: (team.kind, team.model) for name, team in self.teams.items()}

        def write() -> None:
            with self._store.transaction():
                teams = Teams(self._store)
                same = (name for name, team in teams.all().items() if kinds.get(name) == (team.kind, team.model))
                teams.set_presence({name: attendees[name] for name in same})
                for note in news:
                    Journal(self._store).observe(*note)

        await asyncio.to_thread(write)
        if news:
            await self.refresh()

    def _index(self, stage: Stage) -> int:
        return next(index for index, each in enumerate(self._stages) if each is stage)  # two may be equal

    def _note(self, action: Action, name: str, reason: str) -> None:
        log.info("%s", Note("", action, name, reason))
        self._news.append((action, name, reason))
