"""Standings as terminal tables. Names go in as Text, never as markup."""

import math

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from arena.report.standings import Row, Standings

_MAX_MATRIX = 12  # entrants; more would not fit a terminal


def render(standings: Standings) -> Group:
    return Group(_ranking(standings), _matrix(standings)) if standings.matches else Group(_ranking(standings))


def plain_table(title: str, *columns: Column) -> Table:
    return Table(*columns, title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))


def number_column(header: str) -> Column:
    return Column(Text(header), justify="right", overflow="fold")


def _ranking(standings: Standings) -> Table:
    headers = ("Nash-avg.\nwin rate", "Nash\nweight", "Win\nrate", "OpenSkill\nrating", "Elo", "Games", "Forfeits")
    title = f"{standings.league}: {standings.matches} match{'' if standings.matches == 1 else 'es'}"
    table = plain_table(title, number_column("#"), Column("Entrant", overflow="fold"), *map(number_column, headers))
    for row in standings.rows:
        note = " (retired)" if row.retired else " (provisional)" if row.provisional else ""
        table.add_row(
            str(row.rank or ""),
            Text.assemble(_label(row, standings), (note, "dim")),
            *(_figure(share, ".1%") for share in (row.nash_win_rate, row.nash_weight, row.win_rate)),
            _figure(row.rating if row.games else None, ".1f"),
            _figure(row.elo, "+z.0f"),
            str(row.games),
            str(row.forfeits),
        )
    return table


def _matrix(standings: Standings) -> Table:
    shown = standings.rows[:_MAX_MATRIX]
    labels = [_label(row, standings) for row in shown]
    # Columns go by number where the names would not fit in 80 characters.
    named = max(map(len, labels)) + sum(max(4, len(label)) + 2 for label in labels) < 78
    headers = labels if named else [str(place) for place in range(1, len(shown) + 1)]
    title = "Win rate of row against column" + (f", top {len(shown)}" if len(shown) < len(standings.rows) else "")
    table = plain_table(title, Column(overflow="fold"), *map(number_column, headers))
    for place, (label, rates) in enumerate(zip(labels, standings.win_rates, strict=False), 1):
        cells = (Text(_figure(rate, ".0%"), _colour(rate)) for rate in rates[: len(shown)])
        table.add_row(Text(label if named else f"{place} {label}"), *cells)
    return table


def _label(row: Row, standings: Standings) -> str:
    """With the version only where the name alone is not enough."""
    versions = sum(other.entrant == row.entrant for other in standings.rows)
    return f"{row.entrant} {row.version}" if versions > 1 else row.entrant


def _figure(value: float | None, form: str) -> str:
    return "-" if value is None or math.isnan(value) else format(value, form)


def _colour(win_rate: float) -> str:
    return "cyan" if win_rate > 0.55 else "yellow" if win_rate < 0.45 else ""
