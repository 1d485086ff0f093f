"""Drone racing: two quadrotors fly through gates, against the clock or side by side. A game is one heat."""

from arena.scenarios.racing.report import track_report
from arena.scenarios.racing.scenario import Racing

__all__ = ["Racing", "track_report"]
