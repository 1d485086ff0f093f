"""Knockouts and Swiss stages, laid out for showing. Teams are their places in the draw."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena.league.formats import parse_stage
from arena.league.log import Enrolment
from arena.league.standings import read_brackets
from arena.league.store import Identity, Store
from arena.league.tournaments.state import Progression, Tie


class Played(NamedTuple):
    number: int
    points: dict[int, float]  # by team


class Tournament(NamedTuple):
    stage: int  # from 1
    format: str
    seeds: Sequence[str]
    progression: Progression
    played: dict[tuple[str, frozenset[int | str]], list[Played]]  # by label and teams, with any tie-breaks

    def matches(self, label: str, *teams: int | str) -> list[Played]:
        return self.played.get((label, frozenset(teams)), [])

    @property
    def order(self) -> list[int]:
        return sorted(range(len(self.seeds)), key=self.progression.ranks.__getitem__)

    @property
    def champion(self) -> str | None:
        ranks = self.progression.ranks
        turns = (turn for card in self.progression.cards for turn in card.turns.values())
        is_over = not self.progression.remaining and all(turn.points is not None for turn in turns)
        return self.seeds[ranks.index(1)] if is_over and ranks.count(1) == 1 else None

    @property
    def swiss_rounds(self) -> range:
        return range(1, max((max(card.turns, default=0) for card in self.progression.cards), default=0) + 1)

    @property
    def brackets(self) -> dict[str, dict[str, list[Tie]]]:
        """The ties of each round, by the part of the draw that it is in."""
        parts: dict[str, dict[str, list[Tie]]] = {}
        for tie in self.progression.ties:
            side, _, _ = tie.round.partition(" ")
            part = {"winners'": "Winners' bracket", "losers'": "Losers' bracket", "grand": "Grand final"}.get(side, "")
            name = tie.label if side == "grand" else tie.round
            parts.setdefault("Third place" if side == "third" else part, {}).setdefault(name, []).append(tie)
        return parts


def read_tournaments(store: Store, identity: Identity, entrants: Sequence[Enrolment]) -> list[Tournament]:
    """Those that have been drawn, the latest first."""
    stages, tournaments = list(map(parse_stage, identity.stages)), []
    for index, (draw, progression) in read_brackets(store, stages, entrants).items():
        if progression:
            seeds, played = {name: seed for seed, name in enumerate(draw.seeds)}, defaultdict(list)
            for match in (each for each in store.matches(index) if not each.void):
                teams = [seeds[entrants[seat].entrant.name] for seat in match.pairing.seats]
                key = match.pairing.reason.partition(", tie-break")[0], frozenset[int | str](teams)
                played[key].append(Played(match.pairing.number, dict(zip(teams, match.points, strict=True))))
            tournaments.append(Tournament(index + 1, stages[index].format, draw.seeds, progression, dict(played)))
    return tournaments[::-1]
