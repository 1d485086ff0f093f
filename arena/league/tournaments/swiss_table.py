"""Points and tie-breaks of a Swiss tournament."""

from collections.abc import Iterable, Set

from arena.league.tournaments.bouts import absentees, victor
from arena.league.tournaments.state import Bout, Card, Turn
from arena.league.tournaments.swiss_pairing import Contender
from arena.league.tournaments.swiss_rounds import Round


class Table:
    def __init__(self, teams: int, rounds: Iterable[Round], withdrawn: Set[int]) -> None:
        self.points = [0.0] * teams
        self._withdrawn = withdrawn
        self._byes = [0] * teams
        self._met: list[list[int]] = [[] for _ in range(teams)]
        # (team, opponent, points earned). Matches that a team missed are left out, so absence earns no tie-break.
        self._attended: list[tuple[int, int, float]] = []
        self._turns: list[dict[int, Turn]] = [{} for _ in range(teams)]
        for each in rounds:
            self.add(each)

    def add(self, played: Round) -> None:
        if played.bye is not None:
            self.points[played.bye] += 1
            self._byes[played.bye] += 1
            self._turns[played.bye][played.number] = Turn("", None, 1)
        for bout in played.bouts.values():
            earnings, otherwise = dict(self._earnings(bout)), None if bout.void or bout.score is None else 0
            for team, opponent in bout.fixture.teams, bout.fixture.teams[::-1]:
                self._met[team].append(opponent)
                self._turns[team][played.number] = Turn(bout.fixture.label, opponent, earnings.get(team, otherwise))
                if team in earnings:
                    self.points[team] += earnings[team]
                    self._attended.append((team, opponent, earnings[team]))

    def cards(self) -> list[Card]:
        points = self.points
        buchholz, berger = [0.0] * len(points), [0.0] * len(points)
        for team, opponent, earned in self._attended:
            buchholz[team] += points[opponent]
            berger[team] += earned * points[opponent]
        return list(map(Card, buchholz, berger, self._turns))

    def order(self) -> list[int]:
        """The teams by points, Buchholz, Sonneborn-Berger and seed."""
        merits = [(points, card.buchholz, card.berger) for points, card in zip(self.points, self.cards(), strict=True)]
        return sorted(range(len(merits)), key=merits.__getitem__, reverse=True)  # stable, so seeds break ties

    def ranks(self) -> list[int]:
        places = {team: place for place, team in enumerate(self.order(), 1)}
        return [places[team] for team in range(len(places))]

    def contenders(self, teams: Set[int]) -> tuple[Contender, ...]:
        return tuple(
            Contender(team, self.points[team], self._byes[team], tuple(self._met[team]))
            for team in self.order()
            if team in teams
        )

    def _earnings(self, bout: Bout) -> list[tuple[int, float]]:
        """The points of each team that attended."""
        teams, score = bout.fixture.teams, bout.score
        if bout.void:
            present = [team for team in teams if team not in self._withdrawn]
            return [(present[0], 1.0)] if len(present) == 1 else []  # a replay that one side cannot come to
        if score is None:
            return []
        winner, absent = victor(teams, score), absentees(teams, score)
        return [(team, 0.5 if winner is None else float(team == winner)) for team in teams if team not in absent]
