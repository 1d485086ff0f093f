"""The gRPC services: a lobby where agents wait, tables where they play, and queries of the results."""

from arena.server.lobby import Lobby
from arena.server.server import Server
from arena.server.table import Table

__all__ = ["Lobby", "Server", "Table"]
