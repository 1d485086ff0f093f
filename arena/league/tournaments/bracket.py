"""The shape of a knockout: which match feeds which, before anything is played."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

# A source sends a team to a slot: a seed (a bye, if there is no such team), or the winner or loser of a slot.
Source = int | tuple[str, str]


class Slot(NamedTuple):
    """Tiers order the teams for their ranks, from 0 for the best."""

    label: str
    round: str
    feeders: tuple[Source, Source]
    exit_tier: int  # of a team that goes out here, or that would drop from here and go no further
    tier: int = 0  # of a team that is still in
    needless_if_won_by: Source | None = None  # not played if the first feeder sends the same team as this source

    @property
    def winner(self) -> Source:
        return "winner", self.label

    @property
    def loser(self) -> Source:
        return "loser", self.label


@dataclass(frozen=True)
class Bracket:
    seeds: int  # a power of two
    slots: Sequence[Slot]  # each after its feeders, and those with the longest way to go first
    onward: dict[str, str]  # by label, the slot that the winner goes to


@lru_cache(maxsize=8)
def single_bracket(teams: int, third_place: bool) -> Bracket:
    seeds = _bracket_size(teams)
    slots: list[Slot] = []
    field: Sequence[Source] = _seeding(seeds)
    while len(field) > 1:
        name = {2: "final", 4: "semi-final", 8: "quarter-final"}.get(len(field), f"round of {len(field)}, match")
        if third_place and len(field) == 2 and slots:
            slots.append(Slot("third place", "third place", (slots[-2].loser, slots[-1].loser), exit_tier=4, tier=3))
        matches = _round(name, _neighbours(field), exit_tier=len(field))
        slots += matches
        field = [match.winner for match in matches]
    return _bracket(seeds, slots)


@lru_cache(maxsize=8)
def double_bracket(teams: int) -> Bracket:
    seeds = _bracket_size(teams)
    rounds = seeds.bit_length() - 1
    last_losers_round = 2 * rounds - 2
    slots: list[Slot] = []

    def add(name: str, feeders: Sequence[tuple[Source, Source]], losers_round: int) -> list[Slot]:
        matches = _round(name, feeders, exit_tier=last_losers_round - losers_round + 2)
        slots.extend(matches)
        return matches

    def add_winners_round(number: int, field: Sequence[Source]) -> list[Slot]:
        name = "winners' final" if number == rounds else f"winners' round {number}, match"
        return add(name, _neighbours(field), losers_round=max(1, 2 * number - 2))

    def add_losers_round(number: int, feeders: Sequence[tuple[Source, Source]]) -> list[Source]:
        name = "losers' final" if number == last_losers_round else f"losers' round {number}, match"
        return [match.winner for match in add(name, feeders, number)]

    unbeaten = add_winners_round(1, _seeding(seeds))
    beaten = [match.loser for match in unbeaten]
    for number in range(2, rounds + 1):
        beaten = add_losers_round(2 * number - 3, _neighbours(beaten))
        unbeaten = add_winners_round(number, [match.winner for match in unbeaten])
        dropping = _crossed([match.loser for match in unbeaten], number)
        beaten = add_losers_round(2 * number - 2, list(zip(dropping, beaten, strict=True)))

    champion = unbeaten[0].winner
    final = Slot("grand final", "grand final", (champion, beaten[0]), exit_tier=1)
    rivals = final.winner, final.loser
    again = Slot("grand final, second match", final.round, rivals, exit_tier=1, needless_if_won_by=champion)
    return _bracket(seeds, [*slots, final, again])


def _bracket_size(teams: int) -> int:
    return 1 << max(teams - 1, 1).bit_length()


def _seeding(seeds: int) -> list[int]:
    """Seeds down the draw, so that in every round the best left is drawn against the worst: 0 7 3 4 1 6 2 5."""
    if seeds == 1:
        return [0]
    return [team for better in _seeding(seeds // 2) for team in (better, seeds - 1 - better)]


def _neighbours(field: Sequence[Source]) -> list[tuple[Source, Source]]:
    return list(zip(field[::2], field[1::2], strict=True))


def _crossed(dropping: list[Source], winners_round: int) -> list[Source]:
    """Each round's losers drop in another order, away from the teams that they have beaten."""
    half = len(dropping) // 2
    swapped = dropping[half:] + dropping[:half]
    return [dropping[::-1], swapped[::-1], swapped, dropping][(winners_round - 2) % 4]


def _round(name: str, feeders: Sequence[tuple[Source, Source]], exit_tier: int) -> list[Slot]:
    """A final is the only match of its round that goes without a number."""
    if len(feeders) == 1 and name.endswith("final"):
        return [Slot(name, name, feeders[0], exit_tier)]
    round_name = name.removesuffix(", match")
    return [Slot(f"{name} {number}", round_name, pair, exit_tier) for number, pair in enumerate(feeders, 1)]


def _bracket(seeds: int, slots: list[Slot]) -> Bracket:
    destinations = {feeder: slot.label for slot in slots for feeder in slot.feeders}
    onward = {slot.label: destinations[slot.winner] for slot in slots if slot.winner in destinations}
    return Bracket(seeds, slots, onward)
