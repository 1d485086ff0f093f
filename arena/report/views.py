"""Which figures each kind of report shows, under what headings, and what it says of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.report.standings import REMARKS, Cycle, Standings
from arena.report.tasks import TaskStandings
from arena.report.view import Headline, Listing, Matrix, Measure, View, counted, measure, shortened

if TYPE_CHECKING:
    import pandas as pd

_NAME_LENGTH = 26  # characters, in a sentence
_UNCERTIFIED = "The equilibrium failed its check, so the Nash weights are approximate."


def standings_view(standings: Standings) -> View:
    rows, versions = standings.rows, Counter(row.entrant for row in standings.rows)
    labels = [f"{row.entrant} {row.version}".strip() if versions[row.entrant] > 1 else row.entrant for row in rows]
    keys = "nash_win_rate", "nash_win_rate_low", "nash_win_rate_high", "nash_weight"
    values, low, high, weights = (np.array([getattr(row, key) for row in rows], float) for key in keys)
    size = counted(len(rows), "entrant")
    if standings.matches is not None:
        size += ", " + counted(standings.matches, "match", "matches")
    if standings.ranked_by:
        size += f", ranked by {standings.ranked_by}"
    return View(
        title=f"{standings.league}: {size}",
        row_heading="Entrant",
        labels=labels,
        ranks=[row.rank for row in rows],
        remarks=[next((remark for remark in REMARKS if getattr(row, remark)), "") for row in rows],
        measures=_measures(standings),
        headline=Headline("Nash-averaged win rate", values, low, high, weights, 0.5, standings.level),
        matrix=Matrix("Win rate of row against column", None, standings.win_rates, standings.games),
        notes=list(_notes(standings, labels)) if np.isfinite(standings.win_rates).any() else (),
    )


def _measures(standings: Standings) -> list[Measure]:
    rows = standings.rows

    def column(heading: str, key: str, form: str, *, in_paper: bool = False) -> list[Measure]:
        bounds = [(getattr(row, f"{key}_low", None), getattr(row, f"{key}_high", None)) for row in rows]
        return measure(heading, [getattr(row, key) for row in rows], form, bounds, standings.level, in_paper=in_paper)

    def leads(measure: Measure) -> bool:
        return " ".join(measure.columns[0][0].split()).casefold() in standings.ranked_by.casefold()

    measures = [
        *column("Points", "points", "g", in_paper=True),
        *column("Nash-avg.\nwin rate", "nash_win_rate", ".1%", in_paper=True),
        *column("Nash\nweight", "nash_weight", ".1%", in_paper=True),
        *column("Chance in\nsupport", "support_chance", ".0%", in_paper=True),
        *(column("Group", "group", "d", in_paper=True) if _groups(standings) > 1 else []),
        *column("Elo", "elo", "+z.0f", in_paper=True),
        *column("Games", "games", ",d", in_paper=True),
        *(column("Forfeits", "forfeits", ",d") if any(row.forfeits for row in rows) else []),
        *column("Win\nrate", "win_rate", ".1%"),
        *measure("OpenSkill\nrating", [row.rating if row.games else None for row in rows], "z.1f", in_paper=False),
        *column("First\nside", "first_side_win_rate", ".1%"),
        *column("Second\nside", "second_side_win_rate", ".1%"),
        *column("Logit\naverage", "logit_nash_average", "z.3f"),
        *column("Logit\nweight", "logit_nash_weight", ".1%"),
    ]
    return [*(replace(each, in_paper=True) for each in measures if leads(each)), *filterfalse(leads, measures)]


def _groups(standings: Standings) -> int:
    return max((row.group or 0 for row in standings.rows), default=0)


def _notes(standings: Standings, labels: Sequence[str]) -> Iterator[str]:
    rows, level = standings.rows, standings.level
    if (groups := _groups(standings)) > 1:
        yield f"No games link the {groups} groups, so entrants of different groups are not comparable."
    if not standings.certified:
        yield _UNCERTIFIED
    if any(row.provisional and not row.retired for row in rows):
        yield "A provisional entrant has yet to play all whom a rank needs. Its figures rest partly on predictions."
    if standings.exploitability_bound is not None and len(rows) > 1:
        sureness, bound = f"with {level:.0%} confidence, " if level else "", standings.exploitability_bound
        yield f"Exploitability: {sureness}no ranked entrant scores over {0.5 + bound:.1%} against the Nash mixture."
    if standings.cyclic_share is not None:
        chance = standings.cyclic_share_by_chance
        luck = "" if chance is None else f" Luck alone could give up to {chance:.0%}."
        yield f"Cyclic share: {standings.cyclic_share:.0%} of the results fit no single order of strength.{luck}"
    for lead, cycle in zip(("Strongest cycle", "Next strongest"), standings.cycles, strict=False):
        yield f"{lead}: {_cycle(cycle, shortened(labels, _NAME_LENGTH))}"
    if side := standings.first_side:
        yield f"Sides: the first side scores {side.value:.1%} ({side.low:.1%} to {side.high:.1%})."
    if any(row.logit_nash_average is not None for row in rows):
        yield "Logit columns: the game played for log-odds, which has its own equilibrium."


def _cycle(cycle: Cycle, labels: Sequence[str]) -> str:
    (a, b, c), (ab, bc, ca) = (labels[row] for row in cycle.rows), cycle.win_rates
    doubt = "" if cycle.significant else " This may be luck."
    return f"{a} beats {b} ({ab:.0%}), which beats {c} ({bc:.0%}), which beats {a} ({ca:.0%}).{doubt}"


def tasks_view(standings: TaskStandings, metrics: "pd.DataFrame | None") -> View:
    """`metrics` has only the columns to show."""
    agents, tasks = standings.agents, sorted(standings.tasks, key=lambda task: (-task.nash_weight, -task.difficulty))
    labels, names = [each.agent for each in agents], [each.task for each in tasks]
    skills, weights = np.array([(each.nash_skill, each.nash_weight) for each in agents]).T
    places = {each.task: place for place, each in enumerate(standings.tasks)}
    scores, unknown = standings.scores[:, [places[name] for name in names]], np.full(len(agents), np.nan)
    task_measures = [
        *measure("Nash\nweight", [each.nash_weight for each in tasks], ".1%"),
        *measure("Difficulty", [each.difficulty for each in tasks], "z.3f"),
    ]
    notes = ["Nash skill is the scaled score on a task drawn by Nash weight."]
    if standings.dropped:
        notes.append(f"Left out, since every agent scores the same: {', '.join(standings.dropped)}.")
    return View(
        title=f"{standings.title}: {counted(len(agents), 'agent')} on {counted(len(tasks), 'task')}",
        row_heading="Agent",
        labels=labels,
        ranks=[each.rank for each in agents],
        remarks=[""] * len(agents),
        measures=[
            *measure("Nash\nskill", skills, "z.1%"),
            *measure("Nash\nweight", weights, ".1%"),
            *measure("Mean\nscore", [each.mean for each in agents], "z.1%"),
        ],
        headline=Headline("Nash skill", skills, unknown, unknown, weights, skills.max(), None),
        matrix=Matrix("Scaled score on each task", names, scores, are_win_rates=False),
        listings=[
            Listing("Tasks by Nash weight", "Task", names, task_measures),
            *(() if metrics is None else _metric_listings(metrics, labels)),
        ],
        notes=notes if standings.certified else [_UNCERTIFIED, *notes],
    )


def _metric_listings(metrics: "pd.DataFrame", agents: Sequence[str]) -> Iterator[Listing]:
    """One for each task, without the metrics that it does not have."""
    for task, block in metrics.groupby(level=1, sort=False):
        measures = []
        for name, values in block.droplevel(1).reindex(list(agents)).astype(float).items():
            form = "z,.0f" if values.abs().max() >= 1000 else "z.2f" if values.abs().max() >= 10 else "z.3f"
            measures += measure(str(name), values, form)
        yield Listing(f"On {task}", "Agent", agents, measures)


def held_out_view(
    title: str, rows: Sequence[dict[str, Any]], weights: "pd.Series[float]", win_rates: "pd.DataFrame", level: float
) -> View:
    keys = "nash_win_rate", "nash_win_rate_low", "nash_win_rate_high", "games"
    values, low, high, games = (np.array([row[key] for row in rows], float) for key in keys)
    members = [str(member) for member in weights.index]
    return View(
        title=f"{title}: {counted(len(rows), 'agent')} against {counted(len(members), 'frozen member')}",
        row_heading="Agent",
        labels=[row["entrant"] for row in rows],
        ranks=[row["rank"] for row in rows],
        remarks=[""] * len(rows),
        measures=[
            *measure("Nash-avg.\nwin rate", values, ".1%", zip(low, high, strict=True), level),
            *measure("Games", games, ",.0f"),
        ],
        headline=Headline("Win rate against the frozen mixture", values, low, high, np.zeros(len(rows)), 0.5, level),
        matrix=Matrix("Win rate of agent against member", members, win_rates.to_numpy(float)),
        listings=[Listing("The frozen population", "Member", members, measure("Nash\nweight", weights, ".1%"))],
        notes=["An agent that scores over 50% beats the frozen population's Nash mixture."],
    )
