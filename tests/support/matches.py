from arena.match.terms import Terms, seeded_key
from arena.outcome import Entrant
from arena.scenarios import load_scenario


def make_terms(games=8, replay=None, scenario=None, seed=1):
    entrants = Entrant("first", "1"), Entrant("second", "1")
    return Terms(scenario or load_scenario("volleyball"), entrants, games, seeded_key(seed), replay)
