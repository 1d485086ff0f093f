"""The built-in formation teams. They see and act as any competitor does, and remember nothing between ticks."""

from arena.scenarios.formation.house.teams import TEAMS

__all__ = ["TEAMS"]
