"""The reports that evaluations return: pandas frames, which also print, draw and save themselves.

A frame is made when it is first asked for, so that printing a report does not wait for pandas to load.
"""

from collections.abc import Sequence
from dataclasses import asdict, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.rating.intervals import LEVEL
from arena.report.base import BaseReport, data_frame
from arena.report.standings import Row, Standings
from arena.report.tasks import TaskStandings
from arena.report.view import View
from arena.report.views import held_out_view, standings_view, tasks_view

if TYPE_CHECKING:
    import pandas as pd

_CYCLE_COLUMNS = ("a", "b", "c", "a_against_b", "b_against_c", "c_against_a", "significant")


class Report(BaseReport):
    """Entrants against each other. `Standings` and `Row` say what each figure is.

    Frames are indexed by name, followed by the version where a name has several.
    """

    def __init__(self, standings: Standings) -> None:
        self.standings = standings
        self.exploitability_bound = standings.exploitability_bound
        self.cyclic_share = standings.cyclic_share
        self.cyclic_share_by_chance = standings.cyclic_share_by_chance
        self.first_side = standings.first_side
        self.certified = standings.certified

    @cached_property
    def win_rates(self) -> "pd.DataFrame":
        """Of the row against the column, as played. NaN on the diagonal, and for a pair that has not met."""
        return data_frame(self.standings.win_rates, self._view.labels, self._view.labels, "entrant")

    @cached_property
    def games(self) -> "pd.DataFrame | None":
        """Behind each win rate. None for a table that was taken as exact."""
        games = self.standings.games
        return None if games is None else data_frame(games, self._view.labels, self._view.labels, "entrant")

    @cached_property
    def cycles(self) -> "pd.DataFrame":
        """Strongest first: a beats b, which beats c, which beats a."""
        cycles, labels = self.standings.cycles, self._view.labels
        rows = [(*(labels[row] for row in each.rows), *each.win_rates, each.significant) for each in cycles]
        return data_frame(rows, range(1, len(rows) + 1), _CYCLE_COLUMNS, "cycle")

    def to_csv(self) -> str:
        return self.standings.to_csv()

    def _rows(self) -> list[dict[str, Any]]:
        return [asdict(row) for row in self.standings.rows]

    def _columns(self) -> list[str]:
        return [field.name for field in fields(Row)]

    def _summary(self) -> dict[str, Any]:
        elsewhere = ("league", "rows", "win_rates", "games", "cycles", "roster")
        summary = {key: value for key, value in vars(self.standings).items() if key not in elsewhere}
        return summary | {"first_side": self.first_side and asdict(self.first_side)}

    def _tables(self) -> "dict[str, pd.DataFrame | None]":
        return {"win_rates": self.win_rates, "games": self.games, "cycles": self.cycles}

    def _make_view(self) -> View:
        return standings_view(self.standings)


class TaskReport(BaseReport):
    """Agents against tasks.

    `metrics` is indexed by (agent, task), and has a column for each of a sport's metrics, with NaN where there is no
    figure. The `headline` columns are printed, by default all of them, and every column is saved.
    """

    def __init__(
        self, standings: TaskStandings, metrics: "pd.DataFrame | None" = None, headline: Sequence[str] | None = None
    ) -> None:
        self.standings = standings
        self.metrics = None if metrics is None else metrics.rename_axis(["agent", "task"])
        self.dropped = standings.dropped
        self.certified = standings.certified
        self._headline = headline

    @cached_property
    def scores(self) -> "pd.DataFrame":
        """Agents by tasks, scaled."""
        return data_frame(self.standings.scores, self._view.labels, list(self.tasks.index), "agent")

    @cached_property
    def tasks(self) -> "pd.DataFrame":
        """Each task's Nash weight and difficulty."""
        tasks = self.standings.tasks
        rows = [(each.nash_weight, each.difficulty) for each in tasks]
        return data_frame(rows, [each.task for each in tasks], ("nash_weight", "difficulty"), "task")

    def _rows(self) -> list[dict[str, Any]]:
        rows = map(asdict, self.standings.agents)
        return [{"entrant" if key == "agent" else key: value for key, value in row.items()} for row in rows]

    def _summary(self) -> dict[str, Any]:
        return {"dropped": self.dropped, "certified": self.certified}

    def _tables(self) -> "dict[str, pd.DataFrame | None]":
        return {"scores": self.scores, "tasks": self.tasks, "metrics": self.metrics}

    def _make_view(self) -> View:
        if self.metrics is None or self._headline is None:
            return tasks_view(self.standings, self.metrics)
        return tasks_view(self.standings, self.metrics.filter(items=list(self._headline)))


class HeldOutReport(BaseReport):
    """Agents against the equilibrium of a frozen population, of which they are no part.

    `frame` is indexed by agent, and has `nash_win_rate`, its `_low` and `_high` at `level`, and `games`. `weights` are
    the members' Nash weights, and `win_rates` is agents by members, with NaN or no column for those not played.
    """

    def __init__(
        self,
        frame: "pd.DataFrame",
        weights: "pd.Series[float]",
        win_rates: "pd.DataFrame",
        *,
        title: str = "Held out",
        level: float = LEVEL,
    ) -> None:
        self._frame = frame.sort_values("nash_win_rate", ascending=False, kind="stable").rename_axis("agent")
        self.weights = weights.sort_values(ascending=False, kind="stable").rename("nash_weight").rename_axis("member")
        self.win_rates = win_rates.reindex(index=self._frame.index, columns=list(self.weights.index))
        self._title, self.level = title, level

    def _rows(self) -> list[dict[str, Any]]:
        ranks = self._frame["nash_win_rate"].rank(method="min", ascending=False)
        return [
            {"rank": None if np.isnan(rank) else int(rank), "entrant": str(agent)}
            | {str(key): value for key, value in row.items()}
            for rank, (agent, row) in zip(ranks, self._frame.to_dict("index").items(), strict=True)
        ]

    def _summary(self) -> dict[str, Any]:
        return {"level": self.level}

    def _tables(self) -> "dict[str, pd.DataFrame | None]":
        return {"win_rates": self.win_rates, "weights": self.weights.to_frame()}

    def _make_view(self) -> View:
        return held_out_view(self._title, self._rows(), self.weights, self.win_rates, self.level)
