"""The built-in volleyball teams. They see and act as any competitor does, and remember nothing between ticks."""

from arena.scenarios.volleyball.house.teams import TEAMS

__all__ = ["TEAMS"]
