"""The league file that `arena init league` writes. Every key that it leaves commented shows its default."""

import json
from datetime import date, timedelta

from arena.scenarios import load_scenario

_TEMPLATE = """\
# An open competition: a ladder, and then a knockout between its best. A key that is commented out shows its default.
# Start it with `arena run`, and enter teams with `arena entrants import` or `arena entrants add`.

name = "Open {scenario} league"
scenario = "{scenario}"
# games = {games}                 # in each match
# rank_by = "elo"  # or nash_win_rate, win_rate or rating. By default each format has its own.

[settings]  # the sport's own, which cannot change once a match is played: see `arena scenarios {scenario}`
{settings}
[clock]  # for each connected entrant in each match
# tick_seconds = 0.25  # free on every tick
# bank_seconds = 30    # pays for all time beyond that, lost connections included
# ready_seconds = 60   # to take up a match

[limits]
# versions_per_day = 5
# practice_matches = 4  # at once
# replay_gigabytes = 20  # beyond this the oldest replays go, never results. By default all are kept.

[[stage]]
format = "nash"  # or round_robin, gauntlet, swiss, knockout, double_knockout
until = {until}  # through that day, by this machine's clock. Or give a number of `matches`.
# wait_seconds = 60  # after which a competitor gets a match, if another is free
# min_opponents = 5  # for a rank
# absent_hours = 24  # offline for longer, an entrant is unranked until it plays again

[[stage]]
format = "knockout"
top = 8
no_show_minutes = 60  # offline for so long with a match due, a team forfeits it

# An entrant of the league's own, so that there is always someone to play.
[[entrant]]
name = "house pro"
agent = "house:pro"
"""


def league_template(scenario: str) -> str:
    sport = load_scenario(scenario)
    plain = {key: value for key, value in sport.model_dump().items() if isinstance(value, str | int | float)}
    settings = "".join(f"# {key} = {json.dumps(value)}\n" for key, value in plain.items())
    until = date.today() + timedelta(weeks=3)
    return _TEMPLATE.format(scenario=sport.name, games=sport.match_games, settings=settings, until=until)
