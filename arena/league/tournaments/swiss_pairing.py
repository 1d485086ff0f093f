"""Pairs one Swiss round: a draft by score groups, mended around any rematch by a minimum-cost matching."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, groupby
from typing import NamedTuple

import rustworkx

Pair = tuple[int, int]

_NEARBY_PAIRS = 8  # on either side of a rematch, among which it is mended if it can be
_BYE = -1  # the opponent of the team that sits out


class Contender(NamedTuple):
    team: int
    points: float
    byes: int
    met: tuple[int, ...]  # an opponent once for each meeting


class Pairing(NamedTuple):
    pairs: tuple[Pair, ...]  # the leaders first
    bye: int | None


@lru_cache(maxsize=16)
def pair_round(standings: tuple[Contender, ...]) -> Pairing:
    """Pairs the contenders, who are given in order of their places, with as few rematches as there can be."""
    field = {each.team: each for each in standings}
    line = sorted(field, key=lambda team: (-field[team].points, team))
    lowest_first = [each.team for each in reversed(standings)]
    bye_queue = sorted(lowest_first, key=lambda team: field[team].byes) if len(field) % 2 else []
    pairs = _draft([field[team] for team in line if team not in bye_queue[:1]])
    mended = _mend_nearby(pairs, field)
    pairs += [(team, _BYE) for team in bye_queue[:1]]
    if not mended:
        pairs = _cheapest(pairs, field, bye_queue)
    position = {team: index for index, team in enumerate(line)}
    matches = sorted(
        (pair for pair in pairs if _BYE not in pair), key=lambda pair: min(map(position.__getitem__, pair))
    )
    return Pairing(tuple(matches), next((max(pair) for pair in pairs if _BYE in pair), None))


def _draft(line: Sequence[Contender]) -> list[Pair]:
    """Top half against bottom half in each score group. An odd one out, the last, meets the first of the next."""
    pairs: list[Pair] = []
    floater = None
    for _, members in groupby(line, key=lambda each: each.points):
        group = [each.team for each in members]
        if floater is not None:
            pairs.append((floater, group.pop(0)))
        floater = group.pop() if len(group) % 2 else None
        half = len(group) // 2
        pairs += zip(group[:half], group[half:], strict=True)
    return pairs


def _mend_nearby(pairs: list[Pair], field: dict[int, Contender]) -> bool:
    """Rids `pairs` of rematches, in place; False if it cannot. Matching a whole large field would take too long."""

    def any_rematch(some: list[Pair]) -> bool:
        return any(second in field[first].met for first, second in some)

    for index in range(len(pairs)):
        reach = _NEARBY_PAIRS
        while any_rematch([pairs[index]]):
            nearby = slice(max(index - reach, 0), index + reach + 1)
            mended = _cheapest(pairs[nearby], field)
            if not any_rematch(mended):
                pairs[nearby] = mended
            elif len(mended) == len(pairs):
                return False
            reach *= 2
    return True


def _cheapest(draft: list[Pair], field: dict[int, Contender], bye_queue: Sequence[int] = ()) -> list[Pair]:
    """The same teams paired anew: fewest rematches, then the bye in turn, then even scores, then near the draft."""
    teams = [team for pair in draft for team in pair]
    turn = {team: index for index, team in enumerate(bye_queue)}

    def faults(upper: int, lower: int) -> tuple[int, int, int, int]:
        first, second = teams[upper], teams[lower]
        if second == _BYE:
            return 0, turn[first], 0, 0
        gap = round(2 * (field[first].points - field[second].points))
        same_half = upper % 2 == lower % 2
        return field[first].met.count(second), 0, gap**2, (lower // 2 - upper // 2) ** 2 + same_half * len(teams)

    edges = list(combinations(range(len(teams)), 2))
    costs = [0] * len(edges)
    for fault in zip(*(faults(*edge) for edge in edges), strict=True):
        scale = max(fault) * len(draft) + 1  # no sum of this fault outweighs one of a graver kind
        costs = [cost * scale + amount for cost, amount in zip(costs, fault, strict=True)]

    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(teams)
    ceiling = max(costs) + 1
    graph.add_edges_from([(*edge, ceiling - cost) for edge, cost in zip(edges, costs, strict=True)])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return [(teams[upper], teams[lower]) for upper, lower in sorted(sorted(edge) for edge in matching)]
