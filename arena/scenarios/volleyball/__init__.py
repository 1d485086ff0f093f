"""Drone volleyball: two teams keep a ball in the air over a net. A game is one rally."""

from arena.scenarios.volleyball.scenario import Volleyball

__all__ = ["Volleyball"]
