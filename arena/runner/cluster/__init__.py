"""Playing on Ray: whole matches as tasks, and tables for connected teams in actors. The store stays with the league."""

from arena.runner.cluster.cluster import Cluster

__all__ = ["Cluster"]
