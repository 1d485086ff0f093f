"""Single and double knockout: the teams are sent through a bracket as far as the log takes them."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import NamedTuple

from arena.league.tournaments.bouts import playable
from arena.league.tournaments.bracket import Bracket, Slot, Source, double_bracket, single_bracket
from arena.league.tournaments.series import Decided, SeriesLog, UnderWay, Unpaired
from arena.league.tournaments.state import Bout, Fixture, Progression, Tie


def single_knockout(
    teams: int, bouts: Sequence[Bout], withdrawn: Collection[int], *, tie_breaks: int = 1, third_place: bool = False
) -> Progression:
    """One defeat puts a team out. A level match is followed by up to `tie_breaks` more."""
    return _Knockout(single_bracket(teams, third_place), teams, bouts, withdrawn, tie_breaks).progression()


def double_knockout(
    teams: int, bouts: Sequence[Bout], withdrawn: Collection[int], *, tie_breaks: int = 1
) -> Progression:
    """Two defeats put a team out, so the grand final is played again if the winners' champion loses it."""
    return _Knockout(double_bracket(teams), teams, bouts, withdrawn, tie_breaks).progression()


class _Arrival(NamedTuple):
    team: int | None  # None if nobody comes, which is a bye for the other side
    since: int = -1  # bouts up to this position in the log may have been paired with someone else here


class _Awaited(NamedTuple):
    will_play: bool  # whoever comes, it is a team that has not withdrawn


_Entry = _Arrival | _Awaited
_Outcome = tuple[_Entry, _Entry]  # the winner, and the loser


class _Knockout:
    """One pass through the bracket."""

    def __init__(
        self, bracket: Bracket, teams: int, bouts: Sequence[Bout], withdrawn: Collection[int], tie_breaks: int
    ) -> None:
        self._bracket = bracket
        self._bouts = bouts
        self._log = SeriesLog(bouts, tie_breaks)
        self._withdrawn = frozenset(withdrawn)
        self._entries: dict[Source, _Entry] = {
            seed: _Arrival(seed if seed < teams else None) for seed in range(bracket.seeds)
        }
        self._reached: set[str] = set()  # the slots with a bout, there or further on the winner's way
        for slot in reversed(bracket.slots):
            if self._log.under(slot.label) or bracket.onward.get(slot.label) in self._reached:
                self._reached.add(slot.label)
        self._tiers = [0] * teams
        self._ready: list[Fixture] = []
        self._sure_to_follow = 0
        self._more_may_follow = False

    def progression(self) -> Progression:
        for slot in self._bracket.slots:
            if not self._is_needless(slot):
                self._entries[slot.winner], self._entries[slot.loser] = self._settle(slot)
        tiers = sorted(self._tiers)
        return Progression(
            due=playable(self._ready, self._bouts),
            remaining=max(len(self._ready) + self._sure_to_follow, int(self._more_may_follow)),
            ranks=[bisect_left(tiers, tier) + 1 for tier in self._tiers],
            ties=[self._tie(slot) for slot in self._bracket.slots if slot.winner in self._entries],
        )

    def _tie(self, slot: Slot) -> Tie:
        def shown(source: Source) -> int | str:
            entry = self._entries[source]
            if isinstance(entry, _Arrival):
                return "" if entry.team is None else entry.team
            assert isinstance(source, tuple)  # a seed is never awaited
            return " of ".join(source)

        winner = self._entries[slot.winner]
        teams = shown(slot.feeders[0]), shown(slot.feeders[1])
        return Tie(slot.label, slot.round, teams, winner.team if isinstance(winner, _Arrival) else None)

    def _is_needless(self, slot: Slot) -> bool:
        if slot.needless_if_won_by is None:
            return False
        match self._entries[slot.feeders[0]], self._entries[slot.needless_if_won_by]:
            case _Arrival(winner), _Arrival(unbeaten):
                return winner == unbeaten
        return False

    def _settle(self, slot: Slot) -> _Outcome:
        first, second = self._entries[slot.feeders[0]], self._entries[slot.feeders[1]]
        for entry in first, second:
            if isinstance(entry, _Arrival) and entry.team is not None:
                self._tiers[entry.team] = slot.tier
        if isinstance(first, _Awaited) or isinstance(second, _Awaited):
            return self._await_feeders(slot, self._will_play(first), self._will_play(second))
        since = max(first.since, second.since)
        if first.team is None or second.team is None:
            return _Arrival(second.team if first.team is None else first.team, since), _Arrival(None, since)
        return self._contest(slot, (first.team, second.team), since)

    def _will_play(self, entry: _Entry) -> bool:
        if isinstance(entry, _Awaited):
            return entry.will_play
        return entry.team is not None and entry.team not in self._withdrawn

    def _await_feeders(self, slot: Slot, first_will_play: bool, second_will_play: bool) -> _Outcome:
        self._more_may_follow = True
        if slot.label in self._reached:  # by bouts from before a replay, which may fit again after it
            return _Awaited(False), _Awaited(False)
        both = first_will_play and second_will_play
        self._sure_to_follow += both and slot.needless_if_won_by is None
        return _Awaited(first_will_play or second_will_play), _Awaited(both)

    def _contest(self, slot: Slot, teams: tuple[int, int], since: int) -> _Outcome:
        match self._log.series(slot.label, teams):
            case Decided(winner, position):
                loser = teams[1] if winner == teams[0] else teams[0]
                self._tiers[loser] = slot.exit_tier
                since = self._counts_since(slot, position, since)
                return _Arrival(winner, since), _Arrival(loser, since)
            case UnderWay(may_go_on):
                self._more_may_follow |= may_go_on
                awaited = _Awaited(self._withdrawn.isdisjoint(teams))
                return awaited, awaited
            case Unpaired() as unpaired:
                return self._pair_or_walk_over(slot, teams, unpaired, max(since, unpaired.position))

    def _counts_since(self, slot: Slot, position: int, teams_since: int) -> int:
        """A result that a replay displaced counts again only since its teams came back to the slot."""
        undated = teams_since == len(self._bouts)
        displaced = self._log.under(slot.label)[-1][0] > position
        return position if undated and not displaced else max(position, teams_since)

    def _pair_or_walk_over(self, slot: Slot, teams: tuple[int, int], unpaired: Unpaired, since: int) -> _Outcome:
        present = self._went_on(slot, teams, since)
        # A team may also have gone on by a result that is now void, and that is no walkover.
        if present is None or any(victor is None or present <= {victor} for victor in unpaired.voided_victors):
            present = set(teams) - self._withdrawn
        if len(present) == 2:
            self._ready.append(Fixture(unpaired.label, (min(teams), max(teams))))
            return _Awaited(True), _Awaited(True)
        for team in set(teams) - present:
            self._tiers[team] = slot.exit_tier
        if unpaired.voided_victors:  # the log does not say when they were voided, so it may have been just now
            since = len(self._bouts)
        return _Arrival(min(present, default=None), since), _Arrival(None, since)

    def _went_on(self, slot: Slot, teams: tuple[int, int], since: int) -> set[int] | None:
        """Which of the teams the log shows beyond this slot, or None if the tournament has not moved on from it.

        A walkover leaves no bout, and the team that gave it may have been reinstated. Its trace is the next bout on
        the winner's way: that holds the team that went through, or neither if both were gone.
        """
        label = slot.label
        seen_before: set[int] = set()  # in bouts from before a replay, which may have stood and put the team out
        while (label := self._bracket.onward.get(label, "")) in self._reached:
            for position, bout in reversed(self._log.under(label)):
                seen = set(teams).intersection(bout.fixture.teams)
                if position > since:
                    went_on = seen or seen_before
                    return went_on if len(went_on) < 2 else None
                seen_before |= seen
        return None
