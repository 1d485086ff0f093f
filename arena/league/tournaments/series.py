"""Two teams in one slot of a knockout: their match and its tie-breaks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena.league.tournaments.bouts import absentees, victor
from arena.league.tournaments.state import Bout


class Decided(NamedTuple):
    winner: int
    position: int  # in the log, of the last of its bouts


class UnderWay(NamedTuple):
    may_go_on: bool  # to a tie-break


class Unpaired(NamedTuple):
    label: str  # of the match or tie-break that comes next
    position: int  # in the log, of the level bout before it, or -1
    voided_victors: set[int | None]  # of the results struck out under that label; None for a level one


class SeriesLog:
    """The log, looked up by label. Bouts between other teams than those asked about are passed over."""

    def __init__(self, bouts: Sequence[Bout], tie_breaks: int) -> None:
        self._tie_breaks = tie_breaks
        self._by_label: defaultdict[str, list[tuple[int, Bout]]] = defaultdict(list)
        for position, bout in enumerate(bouts):
            self._by_label[bout.fixture.label].append((position, bout))

    def under(self, label: str) -> Sequence[tuple[int, Bout]]:
        """Every bout with this label, in order, with its position in the log."""
        return self._by_label.get(label, ())

    def series(self, slot_label: str, teams: tuple[int, int]) -> Decided | UnderWay | Unpaired:
        forfeits: list[int] = []  # a team, once for each game that it forfeited
        position = -1
        for tie_break in range(self._tie_breaks + 1):
            label = f"{slot_label}, tie-break {tie_break}" if tie_break else slot_label
            theirs = [(at, bout) for at, bout in self.under(label) if bout.fixture.teams in (teams, teams[::-1])]
            standing = [(at, bout) for at, bout in theirs if not bout.void]
            if not standing:
                victors = {victor(bout.fixture.teams, bout.score) for _, bout in theirs if bout.score is not None}
                return Unpaired(label, position, victors)
            at, ((_, seats), score, _) = standing[-1]
            position = max(position, at)  # a replay may be later than its tie-break
            if score is None:
                return UnderWay(may_go_on=tie_break < self._tie_breaks)
            if (winner := victor(seats, score)) is not None:
                return Decided(winner, position)
            forfeits += [seats[0]] * score.forfeits[0] + [seats[1]] * score.forfeits[1]
            if len(absentees(seats, score)) == 2:
                break
        return Decided(min(teams, key=lambda team: (forfeits.count(team), team)), position)
