"""Reads a Swiss log as rounds, and writes the labels that make that possible.

A bye leaves no bout. With a full field it belongs to the one team that was not paired, but a withdrawn team is not
paired either, and may be reinstated later. So a round that lacks a team says more in its labels:

    round 3, match 12                                  everyone takes part
    round 3, match 12 of 39                            some do not, and there is no bye
    round 3, match 12 of 39 (round 3 bye: seed 7)      some do not, and there is one
    round 4, match 1 of 39 (round 3 bye: seed 9)       its opponent withdrew when the rest of round 3 had been paired
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from arena.league.tournaments.state import Bout


class Label(NamedTuple):
    round: int
    match: int
    matches: int | None  # in the round, unless everyone takes part
    byes: Mapping[int, int]  # the team, by round

    def __str__(self) -> str:
        size = "" if self.matches is None else f" of {self.matches}"
        byes = "".join(f" (round {number} bye: seed {team + 1})" for number, team in self.byes.items())
        return f"round {self.round}, match {self.match}{size}{byes}"


@dataclass
class Round:
    number: int
    bouts: dict[int, Bout]  # by match number; a void one only while it has not been paired again
    full: bool = False  # all the matches that it was to have are paired
    bye: int | None = None

    def paired_teams(self) -> set[int]:
        return {team for bout in self.bouts.values() for team in bout.fixture.teams}


def read_rounds(teams: int, bouts: Sequence[Bout]) -> list[Round]:
    """Raises ValueError for a label that is not a Swiss one."""
    rounds: list[Round] = []
    last_labels: dict[int, Label] = {}  # by round; a withdrawal changes the plan, so the last to be paired is right
    for bout in bouts:
        label = _parse(bout.fixture.label)
        while len(rounds) < label.round:
            rounds.append(Round(len(rounds) + 1, {}))
        matches = rounds[label.round - 1].bouts
        if label.match not in matches:
            last_labels[label.round] = label
        if label.match not in matches or not bout.void:
            matches[label.match] = bout

    for number, label in last_labels.items():
        this = rounds[number - 1]
        this.full = len(this.bouts) >= (label.matches or teams // 2)
        if this.full and label.matches is None:
            this.bye = min(set(range(teams)) - this.paired_teams(), default=None)
        elif this.full:
            this.bye = label.byes.get(number)
        elif number + 1 in last_labels:
            this.bye = last_labels[number + 1].byes.get(number)
    return rounds


@lru_cache(maxsize=1 << 14)
def _parse(text: str) -> Label:
    found = re.match(r"round (\d+), match (\d+)(?: of (\d+))?", text)
    if found is None:
        raise ValueError(f"{text!r} is not a match of a Swiss tournament")
    byes = {int(number): int(seed) - 1 for number, seed in re.findall(r"round (\d+) bye: seed (\d+)", text)}
    return Label(int(found[1]), int(found[2]), int(found[3]) if found[3] else None, byes)
