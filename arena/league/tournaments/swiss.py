"""Swiss: a set number of rounds, each pairing teams that have the same points."""

from collections.abc import Collection, Sequence, Set
from itertools import count

from arena.league.tournaments.bouts import playable
from arena.league.tournaments.state import Bout, Fixture, Progression
from arena.league.tournaments.swiss_pairing import Pairing, pair_round
from arena.league.tournaments.swiss_rounds import Label, Round, read_rounds
from arena.league.tournaments.swiss_table import Table


def swiss(teams: int, bouts: Sequence[Bout], withdrawn: Collection[int], *, rounds: int | None = None) -> Progression:
    """By default there are as many rounds as a knockout would have. Ranks are never shared."""
    if rounds is None:
        rounds = max(teams - 1, 0).bit_length()
    withdrawn = frozenset(withdrawn)
    active = set(range(teams)) - withdrawn
    begun = read_rounds(teams, bouts)
    unfinished = [bout for each in begun for bout in each.bouts.values() if bout.void or bout.score is None]
    replays = [bout.fixture for bout in unfinished if bout.void and active.issuperset(bout.fixture.teams)]
    waiting = bool(replays) or any(not bout.void for bout in unfinished)

    table = Table(teams, begun[:-1], withdrawn)
    unpaired: list[Fixture] = []
    if begun:
        latest = begun[-1]
        if not latest.full:
            rest = _pair_rest(latest, table, active)
            unpaired = _fixtures(teams, begun, rest)
            latest.bye = None if unpaired else rest.bye
        table.add(latest)
    if not unpaired and not waiting and len(begun) < rounds:
        begun.append(Round(len(begun) + 1, {}))
        unpaired = _fixtures(teams, begun, _pair_rest(begun[-1], table, active))

    return Progression(
        due=playable(replays + unpaired, bouts),
        remaining=len(replays) + len(unpaired) + max(rounds - len(begun), 0) * (len(active) // 2),
        ranks=table.ranks(),
        points=table.points,
        cards=table.cards(),
    )


def _pair_rest(current: Round, table_before: Table, active: Set[int]) -> Pairing:
    """What is left of the round's pairing, or a new one among those left if the log has departed from it."""
    paired = current.paired_teams()
    whole = pair_round(table_before.contenders(active | paired))
    rest = tuple(pair for pair in whole.pairs if paired.isdisjoint(pair))
    if len(rest) + len(current.bouts) == len(whole.pairs) and whole.bye not in paired:
        return Pairing(rest, whole.bye)
    return pair_round(table_before.contenders(active - paired))


def _fixtures(teams: int, begun: Sequence[Round], rest: Pairing) -> list[Fixture]:
    """Labels the rest of the latest round, with whatever `read_rounds` could not work out by itself."""
    current = begun[-1]
    matches = len(current.bouts) + len(rest.pairs)
    everyone = 2 * matches + (rest.bye is not None) == teams
    byes = {each.number: each.bye for each in begun[-2:-1] if not each.full and each.bye is not None}
    if not everyone and rest.bye is not None:
        byes[current.number] = rest.bye
    free_numbers = (number for number in count(1) if number not in current.bouts)
    return [
        Fixture(str(Label(current.number, number, None if everyone else matches, byes)), pair)
        for pair, number in zip(rest.pairs, free_numbers, strict=False)
    ]
