"""What every format reads from a bout."""

from collections.abc import Iterable

from arena.league.tournaments.state import Bout, Fixture, Score


def absentees(teams: tuple[int, int], score: Score) -> list[int]:
    """Those who forfeited every game."""
    return [team for team, forfeits in zip(teams, score.forfeits, strict=True) if forfeits >= score.games > 0]


def victor(teams: tuple[int, int], score: Score) -> int | None:
    """Who took more points; None if they are level, or if neither came."""
    first, second = score.points
    if first == second or min(score.forfeits) >= score.games > 0:
        return None
    return teams[0] if first > second else teams[1]


def playable(fixtures: Iterable[Fixture], bouts: Iterable[Bout]) -> list[Fixture]:
    """The fixtures that put no team in two matches at once, which a replay otherwise could. Earlier ones prevail."""
    busy = {team for bout in bouts if bout.score is None and not bout.void for team in bout.fixture.teams}
    free = []
    for fixture in fixtures:
        if busy.isdisjoint(fixture.teams):
            free.append(fixture)
            busy.update(fixture.teams)
    return free
