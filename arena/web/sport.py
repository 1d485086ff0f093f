"""What the site knows of a sport: the meaning of its words, and what it must keep to itself."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.outcome import Forfeit
from arena.scenarios import load_scenario

_FORFEITS: dict[str, str] = {
    Forfeit.NO_SHOW: "A forfeit: the team was not ready in time.",
    Forfeit.TIMEOUT: "A forfeit: the team ran out of time.",
    Forfeit.DISCONNECTED: "A forfeit: the team's connection was lost for too long.",
    Forfeit.CRASH: "A forfeit: the team's policy failed.",
    Forfeit.MALFORMED_ACTION: "A forfeit: the team's reply was not a batch of actions.",
    Forfeit.NON_FINITE_ACTION: "A forfeit: an action was NaN or infinite.",
}


class Sport(NamedTuple):
    """By default, one that is not installed. Nothing can be known to be public then."""

    endings: Mapping[str, str] = _FORFEITS
    metrics: Mapping[str, str] = {}
    tick_seconds: float | None = None
    hides_files: bool = True  # a replay has every setting, and the league withholds one
    hides_games: bool = True  # even a picture would give it away


def describe(name: str, settings: Mapping[str, Any], *, reveal: bool) -> Sport:
    try:
        scenario = load_scenario(name, settings)
    except ArenaError:
        sport = Sport()
    else:
        withholds = bool(scenario.withheld_settings)
        endings, seconds = {**scenario.rulings, **_FORFEITS}, scenario.spec.tick_seconds
        sport = Sport(endings, scenario.metrics, seconds, withholds, scenario.has_secret_scenery)
    return sport._replace(hides_files=False, hides_games=False) if reveal else sport
