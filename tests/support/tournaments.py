"""Plays a tournament format as a league would, with made-up results."""

from random import Random

from arena.league.tournaments.state import Bout, Fixture, Score

WIN = Score((2, 0), (0, 0), 2)
LOSS = Score((0, 2), (0, 0), 2)
LEVEL = Score((1, 1), (0, 0), 2)
NO_SHOW = Score((0, 2), (2, 0), 2)
BOTH_ABSENT = Score((0, 0), (2, 2), 2)


def by_seed(teams):
    return WIN if teams[0] < teams[1] else LOSS


def at_random(rng, scores=(WIN, LOSS, WIN, LOSS, LEVEL, NO_SHOW, BOTH_ABSENT)):
    return lambda _teams: rng.choice(scores)


class Tournament:
    def __init__(self, rules, teams, withdrawn=(), **options):
        self.teams, self.bouts, self.withdrawn = teams, [], set(withdrawn)
        self._rules, self._options = rules, options

    @property
    def now(self):
        return self._rules(self.teams, self.bouts, self.withdrawn, **self._options)

    @property
    def due(self):
        return {label: tuple(sorted(teams)) for label, teams in self.now.due}

    @property
    def under_way(self):
        return [index for index, bout in enumerate(self.bouts) if bout.score is None and not bout.void]

    def play(self, first, second, score=WIN):
        """Pairs two teams that are due, so that by default the first wins. A score of None leaves them playing."""
        (label,) = [label for label, teams in self.now.due if set(teams) == {first, second}]
        self.bouts.append(Bout(Fixture(label, (first, second)), score))

    def play_due(self, result=by_seed):
        due = self.now.due
        self.bouts += [Bout(fixture, result(fixture.teams)) for fixture in due]
        return due

    def play_out(self, result=by_seed):
        while self.play_due(result):
            assert len(self.bouts) < 100 * self.teams, "it does not end"
        return self.now

    def finish(self, index, score):
        self.bouts[index] = self.bouts[index]._replace(score=score)

    def void(self, index):
        self.bouts[index] = self.bouts[index]._replace(void=True)

    def void_any(self, rng):
        if self.bouts:
            self.void(rng.randrange(len(self.bouts)))

    def withdraw_any(self, rng):
        self.withdrawn.add(rng.randrange(self.teams))

    def reinstate_any(self, rng):
        if self.withdrawn:
            self.withdrawn.remove(rng.choice(sorted(self.withdrawn)))

    def play_in_any_order(self, rng: Random, result, mishaps=()):
        """Books and finishes matches at random, seats drawn by lot, and checks what every format promises.

        Each mishap is called once with `rng`, at a random moment.
        """
        mishaps, promised = list(mishaps), 0
        for _ in range(1000 + 100 * self.teams):
            if mishaps and rng.random() < 0.2:
                mishaps.pop(0)(rng)
                promised = 0
            now, under_way = self.now, self.under_way
            engaged = [team for index in under_way for team in self.bouts[index].fixture.teams]
            called = [team for fixture in now.due for team in fixture.teams]
            assert len(set(engaged + called)) == len(engaged + called), "a team is in two matches at once"
            assert self.withdrawn.isdisjoint(called)
            assert now.remaining >= len(now.due)
            if not now.due and not under_way:
                assert now.remaining == 0
                assert len(self.bouts) >= promised, "fewer matches were paired than remained"
                if not mishaps:
                    return now
                continue
            if now.remaining == 0:
                self._check_nothing_can_follow(rng)
            # While a bout is under way, 1 may only mean that another could follow.
            promised = max(promised, len(self.bouts) + now.remaining * (now.remaining > 1 or not under_way))
            for label, teams in rng.sample(now.due, rng.randint(0, len(now.due))):
                self.bouts.append(Bout(Fixture(label, tuple(rng.sample(teams, 2)))))
            for index in rng.sample(under_way, rng.randint(min(len(under_way), 1), len(under_way))):
                self.finish(index, result(self.bouts[index].fixture.teams))
        raise AssertionError("it does not end")

    def _check_nothing_can_follow(self, rng):
        ended = [bout._replace(score=bout.score or rng.choice((WIN, LOSS, LEVEL))) for bout in self.bouts]
        ended = [old if old.void else new for old, new in zip(self.bouts, ended, strict=True)]
        assert self._rules(self.teams, ended, self.withdrawn, **self._options).remaining == 0
