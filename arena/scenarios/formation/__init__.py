"""Formation flight: a team holds a shape on its way to a target, among moving obstacles. A game is one layout."""

from arena.scenarios.formation.scenario import Formation

__all__ = ["Formation"]
